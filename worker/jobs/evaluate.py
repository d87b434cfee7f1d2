"""The evaluation job: the measures that a user asked for, on a stored corpus."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
from pydantic import TypeAdapter
from sqlalchemy import select

from engine.corpus.arrays import Corpus
from engine.corpus.spool import SpooledCorpus
from engine.em.tagger import Tagger
from engine.plugins import STORED
from engine.quality.evaluation_context import EvaluationContext, Scores
from engine.quality.measures import measure
from engine.quality.options import MeasureOptions, reads_text
from engine.tagging.offsets import joined
from engine.training.encoder_choice import no_encoders
from engine.training.host import Host
from engine.training.options import TrainingOptions
from engine.training.run import Training, prepare
from store import documents
from store.database import reading
from store.documents import document_ids, name_documents, number_documents
from store.files import DOCUMENTS_A_FILE, RESULTS, documents_file
from store.models import training_corpus_ids
from store.tables.corpora import CorpusRow
from store.tables.models import EvaluationRow, ModelRow
from worker.job import Job
from worker.loading import encoded_parts, load_model, text_parts

# What measures with a `max_tokens` choose from is this many times the size of training's sample.
SAMPLE_TIMES = 5
MEASURES = TypeAdapter(list[MeasureOptions])


def evaluate(job: Job) -> None:
    """Take each measure, and publish the values for the model, its topics and the corpus's documents."""
    row = job.load(EvaluationRow)
    measures = MEASURES.validate_python(row.options["measures"])
    corpus = job.load_documents(row.corpus_id) if any(map(reads_text, measures)) else None
    context, found, results = _context(job, job.load(ModelRow, row.model_id), corpus), [], []
    for done, options in enumerate(measures):
        context.tick = partial(job.report, "measuring", done, len(measures), measure=options.name)
        context.tick()
        found.append(measure(context, options))
        result = {"measure": options.model_dump(exclude={"fragments"})} | found[-1].summary()
        results.append(name_documents(number_documents(result, corpus), corpus) if corpus else result)
    job.folder.write_json(RESULTS, results)
    listed = _write_documents(job, corpus, found) if corpus and any(each.documents for each in found) else 0
    with job.publishing() as session:
        session.get_one(EvaluationRow, row.id).documents = listed


def _context(job: Job, row: ModelRow, corpus: CorpusRow | None) -> EvaluationContext:
    model, options = load_model(row), TrainingOptions.model_validate(row.options, context=STORED)
    if corpus is None:
        return EvaluationContext(model, Tagger(model.em), Corpus.of([]))
    model = model.for_corpus(corpus.ordered)
    parts = encoded_parts(model, corpus, lambda done: job.report("encoding", done, corpus.documents), row)
    whole = SpooledCorpus.of_parts(part.shuffled_unless(corpus.ordered) for part in parts)
    sample = whole.sample(SAMPLE_TIMES)

    def unknown_tokens() -> int:
        texts = text_parts(corpus)
        every = (model.vocabulary.tokenize(texts.read(number)).words for number in range(len(texts)))
        return sum(map(len, every)) - whole.tokens

    with reading() as session:
        source_ids = training_corpus_ids(session, row)
        sources = session.scalars(select(CorpusRow).where(CorpusRow.id.in_(source_ids))).all()

    @cache
    def seen() -> np.ndarray:
        trained_on = {fingerprint for source in sources for fingerprint in _fingerprints(source)}
        return np.array([fingerprint in trained_on for fingerprint in _fingerprints(corpus)])

    def training() -> Training:
        earlier = {
            name: load_model(job.load(ModelRow, id))
            for name, id in row.job.payload.get("earlier", {}).items()
        }
        encoder = model.encoder
        asked = options.model_copy(update={"unit": model.unit, "sentiment": False})
        asked = asked if encoder else asked.model_copy(update={"encoder": "none"})
        if row.origin != "trained":
            asked = asked.unguided(len(model.live), row.origin == "continued")
        find_encoder = (lambda _: encoder) if encoder else no_encoders
        return prepare(
            text_parts(corpus), asked, earlier, corpus.ordered, host=Host(find_encoder=find_encoder)
        )

    return EvaluationContext(
        model,
        Tagger(model.em),
        sample.corpus,
        whole,
        sample.documents,
        unknown_tokens,
        seen if source_ids else None,
        training if row.corpus_id == corpus.id else None,
    )


def _fingerprints(corpus: CorpusRow) -> Iterator[int]:
    """Of the whole texts but for case and spacing: different short texts often have the same known words."""
    return (hash(tuple(joined(text).casefold().split())) for text in documents.texts(corpus))


def _write_documents(job: Job, corpus: CorpusRow, found: list[Scores]) -> int:
    count = corpus.documents or 0
    for number, first in enumerate(range(0, count, DOCUMENTS_A_FILE)):
        ids = document_ids(corpus, range(first, min(first + DOCUMENTS_A_FILE, count)))
        rows = [
            {"id": id, "results": [each.of_document(at) for each in found]}
            for at, id in enumerate(ids, first)
        ]
        job.folder.write_json(documents_file(number), rows)
    return count
