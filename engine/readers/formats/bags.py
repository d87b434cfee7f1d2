"""Bags of words: BigARTM's Vowpal Wabbit and UCI."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, islice

from engine.errors import InputError
from engine.readers.read_report import Place, ReadReport, Record, Records, TextFile
from engine.readers.upload_limits import DOCUMENT_BYTES

_COUNTED = re.compile(r"(.+):([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|-?(?:nan|inf))")
_DEFAULT_MODALITY = {"": "tokens", "@default_class": "tokens", "text": "tokens"}
_MODALITY = re.compile(r"(?:^|\s)\|[@\w]\S*\s")
# Prose has the odd `port:80`; a bag of words has a count on at least this share of its words.
COUNTED_SHARE = 0.15


def looks_like_vw(lines: list[str]) -> bool:
    """Whether half the lines name a modality, or many words have a count."""
    fields = [field for line in lines for field in line.split()[1:]]
    counted = sum(not field[0].isdigit() and bool(_COUNTED.fullmatch(field)) for field in fields)
    marked = sum(bool(_MODALITY.search(line)) for line in lines)
    return counted > COUNTED_SHARE * len(fields) or 2 * marked >= max(len(lines), 1)


def read_vw(text: TextFile, report: ReadReport) -> Records:
    """Lines such as `doc1 cat:2 dog |author ann`. Each modality is a column, the default one `tokens`."""

    def records() -> Iterator[Record]:
        for number, line in enumerate(text.lines(), 1):
            place = Place(text.file, "line", number)
            yield place, _vw_record(line.split(), place, report) if line.strip() else None

    return records


def _vw_record(fields: list[str], place: Place, report: ReadReport) -> dict:
    name = None if fields[0].startswith("|") else fields.pop(0)
    modalities: dict[str, list[str]] = defaultdict(list)
    tokens, size = modalities["tokens"], 0
    for field in fields:
        if field.startswith("|"):
            tokens = modalities[_DEFAULT_MODALITY.get(field[1:], field[1:])]
            continue
        word, count = field, 1
        if counted := _COUNTED.fullmatch(field):
            report.read_as.word_order = False
            word, count = counted[1], _count(counted[2], place, report)
        size += count * (len(word) + 1)
        report.limits.check("document_characters", size, place)
        tokens += [word] * count
    # Beside the text, a lone word is a value such as an author or a year.
    texts = ("tokens", report.read_as.text_column)
    record = {
        key: words if key in texts or words[1:] else words[0] for key, words in modalities.items() if words
    }
    return (record or {"tokens": []}) | {"id": name}


def _count(written: str, place: Place, report: ReadReport) -> int:
    count = float(written)
    if not 0 <= count < math.inf:
        raise InputError(f"The count in {place} is {written}. Counts must be finite and not negative.")
    if not count.is_integer():
        report.warn(f"Fractional counts in {place.file} were rounded up.")
    return math.ceil(count)


def read_uci(docword: TextFile, vocab: TextFile, report: ReadReport) -> Records:
    """`docword` has three counts, then lines of document, word and count; `vocab` has a word a line."""
    report.read_as.word_order = False
    words = [(line.split() or [""])[0] for line in islice(vocab.lines(), report.limits.documents)]

    def records() -> Iterator[Record]:
        lines = ((number, line.split()) for number, line in enumerate(docword.lines(), 1) if line.strip())
        documents, vocabulary, entries = _uci_header(docword, list(islice(lines, 3)))
        report.limits.check("documents", documents, docword.file)
        report.limits.check("unpacked_bytes", documents * DOCUMENT_BYTES, docword.file)
        if len(words) < vocabulary:
            raise InputError(
                f"{docword.file} has {vocabulary} words, {vocab.file} only {len(words)}. Use its own."
            )
        last = 0
        triples = (
            _uci_entry(Place(docword.file, "line", number), fields, documents, words)
            for number, fields in lines
        )
        for document, group in groupby(triples, lambda triple: triple[1]):
            tokens: list[str] = []
            size = 0
            for place, _, word, count in group:
                if document <= last:
                    raise InputError(f"Document {document} comes out of order in {place}. Sort the lines.")
                size += count * (len(word) + 1)
                report.limits.check("document_characters", size, place)
                tokens += [word] * count
                entries -= 1
            yield from _empty(docword, last + 1, document)
            yield place, {"id": document, "tokens": tokens}
            last = document
        if entries > 0:
            raise InputError(
                f"{docword.file} has {entries:,} lines fewer than its header says. Upload all of it."
            )
        yield from _empty(docword, last + 1, documents + 1)

    return records


def _uci_header(docword: TextFile, lines: list[tuple[int, list[str]]]) -> list[int]:
    counts = [field for _, fields in lines for field in fields]
    if len(counts) != 3 or not all(count.isdecimal() and len(count) < 19 for count in counts):
        raise InputError(
            f"{docword.file} must start with three lines: its numbers of documents, words and entries."
        )
    return [*map(int, counts)]


def _uci_entry(
    place: Place, fields: list[str], documents: int, words: list[str]
) -> tuple[Place, int, str, int]:
    try:
        document, word, count = map(int, fields)
        if 1 <= document <= documents and 1 <= word <= len(words) and count >= 0:
            return place, document, words[word - 1], count
    except ValueError:
        pass
    raise InputError(
        f"Mend {place}: it must hold a document from 1 to {documents}, a word from 1 to {len(words)} "
        "and a count that is not negative."
    )


def _empty(docword: TextFile, first: int, end: int) -> Iterator[Record]:
    return ((Place(docword.file, "document", id), {"id": id, "tokens": []}) for id in range(first, end))
