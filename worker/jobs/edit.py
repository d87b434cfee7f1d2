"""The edit job: from a published model and a user's edits to a new one, with its tags and report."""

from collections.abc import Iterable

from pydantic import TypeAdapter

from engine.corpus.arrays import Corpus
from engine.corpus.spool import SpooledCorpus
from engine.editing.discovery import with_words
from engine.editing.editor import AdoptedTheme, Editor, Sources
from engine.editing.edits import Edit, adopted_themes, named_documents
from engine.editing.moved import Moved, told_moves
from engine.em.tagger import Tagger
from engine.quality.evaluation_context import EvaluationContext
from engine.quality.report import report_of
from engine.tagging.stored_tags import StoredRuns, own_runs
from store.documents import number_documents, texts_by_id
from store.files import ARRAYS, REPORT
from store.folders import Folder
from store.tables.models import ModelRow
from store.themes import stored_theme
from worker.job import Job
from worker.loading import encoded_parts, load_annotated, stored_runs
from worker.publishing import publish_model, store_tags

EDITS = TypeAdapter(list[Edit])
# An edit looks at a larger sample than training does, since it may be after a rare subject.
SAMPLE_TIMES = 5
UNMEASURED = {
    "perplexity": None,
    "in_sample_perplexity": None,
    "why_no_perplexity": "The model was not trained on this corpus.",
}


def edit(job: Job) -> None:
    """Apply the edits to the parent, tag the corpus again, and publish the result as the job's model."""
    row = job.load(ModelRow)
    parent_row, edits = job.load(ModelRow, row.parent_id), EDITS.validate_python(job.payload["edits"])
    job.report("editing")
    parent = load_annotated(parent_row)
    themes = {key: stored_theme(*key) for key in adopted_themes(edits)}
    for theme in themes.values():
        parent.model = with_words(parent.model, theme.new_words)
    corpus_row = job.load_documents(row.corpus_id) if row.corpus_id else None
    ordered = corpus_row.ordered if corpus_row else True
    named = texts_by_id(corpus_row, named_documents(edits)) if corpus_row else {}
    parts: Iterable[Corpus] = [Corpus.of([])]
    if corpus_row:
        reader = parent.model.for_corpus(ordered)
        parts = encoded_parts(reader, corpus_row, lambda _: job.report("editing"), tagged_by=parent_row)
    corpus = SpooledCorpus.of_parts(parts)
    sample = corpus.sample(SAMPLE_TIMES)
    measured = sample.corpus.shuffled_unless(ordered)
    adopted = {key: AdoptedTheme(theme.label, theme.texts) for key, theme in themes.items()}
    made = Editor(parent, measured, Sources(row.corpus_id, named, adopted)).apply(edits)

    model, report = made.annotated.model, None
    job.folder.write_arrays(ARRAYS, model.to_arrays())
    figures = row.figures | {"words": len(model.vocabulary)}
    if corpus_row:
        model = model.for_corpus(ordered)
        tagger, runs = Tagger(model.em), own_runs(corpus, len(model.keywords))
        tagged = store_tags(
            job,
            model,
            tagger,
            runs,
            corpus_row.numbering.all(),
            lambda done: job.report("tagging", done, len(corpus)),
            like=Folder(parent_row.folder),
        )
        job.report("measuring")
        if (earlier := stored_runs(parent_row, corpus_row)) and len(earlier.lengths) == len(corpus):
            mentions = earlier.mentions(parent.model), StoredRuns(job.folder.read_arrays).mentions(model)
            made = made._replace(changes=Moved.between(*mentions).told(made.changes))
        else:
            made = told_moves(made, parent.model, measured, len(corpus), ordered)
        is_same = row.corpus_id == parent_row.corpus_id
        held_out = Folder(parent_row.folder).read_json(REPORT) if is_same else UNMEASURED
        study = EvaluationContext(model, tagger, measured, tagged=lambda: tagged, positions=sample.documents)
        report = report_of(study, held_out)
        job.folder.write_json(REPORT, number_documents(report, corpus_row))
        figures |= {"documents": len(corpus), "tokens": corpus.tokens} | ({} if is_same else UNMEASURED)
    with job.publishing() as session:
        row = session.get_one(ModelRow, row.id)
        row.options = row.options | {"topics": len(model.keywords)}
        row.figures = figures | {"seconds": job.seconds}
        publish_model(job, session, row, made, report)
