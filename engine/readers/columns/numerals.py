"""Numbers and ratings as people write them.

A cell is cut into its figures and what stands round them. What the figures are worth is up to the column,
since `2,500` is two and a half in one file and two and a half thousand in another.
"""

import math
import re
from typing import NamedTuple

from engine.readers.columns import column_names
from engine.readers.columns.column_types import DecimalMark

LONGEST_NUMERAL = 80
STAR = "star"

# Full-width and Arabic figures and marks.
_OTHER_SCRIPTS = str.maketrans(
    "０１２３４５６７８９٠١٢٣٤٥٦٧٨٩．，－＋％／＄￥٫٬", "0123456789" * 2 + ".,-+%/$¥.,"
)
_SEPARATORS = "'’ \u00a0\u202f"
# Without a fraction or a sign, as in `12E3`, an exponent is likelier to be part of a code.
_FIGURES = (
    rf"(?P<figures>\d+[.,]\d+[eE][-+]?\d+|\d+[eE][-+]\d+|\d+(?:[.,{_SEPARATORS}]\d+)*|[.,]\d+)(?:,[-–])?"
)
_CURRENCY = (
    r"[A-Z]{0,2}[$€£¥₹₽₩₺₪₫₴₦₱฿]|USD|EUR|GBP|CHF|JPY|CNY|INR|RUB|BRL|MXN|CAD|AUD|SEK|NOK|DKK|PLN|CZK|TRY|"
    r"ZAR|kr\.?|Rs\.?"
)
_UNIT = rf"{_CURRENCY}|%|°[CF]?|[円元원]|k?g|[kcm]m|m?s|min|h|(?<=\s)[^\W\d_]{{1,12}}\.?"
# The power of ten that a word stands for. `m` may be a metre or a minute, and `B` a flat or a byte.
_POWERS = {
    word: power
    for power, words in {
        3: "k K thousand Tsd тыс",
        4: "万",
        6: "M mn million millions Million Mio млн",
        9: "bn billion Mrd млрд",
    }.items()
    for word in words.split()
}
_AMOUNT = re.compile(
    rf"(?P<sign>[-+−–])?(?:(?P<before>{_CURRENCY})\s*(?P<late_sign>[-−])?)?{_FIGURES}"
    rf"(?:\s?(?P<power>{'|'.join(_POWERS)})\.?(?=\W|[円元]|$))?\s?(?P<after>(?(before)(?:{_CURRENCY})|(?:{_UNIT})))?"
    r"(?P<last_sign>(?<=[.,]\d\d)-)?"
)
# Accountants write a loss as `(5.00)`, `$ (5.00)` or `5.00-`, and nothing as `$ -`.
_LOSS = re.compile(rf"((?:{_CURRENCY})?)\s*\((.+)\)")
_NOTHING = re.compile(rf"({_CURRENCY})\s*-|-\s*({_CURRENCY})")
_UNIT_NAMES = {
    other: name
    for name, *others in map(
        str.split,
        (
            "$ us$ usd dollar",
            "€ eur euro",
            "£ gbp",
            "₹ inr rs rupee",
            "₽ rub руб рубль рубля рублей",
            "% percent prozent",
            "s sec second sekunde sekunden",
            "min minute minuten minuto мин минута минуты минут",
            "h hr hour std stunde stunden heure hora час часа часов",
            "day tag tage jour día dia день дня дней",
            "night nacht nächte nuit noche",
            "month monat monate moi месяц месяца месяцев",
            "year yr jahr jahre an año ano год года лет",
        ),
    )
    for other in (name, *others)
}
_STARS = (
    r"(?:stars?|bubbles?|sternen?|sterne?|sterren|étoiles?|estrell?as?|stell[ae]|зв[её]зд\w*|[*★⭐星]\ufe0f?)"
)
_RATING = re.compile(
    rf"(?i)(?:rated |rating:? |note ?: ?)?(?P<figures>\d{{1,3}}(?:[.,]\d\d?)?)(?P<stars>[ -]?{_STARS})?"
    rf"(?:(?: ?/ ?| (?:out of|of|von|sur|de|su|van|av|из) )(?P<top>\d{{1,3}})(?:[.,]0)?(?: {_STARS})?)?\.?"
)
_JAPANESE_RATING = re.compile(
    r"(?:星(?=\d+つ中))?(?P<top>\d\d?)(?P<stars>つ星のうち|つ中) ?(?P<figures>\d(?:\.\d)?)"
)
_SYMBOLS = re.compile(r"(?P<full>(?:[★⭐]\ufe0f? ?)*)(?P<half>½?)[☆✩ ]*")
_LABELLED = (
    re.compile(r"(?P<sign>-?)(?P<figures>\d\d?) ?[-–=:.)(] ?(?P<label>[^\W\d_]\D+?)\)?"),
    re.compile(r"(?P<label>[^\W\d_]\D+?) ?\((?P<sign>-?)(?P<figures>\d\d?)\)"),
)
_NUMBER_AND_WORDS = re.compile(r"(?P<figures>\d\d?) (?P<label>[^\W\d_]\D+)")


