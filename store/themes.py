"""The themes that discoveries have stored, as an edit adopts them."""

from typing import NamedTuple

from store.database import reading
from store.documents import remaining, texts_at
from store.files import THEMES
from store.folders import Folder
from store.problems import Problem
from store.products import find, ready
from store.tables.corpora import CorpusRow
from store.tables.models import DiscoveryRow

# A theme is adopted by this many of its most typical documents, at most.
THEME_DOCUMENTS = 2000


class StoredTheme(NamedTuple):
    """`new_words` are the spellings, by their keys, of its words that the model lacks."""

    discovery: DiscoveryRow
    label: str
    texts: list[str | list[str]]
    new_words: dict[str, str]


def stored_theme(discovery_id: str, index: int) -> StoredTheme:
    with reading() as session:
        discovery = ready(find(session, DiscoveryRow, discovery_id))
        corpus = find(session, CorpusRow, discovery.corpus_id)
    themes = Folder(discovery.folder).read_json(THEMES)["themes"]
    if index >= len(themes):
        raise Problem(422, f"{discovery.id} has {len(themes)} themes, numbered from 0, and no theme {index}.")
    texts = texts_at(corpus, remaining(corpus, themes[index]["positions"])[:THEME_DOCUMENTS])
    if not texts:
        raise Problem(422, f"The documents of theme {index} have all been removed. Discover again.")
    return StoredTheme(discovery, themes[index]["label"], texts, themes[index]["new_words"])
