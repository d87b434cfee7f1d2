"""The tokens and the split that every tool gets."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks.corpora import load
from engine.corpus.arrays import Corpus

LETTERS = re.compile(r"[^\W\d_]{3,}")
QUOTE = re.compile(r"writes in|writes:|wrote:|says:|said:|^In article|^Quoted from|^\||^>")
RUSSIAN_STOP_WORDS = """без более больше будет будто будут был была были было быть вам вас ведь весь вот
впрочем все всегда всего всех всё всю где даже два для его если есть еще ещё зачем здесь или иногда как какая
какой когда конечно которая которого которое которой котором которые который которых кто куда лишь между меня
мне много может можно мой моя над надо нас него нее неё ней нельзя нет нибудь никогда ним них ничего один
однако она они оно опять перед под пока поскольку после потом потому почти при про раз разве сам свое своей
своего свои своих свой свою себе себя сейчас совсем так также такие таких такой там тебя тем теперь тогда того
тоже только том тот три тут уже хоть хотя чего чем через что чтоб чтобы чуть эта эти этим этих это этого этой
этом этот эту ему очень"""


@dataclass(frozen=True)
class Split:
    """A labelled corpus, cut into training and test documents, as ids of `words`."""

    words: list[str]
    train: Corpus
    test: Corpus
    train_labels: np.ndarray
    test_labels: np.ndarray


@cache
def stop_words() -> frozenset[str]:
    """Imported late, so that scikit-learn does not count in the memory of our own runs."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return ENGLISH_STOP_WORDS | set(RUSSIAN_STOP_WORDS.split())


def tokenize(text: str) -> list[str]:
    """Lower-case runs of three or more letters, without stop words."""
    dropped = stop_words()
    return [word for word in LETTERS.findall(text.lower()) if word not in dropped]


def encode(documents: list[list[str]], min_df: int, counted: list[list[str]]) -> tuple[list[str], Corpus]:
    """The words in `min_df` of the `counted` documents, commonest first, and `documents` as their ids."""
    frequencies = Counter(word for document in counted for word in dict.fromkeys(document))
    words = [word for word, frequency in frequencies.most_common() if frequency >= min_df]
    index = {word: number for number, word in enumerate(words)}
    return words, Corpus.of([[index[word] for word in document if word in index] for document in documents])


def whole(path: Path, min_df: int = 1) -> tuple[list[str], Corpus]:
    """Every document of the corpus, headers and quotes included, for timing."""
    documents = [tokenize(row["text"]) for row in load(path)]
    return encode(documents, min_df, documents)


def split(path: Path) -> Split:
    """20 Newsgroups keeps its own split and loses what is not the author's; the rest split 70/30."""
    rows = load(path)
    if "split" in rows[0]:
        texts = [post_body(row["text"]) for row in rows]
        training = np.array([row["split"] == "train" for row in rows])
    else:
        rows = list({row["text"]: row for row in rows}.values())
        texts = [row["text"] for row in rows]
        training = np.random.default_rng(0).permutation(len(rows)) < 0.7 * len(rows)
    documents = [tokenize(text) for text in texts]
    words, corpus = encode(documents, 5, [documents[d] for d in np.flatnonzero(training)])
    labels = np.unique([row["label"] for row in rows], return_inverse=True)[1]
    train, test = (np.flatnonzero(part & (corpus.lengths > 1)) for part in (training, ~training))
    return Split(words, corpus.select(train), corpus.select(test), labels[train], labels[test])


def post_body(post: str) -> str:
    """A newsgroup post without its header, its signature and the lines that it quotes."""
    lines = post.partition("\n\n")[2].strip().split("\n")
    rules = [number for number, line in enumerate(lines) if number and not line.strip().strip("-")]
    return "\n".join(line for line in lines[: max(rules, default=None)] if not QUOTE.search(line))


def bag_of_words(corpus: Corpus, words: int) -> sparse.csr_matrix:
    """The documents × words counts."""
    ones = np.ones(len(corpus.words))
    counts = sparse.csr_matrix((ones, corpus.words, corpus.offsets), (len(corpus), words), copy=True)
    counts.sum_duplicates()
    return counts


def documents_of(corpus: Corpus) -> list[np.ndarray]:
    """Each document's word ids."""
    return [corpus.words[start:end] for start, end in pairwise(corpus.offsets)]
