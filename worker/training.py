"""The training job: from a stored corpus to a published model, with the corpus's tags and θ."""

from collections.abc import Iterator
from functools import partial

from engine.em import devices
from engine.em.infer import Tagger
from engine.em.state import State
from engine.model.succession import Succession
from engine.model.topic_model import TopicModel
from engine.quality.report import standard_report
from engine.text import Text
from engine.training.options import TrainingOptions
from engine.training.run import Training, prepare
from store import documents
from store.database import reading
from store.evaluations import REPORT
from store.models import ARRAYS, add_labels, given_labels
from store.tables.base import Json, new_id
from store.tables.corpora import CorpusRow
from store.tables.models import ModelRow
from store.tables.taggings import TaggingRow
from worker.job import Job
from worker.memory import check_training_size
from worker.models import load_model, shelf
from worker.passes import run_passes
from worker.tagging import store_tags


def train(job: Job) -> None:
    """Train the job's model, and publish it with everything that is read from it later."""
    row = job.load(ModelRow)
    training = _prepare(job, row)
    job.report("starting")
    state = run_passes(job, training)
    model, options, warnings, labels = training.model(state), training.options, training.warnings, {}
    if job.payload["replaces"]:
        succession = _succession(model, job.load(ModelRow, job.payload["replaces"]))
        model, options = succession.model, options.regrouped(succession.regrouping)
        warnings, labels = warnings + succession.warnings, succession.labels
    _store(job, training, state, model)
    with job.publishing() as session:
        row = session.get_one(ModelRow, row.id)
        row.options, row.warnings = options.model_dump(mode="json"), warnings
        row.figures, row.stop_reason = _figures(training, state) | {"seconds": job.seconds}, state.stop_reason
        row.encoder = {"name": training.options.encoder, "reason": training.encoding.reason}
        session.add(TaggingRow(id=new_id("tagging"), job_id=job.id, model_id=row.id, corpus_id=row.corpus_id))
        add_labels(session, row.id, labels)


def _prepare(job: Job, row: ModelRow) -> Training:
    corpus = job.load(CorpusRow, row.corpus_id)
    earlier = {name: load_model(job.load(ModelRow, id)) for name, id in job.payload["earlier"].items()}

    def texts() -> Iterator[Text]:
        batch = documents.batch_size(corpus)
        for done, text in enumerate(documents.texts(corpus)):
            if done % batch == 0:
                job.report("encoding", documents=done)
            yield text

    def report_encoded(done: int) -> None:
        job.report("embedding", done, corpus.documents)

    options = TrainingOptions.model_validate(row.options)
    check_size = partial(check_training_size, devices=devices.mesh().size)
    return prepare(texts(), options, earlier, corpus.ordered, check_size, shelf.named, report_encoded)


def _succession(model: TopicModel, replaced: ModelRow) -> Succession:
    with reading() as session:
        labels = given_labels(session, replaced.id)
    return Succession.of(model, load_model(replaced), labels)


def _store(job: Job, training: Training, state: State, model: TopicModel) -> None:
    """Write Φ, the corpus's tags and θ, and the quality report."""
    report = partial(job.report, done=state.passes, total=state.passes, perplexity=state.perplexity)
    report("tagging")
    job.folder.write_arrays(ARRAYS, model.to_arrays())
    store_tags(job, model, [training.corpus], lambda documents: report("tagging", documents=documents))
    report("measuring")
    job.folder.write_json(REPORT, standard_report(training, state, model, Tagger(model.em)))


def _figures(training: Training, state: State) -> Json:
    return {
        "documents": len(training.corpus),
        "tokens": len(training.corpus.words),
        "words": len(training.vocabulary),
        "passes": state.passes,
        "perplexity": state.perplexity,
        "why_no_perplexity": training.why_no_perplexity if state.perplexity is None else None,
        "in_sample_perplexity": state.in_sample_perplexity,
        "devices": devices.names(),
    }
