"""Writing the pieces of a tagging: one for documents that it lacks, and one in place of several."""

from collections.abc import Sequence

from sqlalchemy import update
from sqlalchemy.orm import Session

from engine.em.tagger import Tagger
from engine.model.topic_model import TopicModel
from engine.tagging.stored_tags import runs_in_order
from store.folders import DraftFolder
from store.pieces import first_to_merge, set_pieces
from store.tables.corpora import CorpusRow
from store.tables.folders import Piece
from store.tables.models import ModelRow, TaggingRow
from worker.job import Interrupted, Job
from worker.loading import encoded_parts, joined_runs, load_model
from worker.publishing import store_tags


def caught_up(job: Job, tagging: TaggingRow, corpus: CorpusRow) -> list[Piece]:
    """The tagging's pieces, once the documents that it lacks are tagged too."""
    pieces, end = tagging.pieces, corpus.next_number
    positions = range(int(corpus.numbering.positions(tagging.next_number)), corpus.documents or 0)
    if not positions:  # Any that came have gone again.
        return [*pieces[:-1], pieces[-1]._replace(end=end)]
    model = load_model(job.load(ModelRow, tagging.model_id)).for_corpus(corpus.ordered)
    pieces.append(
        Piece(tag_documents(job, model, corpus, positions, job.new_folder()).id, pieces[-1].end, end)
    )
    if (first := first_to_merge(pieces)) == len(pieces) - 1:
        return pieces
    merged = rewrite(job, model, corpus, pieces[first:])
    return [*pieces[:first], Piece(merged.id, pieces[first].first, end)]


def tag_documents(
    job: Job, model: TopicModel, corpus: CorpusRow, positions: range, folder: DraftFolder
) -> DraftFolder:
    """Write the tags of these documents into the folder, a part in memory at a time."""
    runs = runs_in_order(
        encoded_parts(model, corpus, lambda _: None, positions=positions), len(model.keywords)
    )
    numbers = corpus.numbering.numbers(positions)
    store_tags(
        job,
        model,
        Tagger(model.em),
        runs,
        numbers,
        lambda done: job.report("tagging", done, len(numbers)),
        folder,
    )
    return folder


def rewrite(job: Job, model: TopicModel, corpus: CorpusRow, pieces: Sequence[Piece]) -> DraftFolder:
    """A new folder with what these pieces hold of the corpus's remaining documents."""
    folder = job.new_folder()
    for name, arrays in joined_runs(model, corpus, pieces).as_one_piece():
        folder.write_arrays(name, arrays)
    return folder


def publish_pieces(session: Session, loaded: TaggingRow, pieces: Sequence[Piece]) -> bool:
    """Give a tagging these pieces, unless it is deleted. A model moves with the piece that it lies in."""
    tagging = session.get(TaggingRow, loaded.id, with_for_update={"of": TaggingRow})
    if tagging is None:
        return False
    # Only an erasure from another corpus, of one of the model's examples, can come in between.
    if tagging.pieces != loaded.pieces:
        raise Interrupted("another job rewrote a model meanwhile")
    if pieces[0].folder != tagging.folder:
        own = update(ModelRow).filter_by(id=tagging.model_id, folder=tagging.folder)
        session.execute(own.values(folder=pieces[0].folder))
    set_pieces(session, tagging, pieces)
    return True
