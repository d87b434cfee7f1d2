"""The discovery job: the themes of a later corpus that a model lacks, and its frequent unknown words."""

from engine.editing.discovery import discover, read_with_new_words
from store.files import THEMES
from store.tables.corpora import CorpusRow
from store.tables.models import DiscoveryRow, ModelRow
from worker.job import Job
from worker.loading import load_model, text_parts


def find_themes(job: Job) -> None:
    """Read the corpus with the model, and publish what is new in it."""
    row = job.load(DiscoveryRow)
    corpus = job.load(CorpusRow, row.corpus_id)
    model = load_model(job.load(ModelRow, row.model_id)).for_corpus(corpus.ordered)
    job.report("encoding")
    texts = text_parts(corpus)
    vocabulary, encoded = read_with_new_words(
        model, texts, lambda done: job.report("embedding", done, texts.documents)
    )
    job.report("discovering")
    found = discover(model, vocabulary, encoded, corpus.ordered)
    results = {
        "documents": texts.documents,
        "unfit_documents": found.unfit_documents,
        "themes": [theme._asdict() for theme in found.themes],
        "unknown_words": [word._asdict() for word in found.unknown_words],
    }
    job.folder.write_json(THEMES, results)
    with job.publishing():
        pass
