"""The training job: from a stored corpus to a published model, with the corpus's tags and θ."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from pydantic import TypeAdapter
from sqlalchemy import select

from engine.editing.category_lists import CategoryExamples, category_examples, with_column
from engine.editing.edits import GivenCategory
from engine.editing.lineage import AnnotatedModel, Descendant
from engine.editing.moved import told_moves
from engine.editing.sameness import as_read_with
from engine.editing.succession import succeed
from engine.em import devices
from engine.em.state import State
from engine.em.tagger import Tagger
from engine.encoder.predictor import Predictor
from engine.model.examples import TopicExample
from engine.model.topic_model import TopicModel, stored_vocabulary
from engine.quality.report import standard_report, tracker
from engine.tagging.stored_tags import TaggedDocuments, own_runs
from engine.text import TextSizes
from engine.training.encoding import ReadCorpus
from engine.training.host import Host, StoredEncoding, text_settings
from engine.training.options import TrainingOptions
from engine.training.run import Training, prepare
from engine.training.start import judged_texts
from store.database import reading
from store.documents import column_values, number_documents, texts_by_id
from store.files import ARRAYS, REPORT
from store.folders import Folder
from store.settings import settings
from store.tables.base import Json
from store.tables.corpora import CorpusRow
from store.tables.jobs import JobRow
from store.tables.models import ModelRow
from worker.job import Job
from worker.loading import encoder_registry, load_annotated, load_model, text_parts
from worker.memory import check_training_size
from worker.publishing import publish_model, store_tags

CATEGORIES = TypeAdapter(list[GivenCategory])


def train(job: Job) -> None:
    """Train the job's model, and publish it with everything that is read from it later.

    In a group, the others only count and tag their own documents, and the leader does the rest.
    """
    row = job.load(ModelRow)
    parent = load_annotated(job.load(ModelRow, row.parent_id)) if row.parent_id else None
    continued = job.payload["earlier"].get(row.options["continue_from"])
    starts_from_parent = continued in (None, row.parent_id) and not job.payload.get("afresh")
    names, examples = _categories(job, row, parent)
    training = _prepare(job, row, parent if starts_from_parent else None, examples)
    job.report("starting")
    corpus = job.load(CorpusRow, row.corpus_id)
    state = run_passes(job, training, corpus.revision)
    if not job.group.leads:
        model = TopicModel.from_arrays(job.group.leaders({}), encoder_registry.identified)
        _store_tags(job, corpus, training, state, model, Tagger(model.em))
        return
    model, options = training.model(state), training.options
    warnings = [*training.warnings, *training.unshown_seeds(model)]
    made = Descendant(AnnotatedModel(model, names), [], warnings)
    if parent:
        parent.model, parent.names = parent.model.for_corpus(training.ordered), names | parent.names
        texts = judged_texts(training.trained_sample, training.vocabulary)
        made, indexes = succeed(parent, model, texts, training.inheritance if starts_from_parent else None)
        made, model = made._replace(warnings=warnings + made.warnings), made.annotated.model
        earlier, sample = as_read_with(parent.model, model.vocabulary, model.encoder), training.sample.corpus
        made = told_moves(made, earlier, sample, len(training.read.corpus), training.ordered)
        options = options.with_indexes(indexes, len(model.keywords))
    report = _store(job, corpus, training, state, model)
    with job.publishing() as session:
        row = session.get_one(ModelRow, row.id)
        row.figures = _figures(job, training, state) | encoding_figures(row, training.read, corpus)
        asked, reasons = TrainingOptions.model_validate(row.options), training.read.choice.reasons
        row.options, row.stop_reason = options.model_dump(mode="json"), state.stop_reason
        row.encoder = {"name": options.encoder, "reason": reasons["encoder"]}
        row.unit = {"value": options.unit, "reason": reasons["unit"], "asked": asked.unit}
        row.sentiment = {"value": options.sentiment, "reason": reasons["sentiment"], "asked": asked.sentiment}
        publish_model(job, session, row, made, report)


def _categories(job: Job, row: ModelRow, parent: AnnotatedModel | None) -> CategoryExamples:
    """Those that the request lists, and those of the column that it names."""
    corpus = job.load_documents(row.corpus_id)
    categories = CATEGORIES.validate_python(job.payload.get("categories", []))
    if field := row.options.get("label_field"):
        length = (corpus.characters or 0) / (corpus.documents or 1)
        categories = with_column(categories, field, column_values(corpus, field), length)
    texts = texts_by_id(corpus, {id for each in categories for id in each.document_ids})
    return category_examples(categories, corpus.id, texts, parent)


def _prepare(
    job: Job, row: ModelRow, parent: AnnotatedModel | None, examples: list[TopicExample]
) -> Training:
    corpus = job.load_documents(row.corpus_id)
    earlier = {name: load_model(job.load(ModelRow, id)) for name, id in job.payload["earlier"].items()}
    texts, options = text_parts(corpus), TrainingOptions.model_validate(row.options)

    def report(stage: str, own: int) -> None:
        done = min(own * job.group.size, texts.documents)
        job.report(stage, documents=done) if stage == "encoding" else job.report(stage, done, texts.documents)

    report("encoding", 0)
    check_size = partial(check_training_size, devices=devices.mesh().size)
    stored = stored_encoding(job, row, corpus)
    host = Host(job.group, check_size, encoder_registry.named, report, stored, encoder_registry.identified)
    return prepare(texts, options, earlier, corpus.ordered, parent, host, examples)


def _store(job: Job, corpus: CorpusRow, training: Training, state: State, model: TopicModel) -> Json:
    """Write Φ, the corpus's tags and θ, and the quality report, which is returned."""
    arrays, tagger = job.group.leaders(model.to_arrays()), Tagger(model.em)

    def tag() -> TaggedDocuments:
        tagged = _store_tags(job, corpus, training, state, model, tagger)
        _report(job, state, "measuring")
        job.folder.write_arrays(ARRAYS, arrays)
        return tagged

    # Neither keeps all cores busy, and the report needs the tags only at its end.
    with ThreadPoolExecutor(1, "tagging") as beside:
        quality = standard_report(training, state, model, tagger, beside.submit(tag).result)
    job.folder.write_json(REPORT, number_documents(quality, corpus))
    return quality


