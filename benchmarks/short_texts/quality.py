"""NMI beside the peers, token accuracy, and telling a new subject: a row of each for a corpus."""

from collections import defaultdict
from collections.abc import Callable
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import normalized_mutual_info_score, roc_auc_score

from benchmarks.short_texts.data import Labelled, labelled
from benchmarks.short_texts.ours import Contopic
from engine.tagging.document_fit import NO_TOPIC

SEEDS = range(3)
JOINED_TEXTS = 600
JOINS = {"Two sentences": ". ", "One sentence": ", and "}
Row = dict[str, Any]


def nmi(folder: Path, name: str) -> Row:
    """Of the top topics. For `topic`, texts with none make one cluster, as BERTopic's outliers do."""
    from benchmarks.short_texts.peers import Peers

    data, scores = labelled(folder, name), defaultdict(list)
    peers = Peers(data)
    for seed in SEEDS:
        ours = {
            "contopic": Contopic(data.train, seed=seed, topics=data.topics),
            "Words alone": Contopic(data.train, seed=seed, encoder="none", topics=data.topics),
            "No `topics`": Contopic(data.train, seed=seed),
        }
        scores["Its count"].append(ours["No `topics`"].tagger.topics)
        found = {
            tool: model.tagger.theta(model.model.encode(data.test)).argmax(1) for tool, model in ours.items()
        }
        found["By `topic`"] = ours["contopic"].judge(data.test).topics
        found |= (theirs := dict(peers.topics(seed)))
        for tool, topics in found.items():
            scores[tool].append(normalized_mutual_info_score(data.test_labels, topics))
    means = {tool: np.mean(values) for tool, values in scores.items()}
    best = max(means[tool] for tool in theirs)
    return {"Corpus": name, "Labels": data.topics, **means, "Times the best": means["contopic"] / best}


def predicted(folder: Path, name: str) -> Row:
    """The NMI with predicted vectors and with all encoded, for a corpus that is large enough to differ."""
    data, row = labelled(folder, name), {"Corpus": name}
    for column, encode_all in ("Predicted", False), ("All encoded", True):
        models = (Contopic(data.train, seed=seed, encode_all=encode_all, sentiment=False) for seed in SEEDS)
        found = (model.tagger.theta(model.model.encode(data.test)).argmax(1) for model in models)
        row[column] = np.mean([normalized_mutual_info_score(data.test_labels, topics) for topics in found])
    return row


def tokens(folder: Path, name: str) -> Row:
    data = labelled(folder, name)
    models = [Contopic(data.train, seed=seed, topics=data.topics) for seed in SEEDS]
    return {"Corpus": name} | token_accuracies(data, [model.token_topics for model in models])


def token_accuracies(data: Labelled, taggers: list[Callable[[list[str]], np.ndarray]]) -> Row:
    """A token is right if its topic's commonest label in training is that of its own half of the text."""
    accuracies = defaultdict(list)
    for token_topics in taggers:
        texts, _, topics = token_topics(data.train)
        votes = np.zeros((data.topics, data.topics))
        np.add.at(votes, (topics, data.train_labels[texts]), 1)
        for kind, join in JOINS.items():
            firsts = [text.rstrip(" .?!") + join for text in data.test[:JOINED_TEXTS]]
            texts, starts, topics = token_topics([*map(str.__add__, firsts, data.test[JOINED_TEXTS:])])
            in_second = starts >= np.array([*map(len, firsts)])[texts]
            accuracies[kind].append(
                np.mean(votes.argmax(1)[topics] == data.test_labels[texts + JOINED_TEXTS * in_second])
            )
    return {kind: np.mean(values) for kind, values in accuracies.items()}


def fit(folder: Path, name: str) -> Row:
    """Models with no `topics`. For the AUROC, a random fifth of the labels is left out of training."""
    data, foreign, figures = labelled(folder, name), labelled(folder, "headlines").test, defaultdict(list)
    for seed in SEEDS:
        left_out = np.random.default_rng(seed).permutation(data.topics)[: max(data.topics // 5, 1)]
        partial = Contopic(list(compress(data.train, ~np.isin(data.train_labels, left_out))), seed=seed)
        figures["AUROC"].append(
            roc_auc_score(~np.isin(data.test_labels, left_out), partial.judge(data.test).fit)
        )
        whole = Contopic(data.train, seed=seed)
        for column, texts in ("Own texts with no topic", data.test), ("`headlines` with no topic", foreign):
            figures[column].append(np.mean(whole.judge(texts).topics == NO_TOPIC))
    return {"Corpus": name} | {column: np.mean(values) for column, values in figures.items()}
