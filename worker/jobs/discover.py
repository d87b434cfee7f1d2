"""The discovery job: the themes of a later corpus that a model lacks, and its frequent unknown words."""

from datetime import date

from engine.editing.discovery import discover, read_with_new_words
from store.documents import dated
from store.files import THEMES
from store.problems import Problem
from store.tables.models import DiscoveryRow, ModelRow
from worker.job import Job
from worker.loading import load_model, text_parts


def find_themes(job: Job) -> None:
    """Read the corpus with the model, and publish what is new in it."""
    row = job.load(DiscoveryRow)
    corpus = job.load_documents(row.corpus_id)
    if first_day := job.payload.get("date_from"):
        corpus = dated(corpus, date.fromisoformat(first_day))
        if not corpus.documents:
            raise Problem(422, f"The corpus has no document of {first_day} or later. Check date_from.")
    model = load_model(job.load(ModelRow, row.model_id)).for_corpus(corpus.ordered)
    job.report("encoding")
    texts = text_parts(corpus)
    vocabulary, encoded = read_with_new_words(
        model, texts, lambda done: job.report("embedding", done, texts.documents)
    )
    job.report("discovering")
    found = discover(model, vocabulary, encoded, corpus.ordered)
    # A theme's `positions` are stored as its documents' numbers, which outlast changes of the corpus.
    results = {
        "documents": texts.documents,
        "unfit_documents": found.unfit_documents,
        "themes": [
            theme._asdict() | {"positions": corpus.numbering.numbers(theme.positions)}
            for theme in found.themes
        ],
        "unknown_words": [word._asdict() for word in found.unknown_words],
    }
    job.folder.write_json(THEMES, results)
    with job.publishing():
        pass