def _store_tags(
    job: Job, row: CorpusRow, training: Training, state: State, model: TopicModel, tagger: Tagger
) -> TaggedDocuments:
    corpus = training.read.corpus

    def report(own: int) -> None:
        _report(job, state, "tagging", documents=min(own * job.group.size, len(corpus)))

    report(0)
    return store_tags(job, model, tagger, own_runs(corpus, len(model.keywords)), row.numbering.all(), report)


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


# A checkpoint of a large model is slow, so they are spaced to cost at most a twentieth of the time.
CHECKPOINT_SPACING = 20


def run_passes(job: Job, training: Training, revision: int) -> State:
    """Train to the end, from the job's last checkpoint if it has one of this revision of the corpus."""
    interval = settings().checkpoint_seconds
    track = tracker(training) if training.options.track and job.group.leads else None
    began = saved = time.monotonic()
    checkpoint = job.checkpoint() if job.group.leads else None
    if checkpoint and checkpoint.pop("revision", revision) != revision:
        checkpoint = None
    for state in training.passes(checkpoint):
        seconds, began = time.monotonic() - began, time.monotonic()
        job.record(
            "training",
            state.passes,
            state.planned_passes,
            seconds=round(seconds, 4),
            seconds_left=round(seconds * (state.planned_passes - state.passes), 1),
            perplexity=state.perplexity,
            in_sample_perplexity=state.in_sample_perplexity,
            **(track(state.model) if track else {}),
        )
        if job.group.leads and state.stop_reason is None and began - saved >= interval:
            job.save_checkpoint(state.to_arrays() | {"revision": np.array(revision)})
            saved = time.monotonic()
            interval = max(settings().checkpoint_seconds, CHECKPOINT_SPACING * (saved - began))
    return state


def encoding_figures(row: ModelRow, read: ReadCorpus, corpus: CorpusRow) -> Json:
    """What a later model needs besides this one's folder. The row's options are still as requested."""
    settings, reader = text_settings(TrainingOptions.model_validate(row.options)), read.choice.reader
    # Clauses with no encoder have put their own borders in place of those that the options ask for.
    is_reusable = reader.encoder or reader.unit == "document"
    digests = {"settings": settings if is_reusable else None, "clauses": reader.settings}
    return {
        "encoding": digests | {"warnings": read.warnings, "sizes": [*read.sizes], "revision": corpus.revision}
    }


def stored_encoding(job: Job, row: ModelRow, corpus: CorpusRow) -> StoredEncoding | None:
    """The encoding of the model that the group's leader finds, if any."""
    found = job.group.agreed(_newest_alike(row, corpus) if job.group.leads else None)
    if found is None:
        return None
    folder, encoding = found
    read = partial(Folder(folder).read_arrays, cached=False)
    arrays, sizes = read(ARRAYS), TextSizes(*encoding["sizes"])
    vocabulary, predictor = stored_vocabulary(arrays), Predictor.from_arrays(arrays)
    return StoredEncoding(vocabulary, encoding["warnings"], sizes, encoding["clauses"], read, predictor)


def _newest_alike(row: ModelRow, corpus: CorpusRow) -> tuple[int, Json] | None:
    """The folder and the record of its encoding. One that has an encoder's vectors too comes first."""
    if (settings := text_settings(TrainingOptions.model_validate(row.options))) is None:
        return None
    alike = (
        select(ModelRow.folder, ModelRow.figures["encoding"])
        .join(JobRow)
        .where(ModelRow.corpus_id == row.corpus_id, JobRow.kind == "train")
        .where(ModelRow.figures["encoding"]["settings"].as_string() == settings)
        .where(ModelRow.figures["encoding"]["revision"].as_integer() == corpus.revision)
        .order_by(ModelRow.encoder["name"].as_string() == "none", ModelRow.id.desc())
    )
    with reading() as session:
        found = session.execute(alike.limit(1)).first()
    return (found[0], found[1]) if found else None
