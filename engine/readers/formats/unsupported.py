"""Plainly structured files in a format that has no reader. Read by lines, they would be nonsense."""

import re

from engine.errors import InputError
from engine.readers.files import File
from engine.readers.read_options import OptionError

# The name of each format, the suffixes that only it has, and how it starts.
_TEXTUAL = {
    "an HTML page": ("html htm xhtml mht mhtml", r"(?i:(?:<\?xml[^>]*+>\s*+)?<(?:!doctype html|html)\b)"),
    "XML": ("xml rss atom ttml tei rdf", r"<\?xml\b|<\w++[^<>]*\sxmlns[:=]"),
    "a calendar (iCalendar)": ("ics", r"BEGIN:VCALENDAR"),
    "a list of contacts (vCard)": ("vcf", r"BEGIN:VCARD"),
    "YAML": ("yaml yml", r"%YAML |---\s*\n(?:- )?\w++:\s"),
    "a file of settings (TOML or INI)": ("toml ini", r"\[\[?[\w.]++\]\]?\s*\n\w++ ?= ?"),
    "an SQL dump": (
        "sql",
        r"(?:--[^\n]*+\s*+)*(?:CREATE TABLE [^\n]*\(\s*\n|INSERT INTO \S+ [^\n]*VALUES|PRAGMA \w+=)",
    ),
    "LaTeX": ("tex", r"(?:%[^\n]*+\s*+)*\\documentclass"),
    "RTF": ("", r"\{\\rtf"),
    "an EndNote export": ("enw", r"%0 [^\n]++\n%[A-Z] "),
    "Weka's ARFF": ("arff", r"(?:%[^\n]*+\s*+)*(?i:@relation )"),
    "CoNLL-U": ("conllu", r"# (?:sent_id|newdoc)\b"),
}
_BINARY = {
    "pst": "an Outlook mailbox",
    "ost": "an Outlook mailbox",
    "olm": "an Outlook mailbox",
    "msg": "an Outlook message",
}


def refuse_outlook(file: File) -> None:
    """Names Outlook's own formats, one of which starts as an old workbook does."""
    if file.suffix in _BINARY and not file.encoding:
        raise InputError(
            f"{file} is {_BINARY[file.suffix]}, which can't be read. Export it as mbox, eml or CSV."
        )


def refuse_structured(file: File, head: str) -> None:
    """Names the format of a text that is in one of these."""
    start = head[:4000].lstrip()
    for name, (suffixes, opening) in _TEXTUAL.items():
        if file.suffix in suffixes.split() or re.match(opening, start):
            raise OptionError(
                f"{file} is {name}, which can't be read as documents.",
                "Export it as CSV or JSON. Or set format=text for one document, or lines for one a line.",
                format=["text", "lines"],
            )
