"""The text of a Word file as Word shows it. It is read in the extractor's child process.

Elements go by their local names, which strict and transitional OOXML share.
"""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted and moved text, the copy of a text box for older programs, settings, and the readings over kanji.
_NOT_SHOWN = frozenset(["del", "moveFrom", "Fallback", "pPr", "rPr", "rt"])
_OFF = ("0", "false", "off")


def word_text(path: Path) -> Iterator[str]:
    """The headers, the body with its tables and text boxes, and the footers."""
    with zipfile.ZipFile(path) as package:
        names = package.namelist()
        styles = (
            fromstring(package.read("word/styles.xml")) if "word/styles.xml" in names else Element("none")
        )
        hidden = {_attribute(style, "styleId") for style in styles if _is_hidden(style, set())}
        headers, footers = (
            sorted(filter(re.compile(rf"word/{kind}\d*\.xml").fullmatch, names))
            for kind in ("header", "footer")
        )
        parts = [*headers, _main_part(package), *footers]
        text = "".join(piece for part in parts for piece in _shown(fromstring(package.read(part)), hidden))
    yield re.sub(r"\n{3,}", "\n\n", text).strip()


def _main_part(package: zipfile.ZipFile) -> str:
    """Its name is usually word/document.xml, but Word on the web writes document2.xml."""
    links = fromstring(package.read("_rels/.rels") if "_rels/.rels" in package.namelist() else "<none/>")
    targets = (link.get("Target", "") for link in links if link.get("Type", "").endswith("/officeDocument"))
    return next(targets, "word/document.xml").lstrip("/")


def _shown(element: Element, hidden_styles: set[str]) -> Iterator[str]:
    name = element.tag.rpartition("}")[2]
    if name in _NOT_SHOWN or (name == "r" and _is_hidden(element, hidden_styles)):
        return
    yield (element.text or "") if name == "t" else "\n\n" if name == "p" else _CHARACTERS.get(name, "")
    for child in element:
        yield from _shown(child, hidden_styles)
    if name == "txbxContent":
        yield "\n\n"


def _is_hidden(element: Element, hidden_styles: set[str]) -> bool:
    """Whether a run or a style is hidden, by its own setting or else by its style."""
    if (vanish := element.find("{*}rPr/{*}vanish")) is not None:
        return _attribute(vanish, "val") not in _OFF
    style = element.find("{*}rPr/{*}rStyle")
    return style is not None and _attribute(style, "val") in hidden_styles


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")
