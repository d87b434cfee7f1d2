"""What the fork server of `forking.py` loads once, for all the processes that are forked from it."""

import gc
import importlib
import pkgutil

from sqlalchemy.orm import configure_mappers

from engine.text.languages.identification import likeliest_languages
from engine.text.languages.lemmas import lemmatizer
from store.settings import settings
from worker.runner import KINDS

gc.disable()
for module in "app.main", "cli.main", "cli.processes", "store.postgres", "dateparser.date":
    importlib.import_module(module)
for function in KINDS.values():
    pkgutil.resolve_name(function)
configure_mappers()
lemmatizer(["en"], nouns_first=False)
likeliest_languages(["cat"], among=["en"])
settings.cache_clear()
gc.freeze()
gc.set_threshold(20_000)
gc.enable()
