"""How a model reads text and which words it keeps."""

from typing import Annotated, Literal, get_args

from pydantic import Field, StringConstraints, field_validator

from engine.text.languages.stop_lists import known_languages
from engine.user_input import Options

Noise = Literal[
    "numbers", "urls", "emails", "handles", "markup", "mail_headers", "boilerplate", "non_answers"
]
Words = Annotated[
    list[Annotated[str, StringConstraints(max_length=200, pattern=r"^[^\x00]*$")]], Field(max_length=100_000)
]


class VocabularyOptions(Options):
    """How text becomes words. An option left null is chosen from the corpus."""

    language: str | Annotated[list[str], Field(min_length=1, max_length=10)] = Field(
        "auto",
        description="An ISO 639-1 code such as `en`, a list of codes for mixed text, `auto` to detect it, "
        "or `und` for none. It selects stop words and lemmas.",
    )
    stop_words: Literal["auto", "none"] | Words = Field(
        "auto", description="`auto`: the language's function words and single letters. Or your own list."
    )
    extra_stop_words: Words = Field([], description="Words and phrases to remove on top of `stop_words`.")
    lemmatize: bool | None = Field(
        None, description="Reduce words to their dictionary form. By default, where the language has lemmas."
    )
    min_df: int | None = Field(
        None,
        ge=1,
        le=10**9,
        description="Keep words that occur in at least this many documents. "
        "By default 1 to 5, growing with the corpus.",
    )
    max_df_share: float | None = Field(
        None,
        gt=0,
        le=1,
        description="Keep words that occur in at most this share of the documents. "
        "By default 0.8 where that removes only a few words of a large vocabulary, otherwise 1.",
    )
    max_words: int = Field(100_000, ge=1, le=5_000_000, description="Keep this many most frequent words.")
    skip: list[Noise] = Field(
        list(get_args(Noise)), max_length=10, description="Kinds of text that never become words."
    )
    deduplicate: bool = Field(
        False,
        description="Leave exact copies of a document out of the counts of words too, and not only out of "
        "the search for topics. They are still tagged.",
    )

    @field_validator("language")
    @classmethod
    def _is_known(cls, language: str | list[str]) -> str | list[str]:
        if language in ("auto", "und"):
            return language
        for code in [language] if isinstance(language, str) else language:
            if code not in known_languages():
                raise ValueError(f"use auto, und or one of {', '.join(sorted(known_languages()))}")
        return language

    @property
    def languages(self) -> list[str]:
        """The language codes, the main one first."""
        return [self.language] if isinstance(self.language, str) else self.language

    @property
    def named_stop_words(self) -> list[str]:
        """The user's own list, if any, and the extra words."""
        return [*(self.stop_words if isinstance(self.stop_words, list) else []), *self.extra_stop_words]
