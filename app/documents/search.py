"""Finding stored documents: those like a text or a document, and those most about a topic."""

import re
from dataclasses import dataclass
from typing import Annotated, NamedTuple, Self

import numpy as np
from fastapi import APIRouter, Query, Response
from numpy.typing import NDArray
from pydantic import BaseModel, Field, model_validator

from app.cache.tagged_corpus import TaggedCorpus
from app.documents import records
from app.documents.exact_search import documents_containing, unquoted
from app.documents.filters import Selected, SelectedDocuments
from app.documents.highlights import Listed, WithExcerpts, with_excerpts
from app.http.responses import json_response
from app.http.schemas import ModelId, RequestBody
from app.tagging.inference import MAX_CHARACTERS, check_word_pieces, checked_cost
from app.topics.routes import Index
from engine.analysis.quotes import evidence, fingerprint
from engine.analysis.search import (
    KEYWORD_WEIGHTS,
    MAX_KEYWORDS,
    WEIGHTS,
    Bm25,
    combined,
    cosines,
    is_spelled_out,
)
from engine.encoder.encoder import Encoder
from engine.model.keywords import largest
from engine.tagging.document_fit import judge_documents
from engine.tagging.offsets import joined
from engine.text import Text, Tokens

router = APIRouter(prefix="/v1/models/{model_id}", tags=["search"])

# A word outside the vocabulary costs a reading of the corpus, so only a few are sought, in short queries.
SHORT_QUERY_TOKENS, MAX_RARE_WORDS = 12, 3
# Copies of the best documents are passed over among this many.
MAX_CANDIDATES = 10_000
MAX_MATCHES = 1000
_PHRASE = re.compile(r"\S[^\x00\ud800-\udfff]{0,199}")


class SimilarityRequest(RequestBody):
    """What to look for: one of `text`, `tokens` and `document_id`."""

    text: str | None = Field(None, max_length=MAX_CHARACTERS, examples=["The bank raised its loan rate."])
    tokens: list[str] | None = Field(None, examples=[None])
    document_id: str | None = Field(None, description="A document of the same corpus.", examples=[None])
    limit: int = Field(10, ge=1, le=MAX_MATCHES, description="How many documents at most.")

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if [self.text, self.tokens, self.document_id].count(None) != 2:
            raise ValueError("give one of `text`, `tokens` and `document_id`")
        return self


class Hit(records.Summary):
    score: float = Field(description="From 0 to 1.", examples=[0.93])


class Hits(BaseModel):
    model_id: ModelId
    items: list[Hit] = Field(description="Best first.")


class ScoreParts(BaseModel):
    words: float = Field(description="BM25, as a share of the best in the corpus.", examples=[1])
    topics: float = Field(description="Σ_t √(θ_t θ'_t).", examples=[0.9])
    meaning: float | None = Field(None, description="The cosine of the encoder's vectors, with an encoder.")


class Match(Hit, Listed):
    scores: ScoreParts = Field(description="What `score` is the weighted mean of.")


class Matches(BaseModel):
    model_id: ModelId
    items: list[Match] = Field(description="Best first.")


@dataclass(frozen=True)
class SearchQuery:
    """A query as the model reads it. Its `phrases` are sought as typed, as the vocabulary lacks them."""

    words: NDArray[np.int32]
    phrases: list[str]
    theta: NDArray[np.float32]
    vector: NDArray[np.floating] | None
    weights: dict[str, int]


class Found(NamedTuple):
    """The best documents' positions, every document's scores, and the selection with the query to mark."""

    positions: list[int]
    scores: NDArray[np.floating]
    parts: dict[str, NDArray[np.floating]]
    selection: SelectedDocuments


@router.post("/similar", response_model=Matches)
def find_similar(selection: Selected, like: SimilarityRequest, excerpts: WithExcerpts = False) -> Response:
    """Find the documents closest to a text or a document, by their words, their topics and their meaning."""
    positions, scores, parts, selection = search(selection, like)
    items = [
        item | {"score": scores[position], "scores": {name: part[position] for name, part in parts.items()}}
        for item, position in zip(records.summaries(selection.stored, positions), positions, strict=True)
    ]
    items = with_excerpts(selection, items, positions) if excerpts else items
    return json_response({"model_id": selection.stored.model.row.id, "items": items})


def search(selection: SelectedDocuments, like: SimilarityRequest) -> Found:
    """Rank the selected documents. One is not similar to itself."""
    stored = selection.stored
    if like.document_id is None:
        query = _read_text(stored, like.text or like.tokens or "")
        selection = selection.marking(query.phrases, query.words.tolist())
    else:
        position = records.position_of(stored, like.document_id)
        query = _read_document(stored, position)
        selection = selection.where(np.arange(len(stored.lengths)) != position)
    parts = _score(stored, query)
    scores = combined(parts, query.weights) * selection.allowed
    return Found(_best(scores, like.limit), scores, parts, selection)


