"""A model's quality report."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from app.cache.served_models import ModelName
from app.http.schemas import NoTopicReasons
from engine.editing.accuracy import Accuracy
from engine.errors import check_version
from engine.quality.measures.findings import Finding
from engine.quality.report import FORMAT
from engine.quality.verdict import Verdict, no_topic_reasons
from store.database import reading
from store.documents import name_documents
from store.files import REPORT
from store.folders import Folder
from store.models import find_model
from store.problems import Problem
from store.products import find, ready
from store.tables.corpora import CorpusRow

router = APIRouter(tags=["quality"])


def figure(description: str, example: Any) -> Any:
    return Field(description=description, examples=[example])


class QualityFigures(BaseModel):
    """What is measured for each topic, and averaged for the model. Null where it is undefined."""

    perplexity: float | None = figure("On held-out passages, weighted by tokens; lower is better.", 2480.5)
    npmi: float | None = figure("Of the top 10 words in windows of 10, from −1 to 1; higher is better.", 0.14)
    coherence: float | None = figure("Newman's mean PMI of the top 10 words.", 0.21)
    intra_text_coherence: float | None = figure("Mean PMI wherever two of the top 30 words meet.", 1.4)
    phi_sparsity: float = figure("The share of zeros in Φ.", 0.63)
    word_ratio: float = figure("The share of words with φ_wt > 1/W.", 0.11)
    kernel_size: float = figure("How many words have p(t|w) > 0.25.", 1289)
    kernel_purity: float = figure("Their Σ φ_wt; higher is better.", 0.47)
    kernel_contrast: float | None = figure("Their mean p(t|w); higher is better.", 0.6)
    kernel_log_lift: float | None = figure("Their mean ln(φ_wt / p(w)).", 2.49)
    jaccard_distance: float | None = figure("To the nearest topic, by top 10 words: topic variance.", 0.89)
    hellinger_distance: float | None = figure("To the nearest topic, from 0 to 1.", 0.68)
    s_t: float | None = figure("Semantic heterogeneity; compare a topic's with its threshold.", 3.39)


class TopicQuality(QualityFigures):
    """How good one topic is."""

    index: int = Field(examples=[6])
    share: float = figure("Its share of the tokens.", 0.066)
    documents: int | None = Field(None, description="Those that mention it.", examples=[412])
    findings: list[Finding] = Field(description="What is most wrong with it; empty for a sound topic.")
    nearest_topic: int | None = figure("By Hellinger distance.", 3)
    s_t_threshold: float | None = figure("Text that obeys the model stays below it 19 times in 20.", 3.06)
    core_words: list[str] = figure("Top words of its own, the most typical first.", ["orbit", "launch"])
    common_words: list[str] = figure("Top words that are no topic's own.", ["year", "new"])


class DocumentCounts(BaseModel):
    """How many documents the model cannot explain."""

    total: int = Field(examples=[18846])
    without_known_words: int = figure("Only an encoder gives these a θ.", 2)
    judged: int = figure("Those that have a θ.", 18844)
    fit_no_topic: int = figure("Those of them whose `fit` is under 0.5.", 21)
    worst: list[str] = figure("The ids of up to 100 of those, the worst first.", ["ticket-17"])
    no_topic: int = figure("All that have no topic, as in every other answer.", 23)
    no_topic_reasons: NoTopicReasons


class Quality(QualityFigures):
    """The standard set of measures, taken when training ended."""

    model_id: str = Field(examples=["model_6579a3c1e42b07c1f09d2"])
    verdict: Verdict | None = Field(None, description="Null for a model of 0.1.0.")
    warnings: list[str] = figure("What is wrong with the model as a whole.", [])
    accuracy: Accuracy | None = Field(None, description="Null unless categories were given example texts.")
    why_no_perplexity: str | None = Field(examples=[None])
    in_sample_perplexity: float | None = figure("Only where nothing was held out. It flatters.", None)
    baseline_perplexity: float = figure("That of word frequencies alone, which topics should beat.", 4410.2)
    diversity: float | None = figure("The share of distinct words among all top 10s.", 0.83)
    theta_sparsity: float | None = figure("The share of zeros in Θ.", 0)
    document_ratio: float | None = figure("The share of topics with θ_td > 1/T.", 0.16)
    background_share: float | None = figure("The share of tokens in topics trained as background.", 0)
    background_words: float = figure("The same share of the vocabulary.", 0)
    non_topical_share: float | None = figure("The share of tokens whose word has H(w) < H₀.", 0.22)
    non_topical_words: float = figure("The same share of the vocabulary.", 0.015)
    non_topical_threshold: float = figure("H₀: the entropy of p(t), plus 1.", 3.91)
    flagged_topics: int = figure("How many topics have a finding.", 3)
    documents: DocumentCounts
    topics: list[TopicQuality]


@router.get("/v1/models/{id}/quality")
def get_quality(id: ModelName) -> Quality:
    """Get the standard measures of a model and of each topic, and in plain words which topics to fix."""
    with reading() as session:
        model = ready(find_model(session, id))
        if model.corpus_id is None:
            remedy = f"Measure it on a corpus with POST /v1/models/{model.id}/evaluations."
            raise Problem(404, f"An imported model has no quality report. {remedy}")
        corpus = find(session, CorpusRow, model.corpus_id)
    report = Folder(model.folder).read_json(REPORT)
    check_version("The quality report", report["format"], FORMAT)
    counts = report["documents"]
    reasons = no_topic_reasons(counts)
    counts |= {"no_topic": sum(reasons.values()), "no_topic_reasons": reasons}
    return Quality(model_id=model.id, **name_documents(report, corpus))
