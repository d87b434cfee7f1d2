"""New themes that a model has found in a later corpus."""

from typing import TYPE_CHECKING

from .connection import Json
from .errors import ContopicError
from .tables import Table, picked

if TYPE_CHECKING:
    from .client import Client
    from .model import Model


class Discovery:
    """Groups of documents that a model's topics do not cover. `info` is the service's whole answer."""

    def __init__(self, client: "Client", info: Json) -> None:
        self._client, self.info = client, info
        self.id: str = info["id"]

    def __repr__(self) -> str:
        return f"<Discovery {self.id}: {self.summary}>"

    @property
    def summary(self) -> str:
        """How much it has found."""
        if self.info["status"] != "succeeded":
            return str(self.info["status"])
        themes, unfit = len(self.info["themes"]), self.info["unfit_documents"]
        found = f"{themes or 'No'} new theme{'s' * (themes != 1)}."
        return f"{found} Documents that fit no topic: {unfit:,} of {self.info['documents']:,}."

    def themes(self) -> Table:
        """A row for each theme, with its label, size, words and example texts."""
        items = (
            theme | {"theme": theme["index"], "examples": [example["text"] for example in theme["examples"]]}
            for theme in self.info["themes"]
        )
        return self._client.table(
            picked(items, ["theme", "label", "documents", "share", "words", "examples"])
        )

    def unknown_words(self) -> Table:
        """The frequent words that the model's vocabulary lacks."""
        return self._client.table(picked(self.info["unknown_words"], ["word", "count", "documents"]))

    def adopt(self, *themes: int, label: str | None = None, model: "Model | None" = None) -> "Model":
        """A model with these themes as topics. It descends from `model`, or else from the one that looked."""
        if label and len(themes) > 1:
            raise ContopicError("A label names one theme. Adopt them without, and rename each.")
        named = {"label": label} if label else {}
        edits = [{"op": "add", "discovery_id": self.id, "theme": theme} | named for theme in themes]
        return (model or self._client.model(self.info["model_id"])).edit(*edits)
