"""The naming job: the operator's language model writes a name and a summary for each topic and theme."""

from functools import partial
from itertools import chain, islice, zip_longest

from sqlalchemy import delete

from engine.analysis.descriptions import Line, typical_lines
from engine.analysis.naming import TopicBrief, write_name
from engine.model.hierarchy import branches, cut
from engine.model.keywords import Ranking
from engine.model.topic_model import TopicModel
from store import documents
from store.problems import Problem
from store.tables.corpora import CorpusRow
from store.tables.models import ModelRow, WrittenNameRow
from store.written_names import check_naming_is_on
from worker.chat import Chat, connection
from worker.job import Job
from worker.loading import load_annotated, stored_runs

WORDS, LINES = 10, 6


def write_names(job: Job) -> None:
    """Ask for one name after another, and store them all at once, in place of the earlier ones."""
    check_naming_is_on()
    row = job.load(ModelRow)
    annotated, corpus = load_annotated(row), job.load(CorpusRow, row.corpus_id) if row.corpus_id else None
    model, lines = annotated.model, _lines(annotated.model, row, corpus)
    ranking = Ranking(model.em.phi, model.em.topic_counts, model.keywords)
    labels = dict(enumerate(model.automatic_labels())) | annotated.names
    groups = _groups(model, job.payload["themes"])
    written: list[WrittenNameRow] = []
    with connection() as http:
        chat = Chat(http)
        for done, (node, topics) in enumerate(groups.items()):
            job.report("naming", done, len(groups))
            words = [model.vocabulary.words[word] for word in ranking.top(topics[0], WORDS)]
            shown = _taking_turns([lines[topic] for topic in topics])
            brief = TopicBrief(
                [labels[topic] for topic in topics[:WORDS]] if len(topics) > 1 else words,
                [line.text for line in shown],
            )
            # A topic with a user's name gets only the summary, so any name will do.
            taken = (
                [] if node in annotated.names else [label for each, label in labels.items() if each != node]
            )
            if found := write_name(chat.answer, brief, taken):
                labels[node] = annotated.names.get(node, found.name)
                sources = _sources(corpus, shown, [each for each in written if each.node in topics])
                written.append(
                    WrittenNameRow(
                        model_id=row.id,
                        node=node,
                        corpus_id=row.corpus_id,
                        sources=sources,
                        **found._asdict(),
                    )
                )
    if groups and not written:
        raise Problem(
            502, "None of the server's answers had a usable name. Try a larger CONTOPIC_NAMING_MODEL."
        )
    with job.succeeding({"written": len(written), "unusable": len(groups) - len(written)}) as session:
        session.execute(delete(WrittenNameRow).filter_by(model_id=row.id))
        session.add_all(written)


def _groups(model: TopicModel, themes: int | None) -> dict[int, list[int]]:
    """The topics of each node to name: each topic that has a subject, the largest first, then the themes."""
    tree = branches(model.em, model.general)
    leaves = sorted(
        (each for each in tree if not each.children), key=lambda leaf: -model.em.topic_counts[leaf.id]
    )
    return {each.id: each.topics for each in [*leaves, *cut(tree, themes)]}


def _lines(model: TopicModel, row: ModelRow, corpus: CorpusRow | None) -> list[list[Line]]:
    """Each topic's typical lines. An imported model has none, and is named by its words."""
    if corpus and (runs := stored_runs(row, corpus)):
        return typical_lines(model, runs.mentions_by_run(model), partial(documents.texts, corpus), LINES)
    return [[] for _ in model.keywords]


def _taking_turns(lines: list[list[Line]]) -> list[Line]:
    """The best line of each topic, then the second best, and so on."""
    return list(islice(filter(None, chain(*zip_longest(*lines))), LINES))


def _sources(corpus: CorpusRow | None, shown: list[Line], parts: list[WrittenNameRow]) -> list[int]:
    """The documents behind a name: those of its lines, and for a theme those behind its topics' names."""
    own = corpus.numbering.numbers([line.position for line in shown]).tolist() if corpus else []
    return sorted({*own, *(number for part in parts for number in part.sources)})