def _convention(decimal: str, thousands: str) -> re.Pattern[str]:
    """Thousands come in threes, or in twos before the last three as in India."""
    threes = rf"[1-9]\d{{0,2}}(?:[{thousands}{_SEPARATORS}]\d{{3}})+"
    twos = rf"[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"
    return re.compile(rf"(?:\d*|{threes}|{twos})(?:[{decimal}]\d+)?(?:[eE][-+]?\d+)?")


_CONVENTIONS = {"point": _convention(".", ","), "comma": _convention(",", ".")}
_PLAIN = {
    "point": str.maketrans("", "", f",{_SEPARATORS}"),
    "comma": str.maketrans(",", ".", f".{_SEPARATORS}"),
}


class Numeral(NamedTuple):
    """A cell that holds one number. The `unit` of `4 out of 5` is `/5`, and `4 - Good` has a `label`."""

    figures: str
    sign: str = ""
    unit: str = ""
    label: str = ""

    @property
    def out_of(self) -> int | None:
        """The number that stands for the whole: 5 for `4/5`, and 100 for `80%`."""
        return 100 if self.unit == "%" else int(self.unit[1:]) if self.unit.startswith("/") else None

    def value(self, decimal: DecimalMark) -> float | None:
        """The number, or None if the figures break the convention that has this decimal mark."""
        if not _CONVENTIONS[decimal].fullmatch(self.figures):
            return None
        number = float(self.sign + self.figures.translate(_PLAIN[decimal]))
        return number if math.isfinite(number) else None


def parse_numeral(text: str) -> Numeral | None:
    """The number that a cell's text holds, if that is all it holds."""
    if not 0 < len(text := text.strip()) <= LONGEST_NUMERAL:
        return None
    if text.replace(".", "", 1).isdecimal() and text[-1] != ".":
        return Numeral(text)
    text = text if text.isascii() else text.translate(_OTHER_SCRIPTS)
    rating = _RATING.fullmatch(text) or _JAPANESE_RATING.fullmatch(text)
    if rating and (rating["top"] or rating["stars"]):
        return Numeral(rating["figures"], unit=f"/{rating['top']}" if rating["top"] else STAR)
    # Only its words tell `4 Good` from `4 nights`.
    if (worded := _NUMBER_AND_WORDS.fullmatch(text)) and column_names.has_verdict(worded["label"]):
        return Numeral(worded["figures"], label=worded["label"])
    if amount := _amount(text):
        return amount
    if symbols := _SYMBOLS.fullmatch(text):
        stars = sum(map(symbols["full"].count, "★⭐"))
        # An exponent writes the half in a way that both conventions read alike.
        return Numeral(f"{stars}5e-1" if symbols["half"] else str(stars), unit=STAR)
    if labelled := _LABELLED[0].fullmatch(text) or _LABELLED[1].fullmatch(text):
        return Numeral(labelled["figures"], labelled["sign"], label=labelled["label"])
    return None


def shortest(number: float) -> str:
    """A number in its plainest spelling: `4`, `4.5` or `1200.5`."""
    return repr(number + 0.0).removesuffix(".0")


def unit_name(unit: str) -> str:
    """One name for `day` and `days`, and for `€`, `EUR` and `Euro`."""
    unit = unit.removesuffix(".")
    unit = unit.removesuffix("s") if len(unit) > 2 else unit
    return _UNIT_NAMES.get(unit.lower(), unit) if len(unit) > 1 else unit


def _amount(text: str) -> Numeral | None:
    if nothing := _NOTHING.fullmatch(text):
        return Numeral("0", unit=unit_name(nothing[1] or nothing[2]))
    loss = _LOSS.fullmatch(text)
    if not (amount := _AMOUNT.fullmatch(loss[1] + loss[2] if loss else text)):
        return None
    sign = "-" if loss else amount["sign"] or amount["late_sign"] or amount["last_sign"] or ""
    figures = amount["figures"] + (f"e{_POWERS[amount['power']]}" if amount["power"] else "")
    unit = unit_name(amount["before"] or amount["after"] or "")
    return Numeral(figures, sign if sign in ("", "+") else "-", unit)
