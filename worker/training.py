"""The training job: from a stored corpus to a published model, with the corpus's tags and θ."""

from collections.abc import Iterator
from functools import partial

from engine.editing.descent import AnnotatedModel, Descendant
from engine.editing.succession import succeed
from engine.em import devices
from engine.em.infer import Tagger
from engine.em.state import State
from engine.model.topic_model import TopicModel
from engine.quality.report import standard_report
from engine.text import Text
from engine.training.options import TrainingOptions
from engine.training.run import Training, prepare
from engine.training.starting import judged_texts
from store import documents
from store.evaluations import REPORT
from store.models import ARRAYS
from store.tables.base import Json
from store.tables.corpora import CorpusRow
from store.tables.models import ModelRow
from worker.job import Job
from worker.memory import check_training_size
from worker.models import load_annotated, load_model, publish_model, shelf
from worker.passes import run_passes
from worker.tagging import store_tags


def train(job: Job) -> None:
    """Train the job's model, and publish it with everything that is read from it later."""
    row = job.load(ModelRow)
    parent = load_annotated(job.load(ModelRow, row.parent_id)) if row.parent_id else None
    continued = job.payload["earlier"].get(row.options["continue_from"])
    starts_from_parent = continued in (None, row.parent_id) and not job.payload.get("afresh")
    training = _prepare(job, row, parent if starts_from_parent else None)
    job.report("starting")
    state = run_passes(job, training)
    model, options = training.model(state), training.options
    warnings = [*training.warnings, *training.unshown_seeds(model)]
    made = Descendant(AnnotatedModel(model), [], warnings)
    if parent:
        parent.model = parent.model.for_corpus(training.ordered)
        texts = judged_texts(training.trained_on, training.vocabulary)
        made, indexes = succeed(parent, model, texts, training.inheritance if starts_from_parent else None)
        made, model = made._replace(warnings=warnings + made.warnings), made.annotated.model
        options = options.with_indexes(indexes, len(model.keywords))
    report = _store(job, training, state, model)
    with job.publishing() as session:
        row = session.get_one(ModelRow, row.id)
        row.options = options.model_dump(mode="json")
        row.figures, row.stop_reason = _figures(training, state) | {"seconds": job.seconds}, state.stop_reason
        row.encoder = {"name": training.options.encoder, "reason": training.encoding.reason}
        publish_model(session, row, made, report)


def _prepare(job: Job, row: ModelRow, parent: AnnotatedModel | None) -> Training:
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
    return prepare(texts(), options, earlier, corpus.ordered, check_size, shelf.named, report_encoded, parent)


def _store(job: Job, training: Training, state: State, model: TopicModel) -> Json:
    """Write Φ, the corpus's tags and θ, and the quality report, which is returned."""
    report = partial(job.report, done=state.passes, total=state.passes, perplexity=state.perplexity)
    report("tagging")
    job.folder.write_arrays(ARRAYS, model.to_arrays())
    fits = store_tags(job, model, [training.corpus], lambda documents: report("tagging", documents=documents))
    report("measuring")
    quality = standard_report(training, state, model, Tagger(model.em), fits)
    job.folder.write_json(REPORT, quality)
    return quality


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
