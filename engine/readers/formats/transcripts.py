"""Subtitles and transcripts: a record for each turn of a speaker. pysubs2 reads the subtitles' cues."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from engine.errors import InputError
from engine.readers.read_report import Place, ReadReport, Record, Records, TextFile

ROLES = {"text_column": "text", "date_column": "none"}
# A turn ends with the first sentence past this many characters, or with the first cue past twice as many.
TURN_CHARACTERS = 1000
# `Name:` is a speaker if this share of the cues start so.
SPEAKER_SHARE = 0.2

_SUBTITLES = {
    "vtt": re.compile(r"\s*+WEBVTT\b"),
    "srt": re.compile(r"\s*+(?:\d++\s++)?\d\d?:\d\d:\d\d[,.]\d++ *--> *\d"),
    "ass": re.compile(r"\s*+\[Script Info\]"),
}
_TIME, _NAME = (
    r"[\[(]?(\d\d?:\d\d(?::\d\d)?)(?:[.,]\d++)?[\])]?",
    r"([^\W\d_][\w.'’-]*+(?:,?[ \xa0][\w.'’()-]++){0,3}?)",
)
# `[00:01:02] Ann: Hello`; `Ann (01:02): Hello`; and `Ann  1:02` on a line of its own.
_TIMED_TURN = re.compile(rf"{_TIME}[ \t]++{_NAME}:\s|{_NAME}[ \t]++{_TIME}(?::\s|[ \t]*+$)")
_SPEAKER = re.compile(rf"(?:- |>> )?{_NAME}:\s")
_VOICE, _TAG = re.compile(r"<v(?:\.[\w.]++)? ([^<>]++)>"), re.compile(r"</?[a-zA-Z\d][^<>]*+>")
_SENTENCE_ENDS = tuple(".!?。！？")


class Cue(NamedTuple):
    """`start` is in seconds. A cue with no `speaker` goes on from the one before it."""

    start: float | None
    speaker: str
    text: str


def looks_like_transcript(head: str) -> bool:
    """Whether a text starts as subtitles do, or with turns that have a speaker and a time."""
    lines = [line[:200] for line in head[:20_000].splitlines() if line.strip()][:40]
    turns = [turn for turn in map(_TIMED_TURN.match, lines) if turn]
    speakers = {turn[2] or turn[3] for turn in turns}
    is_timed = 4 * len(turns) >= len(lines) and len(turns) > len(speakers)
    return is_timed or any(opening.match(head) for opening in _SUBTITLES.values())


def read_transcript(text: TextFile, report: ReadReport) -> Records:
    """Where nobody is named, a turn is the cues up to the end of a sentence."""
    head = text.head()
    kind = next((kind for kind, opening in _SUBTITLES.items() if opening.match(head)), None)

    def records() -> Iterator[Record]:
        cues = _subtitle_cues(text, kind) if kind else _written_cues(text, head)
        for number, (start, speaker, said) in enumerate(_turns(cues), 1):
            yield Place(text.file, "turn", number), {"author": speaker, "seconds": start, "text": said}

    return records


def _subtitle_cues(text: TextFile, kind: str) -> list[Cue]:
    import pysubs2

    text.limits.check("document_characters", text.file.size // 4, text.file)
    try:
        with text.open() as stream:
            events = pysubs2.SSAFile.from_file(stream, kind, keep_html_tags=True)
    except (pysubs2.Pysubs2Error, ValueError, LookupError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{text.file} can't be read as subtitles ({error}). Export it again.") from error
    cues, shown = [], ""
    for event in (event for event in events if not event.is_comment):
        # pysubs2 leaves the notes and the name of the next cue after a blank line.
        written = event.plaintext.partition("\n\n")[0]
        lines = [html.unescape(line).strip() for line in _TAG.sub("", written).splitlines() if line.strip()]
        voice = _VOICE.search(written)
        # Captions that scroll repeat the last line of the cue before.
        new = lines[1:] if lines[:1] == [shown] and not voice and kind == "vtt" else lines
        shown = lines[-1] if lines else shown
        cues.append(Cue(event.start / 1000, voice[1] if voice else event.name, " ".join(new)))
    named = [None if cue.speaker else _SPEAKER.match(cue.text) for cue in cues]
    if sum(map(bool, named)) < SPEAKER_SHARE * len(cues):
        return cues
    return [
        Cue(cue.start, name[1], cue.text[name.end() :]) if name else cue
        for cue, name in zip(cues, named, strict=True)
    ]


def _written_cues(text: TextFile, head: str) -> Iterator[Cue]:
    is_timed = any(_TIMED_TURN.match(line[:200]) for line in head.splitlines()[:100])
    for _, opening, lines in text.runs(_TIMED_TURN if is_timed else _SPEAKER):
        time = (opening[1] or opening[4]) if is_timed else ""
        seconds = (
            sum(int(part) * 60**power for power, part in enumerate(time.split(":")[::-1])) if time else None
        )
        speaker = (opening[2] or opening[3]) if is_timed else opening[1]
        yield Cue(seconds, speaker, " ".join("".join(lines).split()))


def _turns(cues: Iterable[Cue]) -> Iterator[Cue]:
    turn: Cue | None = None
    for cue in (cue for cue in cues if cue.text):
        if turn and not _ends_before(turn, cue):
            turn = turn._replace(text=f"{turn.text} {cue.text}")
            continue
        if turn:
            yield turn
        turn = cue._replace(speaker=cue.speaker or (turn.speaker if turn else ""))
    if turn:
        yield turn


def _ends_before(turn: Cue, cue: Cue) -> bool:
    if cue.speaker not in ("", turn.speaker) or len(turn.text) > 2 * TURN_CHARACTERS:
        return True
    is_long_enough = not turn.speaker or len(turn.text) > TURN_CHARACTERS
    return is_long_enough and turn.text.rstrip("\"'”»)").endswith(_SENTENCE_ENDS)
