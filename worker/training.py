"""The training job: from a stored corpus to a published model, with the corpus's tags and θ."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from engine.editing.descent import AnnotatedModel, Descendant
from engine.editing.succession import succeed
from engine.em import devices
from engine.em.infer import Tagger
from engine.em.state import State
from engine.model.topic_model import TopicModel
from engine.quality.report import standard_report
from engine.tagging.chunks import TaggedDocuments, own_runs
from engine.training.host import Host
from engine.training.options import TrainingOptions
from engine.training.run import Training, prepare
from engine.training.starting import judged_texts
from store.evaluations import REPORT
from store.models import ARRAYS
from store.tables.base import Json
from store.tables.corpora import CorpusRow
from store.tables.models import ModelRow
from worker.job import Job
from worker.memory import check_training_size
from worker.models import load_annotated, load_model, publish_model, shelf
from worker.passes import run_passes
from worker.reuse import encoding_figures, stored_encoding
from worker.tagging import store_tags
from worker.texts import text_parts


def train(job: Job) -> None:
    """Train the job's model, and publish it with everything that is read from it later.

    In a group, the others only count and tag their own documents, and the leader does the rest.
    """
    row = job.load(ModelRow)
    parent = load_annotated(job.load(ModelRow, row.parent_id)) if row.parent_id else None
    continued = job.payload["earlier"].get(row.options["continue_from"])
    starts_from_parent = continued in (None, row.parent_id) and not job.payload.get("afresh")
    training = _prepare(job, row, parent if starts_from_parent else None)
    job.report("starting")
    state = run_passes(job, training)
    if not job.group.leads:
        model = TopicModel.from_arrays(job.group.leaders({}), shelf.identified)
        _store_tags(job, training, state, model, Tagger(model.em))
        return
    model, options = training.model(state), training.options
    warnings = [*training.warnings, *training.unshown_seeds(model)]
    made = Descendant(AnnotatedModel(model), [], warnings)
    if parent:
        parent.model = parent.model.for_corpus(training.ordered)
        texts = judged_texts(training.trained_sample, training.vocabulary)
        made, indexes = succeed(parent, model, texts, training.inheritance if starts_from_parent else None)
        made, model = made._replace(warnings=warnings + made.warnings), made.annotated.model
        options = options.with_indexes(indexes, len(model.keywords))
    report = _store(job, training, state, model)
    with job.publishing() as session:
        row = session.get_one(ModelRow, row.id)
        row.figures = _figures(job, training, state) | encoding_figures(row, training.read)
        row.options, row.stop_reason = options.model_dump(mode="json"), state.stop_reason
        row.encoder = {"name": training.options.encoder, "reason": training.read.choice.reason}
        publish_model(session, row, made, report)


def _prepare(job: Job, row: ModelRow, parent: AnnotatedModel | None) -> Training:
    corpus = job.load(CorpusRow, row.corpus_id)
    earlier = {name: load_model(job.load(ModelRow, id)) for name, id in job.payload["earlier"].items()}
    texts, options = text_parts(corpus), TrainingOptions.model_validate(row.options)

    def report(stage: str, own: int) -> None:
        done = min(own * job.group.size, texts.documents)
        job.report(stage, documents=done) if stage == "encoding" else job.report(stage, done, texts.documents)

    report("encoding", 0)
    check_size = partial(check_training_size, devices=devices.mesh().size)
    host = Host(job.group, check_size, shelf.named, report, stored_encoding(job, row))
    return prepare(texts, options, earlier, corpus.ordered, parent, host)


def _store(job: Job, training: Training, state: State, model: TopicModel) -> Json:
    """Write Φ, the corpus's tags and θ, and the quality report, which is returned."""
    arrays, tagger = job.group.leaders(model.to_arrays()), Tagger(model.em)

    def tag() -> TaggedDocuments:
        tagged = _store_tags(job, training, state, model, tagger)
        _report(job, state, "measuring")
        job.folder.write_arrays(ARRAYS, arrays)
        return tagged

    # Neither keeps all cores busy, and the report needs the tags only at its end.
    with ThreadPoolExecutor(1, "tagging") as beside:
        quality = standard_report(training, state, model, tagger, beside.submit(tag).result)
    job.folder.write_json(REPORT, quality)
    return quality


def _store_tags(
    job: Job, training: Training, state: State, model: TopicModel, tagger: Tagger
) -> TaggedDocuments:
    corpus = training.read.corpus

    def report(own: int) -> None:
        _report(job, state, "tagging", documents=min(own * job.group.size, len(corpus)))

    report(0)
    return store_tags(job, model, tagger, own_runs(corpus, len(model.keywords)), report)


def _report(job: Job, state: State, stage: str, **figures: int) -> None:
    job.report(stage, state.passes, state.passes, perplexity=state.perplexity, **figures)


def _figures(job: Job, training: Training, state: State) -> Json:
    return {
        "documents": len(training.read.corpus),
        "tokens": training.read.corpus.tokens,
        "words": len(training.vocabulary),
        "passes": state.passes,
        "perplexity": state.perplexity,
        "why_no_perplexity": training.why_no_perplexity if state.perplexity is None else None,
        "in_sample_perplexity": state.in_sample_perplexity,
        "devices": devices.names(),
        "workers": job.group.size,
        "seconds": job.seconds,
    }
