"""Topic quality with default options, beside the peers, and how it grows with training time."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import gmean
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.tables import show
from benchmarks.training import ours
from benchmarks.training.peers import PEERS, Fitted, bigartm, nmf, tomotopy_lda
from benchmarks.training.protocol import Split, split
from benchmarks.training.scores import score
from tests.harness.service import ROOT

CASES = [("20ng", 20), ("20ng", 100), ("bbc", 10), ("short", 20), ("ru", 10)]
SEEDS = range(3)
TOOLS = {"contopic": ours.contopic, **PEERS}
STEPS = {
    "contopic": (lambda *given, steps: ours.contopic(*given, passes=steps), (1, 2, 4, 8, 16, 32)),
    "BigARTM": (bigartm, (2, 5, 10, 30, 60)),
    "tomotopy": (tomotopy_lda, (10, 30, 100, 300, 1000)),
    "NMF": (nmf, (2, 10, 50, 200)),
}


def compare(folder: Path) -> None:
    margins = []
    for name, topics in CASES:
        data = split(folder / f"{name}.jsonl.gz")
        given = data.train, len(data.words), topics
        runs = [{"Tool": tool} | score(TOOLS[tool](*given, seed), data) for tool in TOOLS for seed in SEEDS]
        means = pd.DataFrame(runs).groupby("Tool", sort=False).mean()
        show(f"`{name}`, {topics} topics", means.reset_index().to_dict("records"))
        margins.append({"Corpus": f"`{name}`, {topics}"} | against_the_best(means))
    ratios = pd.DataFrame(margins).set_index("Corpus").filter(regex="^(?!NPMI)")
    show("Ours against the best peer", [*margins, {"Corpus": "Geometric mean", **ratios.apply(gmean)}])


def alone(folder: Path) -> None:
    """Our rows of `compare`, which is enough after a change to the engine."""
    rows = []
    for name, topics in CASES:
        data = split(folder / f"{name}.jsonl.gz")
        runs = [score(ours.contopic(data.train, len(data.words), topics, seed), data) for seed in SEEDS]
        rows.append({"Corpus, topics": f"`{name}`, {topics}"} | pd.DataFrame(runs).mean().to_dict())
    show("contopic alone", rows)


def against_the_best(means: pd.DataFrame) -> dict[str, float]:
    """Ratios, where over 1 is ours ahead; for NPMI, differences."""
    own, peers = means.loc["contopic"], means.drop("contopic")
    return {
        **{name: own[name] / peers[name].max() for name in ("NMI", "Accuracy", "Token accuracy")},
        "To sliding": own["Token accuracy"] / peers["Sliding"].max(),
        "Perplexity": peers["Perplexity"].min() / own["Perplexity"],
        "NPMI by p(w|t)": own["NPMI by p(w|t)"] - peers["NPMI by p(w|t)"].drop("NMF").max(),
        "NPMI as shown": own["NPMI as shown"] - peers["NPMI as shown"].max(),
        "NPMI on test": own["NPMI on test"] - peers["NPMI on test"].max(),
    }


def plot(folder: Path) -> None:
    """Each tool, stopped after more and more of its passes, sweeps or iterations."""
    data, figure = split(folder / "20ng.jsonl.gz"), Figure((7, 3.6), layout="constrained")
    given, axes = (data.train, len(data.words), 20, 0), figure.add_subplot()
    ours.contopic(*given)
    for (name, (tool, counts)), marker in zip(STEPS.items(), "os^D", strict=True):
        runs = [tool(*given, steps=steps) for steps in counts]
        axes.plot([run.seconds for run in runs], [nmi(run, data) for run in runs], marker=marker, label=name)
    axes.set(xscale="log", xlabel="Seconds of training", ylabel="NMI", title="20 Newsgroups, 20 topics")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(ROOT / "docs" / "quality-time.png", dpi=110)


def nmi(tool: Fitted, data: Split) -> float:
    return normalized_mutual_info_score(data.test_labels, tool.theta(data.test).argmax(1))