@router.get("/topics/{index}/documents", response_model=Hits)
def list_best_documents(
    selection: Selected,
    index: Index,
    limit: Annotated[int, Query(ge=1, le=1000, description="How many at most.")] = 10,
) -> Response:
    """List a topic's best documents, no text twice. The score is its share, lowered for very short ones."""
    stored = selection.stored
    positions, scores = _best_for_topic(selection, stored.model.topic(index), limit)
    summaries = records.summaries(stored, positions)
    items = [item | {"score": score} for item, score in zip(summaries, scores, strict=True)]
    return json_response({"model_id": stored.model.row.id, "items": items})


def best_distinct(stored: TaggedCorpus, scores: NDArray[np.floating], limit: int) -> list[int]:
    """The positions of the best documents that score above 0, without later copies of a text."""
    candidates, step = _best(scores, MAX_CANDIDATES), 2 * limit
    firsts: dict[int, int] = {}
    while candidates and len(firsts) < limit:
        for document in records.texts_at(stored, candidates[:step]):
            firsts.setdefault(fingerprint(joined(records.content(document))), document.position)
        candidates, step = candidates[step:], min(2 * step, 1000)
    return list(firsts.values())[:limit]


def _best_for_topic(selection: SelectedDocuments, topic: int, limit: int) -> tuple[list[int], list[float]]:
    stored = selection.stored
    scores = stored.shares(topic) * evidence(stored.lengths) * selection.with_topic.allowed
    positions = best_distinct(stored, scores, limit)
    return positions, scores[positions].tolist()


def _best(scores: NDArray[np.floating], limit: int) -> list[int]:
    scoring = np.flatnonzero(scores > 0)
    return scoring[largest(scores[scoring], limit)].tolist()


def _read_text(stored: TaggedCorpus, text: Text) -> SearchQuery:
    warm = stored.model.warm
    checked_cost(warm, [text])
    check_word_pieces(warm, [text])
    tokens = warm.model.tokenize([text])
    corpus = tokens.corpus
    theta = warm.tagger.theta(corpus)
    [has_theta] = judge_documents(warm.model, corpus, theta).has_theta
    vector = corpus.vectors.documents[0] if corpus.vectors else None
    weights = KEYWORD_WEIGHTS if len(tokens.words) <= MAX_KEYWORDS else WEIGHTS
    if not len(corpus.words) and not _has_meaning(tokens, warm.model.encoder):
        has_theta, vector = False, None
    return SearchQuery(corpus.words, _phrases(stored, text, tokens), theta[0] * has_theta, vector, weights)


def _has_meaning(tokens: Tokens, encoder: Encoder | None) -> bool:
    """Whether the encoder can read a query of unknown words. Emoji are no tokens, and do mean something."""
    if encoder is None:
        return False
    return not tokens.forms or not all(is_spelled_out(form, encoder) for form in tokens.forms)


def _read_document(stored: TaggedCorpus, position: int) -> SearchQuery:
    [theta] = stored.theta([position])
    vector = None if (vectors := stored.encoder_vectors([position])) is None else vectors[0]
    return SearchQuery(stored.words_at(position), [], theta, vector, WEIGHTS)


def _phrases(stored: TaggedCorpus, text: Text, tokens: Tokens) -> list[str]:
    """The query's words that the vocabulary lacks, such as names and order numbers, but no stop words.

    A query that has no other words, such as "very pleased", is sought whole.
    """
    if len(tokens.words) > SHORT_QUERY_TOKENS:
        return []
    normalizer = stored.model.warm.vocabulary.normalizer
    unknown = dict.fromkeys(form for form, word in zip(tokens.forms, tokens.words, strict=True) if word < 0)
    rare = [form for form in unknown if normalizer.word(form) or (len(form) > 2 and form[0].isdigit())]
    rare = [form for form in rare if form.strip()][:MAX_RARE_WORDS]
    whole = unquoted(joined(text)).strip(".!?")
    return rare if rare or len(tokens.corpus.words) or not _PHRASE.fullmatch(whole) else [whole]


def _score(stored: TaggedCorpus, query: SearchQuery) -> dict[str, NDArray[np.floating]]:
    """The fields of `ScoreParts`, for every document."""
    root = np.sqrt(query.theta)
    topics = np.concatenate([np.sqrt(theta) @ root for theta in stored.thetas()]).clip(0, 1)
    words = _word_scores(stored, query)
    parts = {"words": words / (words.max(initial=0) or 1), "topics": topics}
    if (centres := stored.model.warm.model.em.centres) and query.vector is not None:
        parts["meaning"] = cosines(centres, stored.all_vectors(), query.vector)
    return parts


def _word_scores(stored: TaggedCorpus, query: SearchQuery) -> NDArray[np.float32]:
    """Each document's BM25 score. A phrase counts once, however often it stands there."""
    bm25, words = Bm25.of(stored.lengths), np.unique(query.words)
    holders = stored.document_frequencies()[words]
    scores = np.concatenate([bm25.scores(run, words, holders) for run in stored.known_words()])
    for phrase in query.phrases:
        found = documents_containing(stored.corpus, phrase)
        scores[found] += bm25.terms(1, stored.lengths[found], np.count_nonzero(found))
    return scores
