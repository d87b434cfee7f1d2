"""What the options do on real text: the thesis's experiments, online EM, and each regularizer."""

from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.corpora import load
from benchmarks.tables import show
from benchmarks.training import ours
from benchmarks.training.protocol import Split, split
from benchmarks.training.scores import score
from engine.model.topic_model import TopicModel
from engine.quality.lexicon import Lexicon, diversity
from engine.training.options import TrainingOptions
from engine.training.regularizers.options import BUILT_IN
from engine.training.run import prepare

MEASURES = "NMI", "Perplexity", "Token accuracy", "NPMI by p(w|t)"
SELF_OUT = {"include_self": False}
THESIS = {
    "As published: self in, γ = 0.6, C = 10": {},
    **{f"γ = {gamma}": {"context": {"gamma": gamma}} for gamma in (0.1, 0.3, 0.9)},
    "Self out": {"context": SELF_OUT},
    **{f"Self out, γ = {gamma}": {"context": SELF_OUT | {"gamma": gamma}} for gamma in (0.1, 0.3, 0.9)},
    **{
        f"Self out, γ = 0.1, C = {window}": {"context": SELF_OUT | {"gamma": 0.1, "window": window}}
        for window in (2, 5, 32)
    },
    **{
        f"Self out, batches of {size:,}, step {step}": {
            "context": SELF_OUT,
            "batches": {"size": size, "step": step},
        }
        for size, step in ((10_000, 0.01), (100_000, 0.1))
    },
}


def of_the_thesis(folder: Path) -> None:
    data, rows = split(folder / "20ng.jsonl.gz"), []
    for name, request in THESIS.items():
        *_, state = ours.prepared(data.train, topics=20, preset="thesis", passes=50, **request).passes()
        scores = scored(data, 20, preset="thesis", passes=50, **request)
        rows.append({"Setting": name, "In-sample perplexity": state.in_sample_perplexity} | scores)
    show("The `thesis` preset on `20ng`: 20 topics, 50 passes", rows)


def with_batches(folder: Path) -> None:
    """With the derived step; each model trains until it has converged."""
    rows = []
    for name, topics in ("20ng", 20), ("20ng", 100), ("bbc", 10), ("ru", 10):
        data = split(folder / f"{name}.jsonl.gz")
        full = scored(data, topics)["Perplexity"]
        batched = {size: scored(data, topics, batches={"size": size}) for size in (10_000, 100_000)}
        gaps = {f"Batches of {size:,}": f"{it['Perplexity'] / full - 1:+.1%}" for size, it in batched.items()}
        rows.append({"Corpus": f"`{name}`, {topics}", "Full batch": full} | gaps)
    show("Perplexity on the test documents", rows)


def scored(data: Split, topics: int, **request: Any) -> dict[str, float]:
    scores = score(ours.contopic(data.train, len(data.words), topics, 0, **request), data)
    return {name: scores[name] for name in MEASURES}


def with_regularizers(folder: Path) -> None:
    """Each alone, mostly at its default weight, on the raw text of BBC News with 20 topics."""
    texts, rows = [row["text"] for row in load(folder / "bbc.jsonl.gz")], []
    plain, _ = trained(texts, [], {})
    earlier = {"model_id": "plain", "source_topics": [0]}
    needs = {"seed_words": {"words": [["oil", "gas", "energy"]]}, "keep": earlier, "avoid": earlier}
    needs |= {"semantic_homogeneity": {"weight": 100}, "balancing": {"weight": 1}}
    for name in None, *BUILT_IN:
        asked = [{"name": name, **needs.get(name, {})}] if name else []
        model, perplexity = trained(texts, asked, {"plain": plain}, seed=int(name == "keep"))
        phi, shares = model.em.phi, model.em.topic_counts / model.em.topic_counts.sum()
        top = Lexicon(phi, model.em.topic_counts).top_words(10)
        likeness = np.sqrt(plain.em.phi[:, 0]) @ np.sqrt(phi)
        rows.append(
            {"Regularizer": name, "Perplexity": perplexity, "Zeros in Φ": (phi == 0).mean()}
            | {"Distinct top words": diversity(top), "Living topics": (shares > 0).sum()}
            | {"Least share": float(shares[shares > 0].min()), "Largest": float(shares.max())}
            | {"Likeness to plain topic 0": float(likeness.max())}
            | {f"Topic {t}": " ".join(model.vocabulary.words[word] for word in top[t][:5]) for t in (0, 19)}
        )
    show("Regularizers", rows)


def trained(texts: list[str], regularizers: list, earlier: dict, seed: int = 0) -> tuple[TopicModel, float]:
    training = prepare(texts, TrainingOptions(topics=20, seed=seed, regularizers=regularizers), earlier)
    *_, state = training.passes()
    return training.model(state), state.perplexity
