"""What a model is worth, in plain words, and what to do next."""

from collections import Counter
from typing import Any, Literal

from pydantic import BaseModel, Field

# Up to these shares, flagged topics and documents with no topic are what any real corpus gives.
USUAL_FLAGGED, USUAL_UNFIT = 0.2, 0.15
NO_SUBJECT = "incoherent", "language"
NEXT_STEPS = {
    "mixed": "Split the topics that mix two subjects, or train with more topics.",
    "duplicate": "Merge the topics that repeat another, or train with fewer topics.",
    "dead": "Remove the unused topics, or train with fewer topics.",
    "background": "Remove the background topics, or add their words to the stop words.",
    "incoherent": "Remove the topics that have no clear subject, or train with another number of topics.",
    "language": "Train with the multilingual encoder, so that texts in other languages join their subjects.",
}


class Verdict(BaseModel):
    """The report in two sentences."""

    level: Literal["good", "fair", "poor"]
    summary: str = Field(examples=["18 of 20 topics are clear, and every document has one."])
    next_step: str = Field(examples=["Read the topics, and name those that matter to you."])


def verdict_of(
    findings: list[list[dict[str, Any]]], sizes: list[int], documents: dict[str, Any], has_structure: bool
) -> Verdict:
    """`findings` and `sizes` are those of each topic in use, and `documents` the report's counts."""
    if not has_structure:
        return Verdict(
            level="poor",
            summary="The topics predict unseen text no better than word frequencies, so do not trust them.",
            next_step="Use more text or fewer topics, or check that the right column was read.",
        )
    kinds = Counter(each[0]["kind"] for each in findings if each)
    clear, unfit = len(findings) - kinds.total(), documents["fit_no_topic"] / max(documents["judged"], 1)
    summary = f"{clear} of {len(findings)} topics are clear, and {_with_topic(documents)}."
    if kinds.total() > USUAL_FLAGGED * len(findings):
        level: Literal["fair", "poor"] = "fair" if clear >= kinds.total() else "poor"
        return Verdict(level=level, summary=summary, next_step=NEXT_STEPS[kinds.most_common(1)[0][0]])
    # A document is no better off in a topic that has no subject than in none.
    misplaced = Counter[str]()
    for own, size in zip(findings, sizes, strict=True):
        misplaced.update({own[0]["kind"]: size} if own and own[0]["kind"] in NO_SUBJECT else {})
    if misplaced.total() > USUAL_UNFIT * sum(sizes):
        return Verdict(level="fair", summary=summary, next_step=NEXT_STEPS[misplaced.most_common(1)[0][0]])
    if unfit > USUAL_UNFIT:
        next_step = "Read the documents that fit no topic, and add a topic for any subject among them."
        return Verdict(level="fair", summary=summary, next_step=next_step)
    first = "Look at the flagged topics" if kinds else "Read the topics"
    return Verdict(level="good", summary=summary, next_step=f"{first}, then name those that matter to you.")


def no_topic_reasons(documents: dict[str, Any]) -> dict[str, int]:
    """From a report's counts of documents. Those of 0.2.0 have no non-answers."""
    no_answer = documents.get("no_answer", 0)
    return {
        "no_answer": no_answer,
        "no_words": documents["total"] - documents["judged"] - no_answer,
        "unlike_every_topic": documents["fit_no_topic"],
    }


def _with_topic(documents: dict[str, Any]) -> str:
    """The same count of documents with no topic as every other answer gives."""
    counts = no_topic_reasons(documents).values()
    if not sum(counts):
        return "every document has one"
    reasons = zip(("with no answer", "with no words to go by", "unlike every topic"), counts, strict=True)
    listed = ", ".join(f"{count:,} {reason}" for reason, count in reasons if count)
    return f"{sum(counts):,} of {documents['total']:,} documents have none ({listed})"
