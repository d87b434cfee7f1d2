"""Mail, chats, subtitles, transcripts and BibTeX; and structured files that have no reader."""

import json
from email.message import EmailMessage
from pathlib import Path

import pytest

from engine.errors import InputError
from tests.readers.samples import zipped

CASES = {path.name: path.read_bytes() for path in (Path(__file__).parent / "cases").iterdir()}
PARKING, SOUP = "The car park is full.", "The soup is cold."


@pytest.mark.parametrize(
    ("name", "format", "count", "text", "day", "author"),
    [
        (
            "two.mbox",
            "mail",
            2,
            "Lunch\n\nThe soup is cold.\nPlease heat it.",
            "2024-03-02",
            "Ana <ana@example.org>",
        ),
        (
            "telegram.json",
            "chat",
            3,
            "The new menu is at https://example.org/menu and it looks better.",
            "2024-03-01",
            "Ben",
        ),
        ("slack.zip", "chat", 4, "Healthier snacks in the cafeteria would be welcome.", "2024-03-01", "ana"),
        ("whatsapp.txt", "chat", 20, "The car park is full before I arrive.", "2024-03-14", "Ben Cole"),
        ("two.vtt", "transcript", 2, SOUP, None, "Ben Cole"),
        ("two.srt", "transcript", 2, SOUP, None, ""),
    ],
    ids=range(6),
)
@pytest.mark.parametrize("is_named", [True, False])
def test_each_message_or_turn_is_a_document(read, name, format, count, text, day, author, is_named):
    result = read(CASES[name], name if is_named else "")
    assert (result.read_as.format, len(result.texts), result.warnings) == (format, count, "")
    assert (result.texts[1], result.days[1], result.metas[1]["author"]) == (text, day, author)


def test_mail_is_decoded_and_html_becomes_text_without_attachments(read):
    mail = EmailMessage()
    mail["From"], mail["Subject"], mail["Date"] = "Jürgen <j@example.org>", "Grüße", "1 Mar 2024 23:30 -0500"
    html = (
        "<style>p{color:red}</style><p>Die Suppe\n ist <b>kält</b> &amp; fad</p><blockquote>Alt</blockquote>"
    )
    mail.set_content(html, subtype="html", charset="latin-1", cte="base64")
    mail.add_attachment("An attached text", filename="a.txt")
    unknown = "From: a@example.org\nContent-Type: text/plain; charset=wrong\n\nСуп совсем холодный".encode()
    result = read(zipped({"1.eml": bytes(mail), "2.eml": unknown, "3.eml": ""}), "a.zip")
    assert result.texts == ["Grüße\n\nDie Suppe ist kält & fad\n\n> Alt", "Суп совсем холодный"]
    assert (result.days, result.metas[0]["author"]) == (["2024-03-02", None], "Jürgen <j@example.org>")
    assert "Nothing was read from message 1 of 3.eml" in result.warnings


def test_slack_names_its_users_and_leaves_events_out(read):
    said = {"type": "message", "user": "U1", "ts": "1709280000.000100"}
    day = [
        said | {"subtype": "channel_join", "text": "joined"},
        said | {"text": "<@U1> R&amp;D <https://a.example|menu>"},
    ]
    users = [{"id": "U1", "name": "ana", "real_name": "Ana Ruiz"}]
    result = read(
        zipped({"w/users.json": json.dumps(users), "w/food/2024-03-01.json": json.dumps(day)}), "a.zip"
    )
    assert result.texts == ["@Ana_Ruiz R&D menu"]
    assert (result.metas[0]["author"], result.metas[0]["channel"]) == ("Ana Ruiz", "food")
    assert "Chat events" in result.warnings


def test_a_whole_telegram_account_is_read_and_another_layout_is_refused(read):
    account = {
        "about": "Here is the data you requested from Telegram.",
        "chats": {"list": [json.loads(CASES["telegram.json"])] * 2},
    }
    assert len(read(json.dumps(account), "result.json").texts) == 6
    with pytest.raises(InputError, match="not laid out as Slack and Telegram"):
        read('{"messages": [1]}', "a.json", format="chat")


@pytest.mark.parametrize(
    "stamp",
    [
        "3/13/24, 9:05\u202fPM - ",
        "[13.03.24, 21:05:00] ",
        "13/3/2024 9:05 p. m. - ",
        "\u200e[2024-03-13, 21:05:00] ",
    ],
)
def test_whatsapp_is_read_in_any_locale(read, stamp):
    lines = [
        "Messages are encrypted.",
        "Ana: Soup: cold\nand salty",
        "Ben: <Media omitted>",
        "Ben: \u200eimage omitted",
    ]
    result = read({"_chat.txt": "\r\n".join(stamp + line for line in lines), "Ben.vcf": "BEGIN:VCARD"})
    assert result.texts == ["Soup: cold\nand salty"]
    assert result.documents[0].date.isoformat().startswith("2024-03-13T21:05")


@pytest.mark.parametrize(
    "content",
    [
        "WEBVTT\n\nNOTE a note\n\na1/1-0\n00:01.000 --> 00:02.000\n<v Ana Ruiz>The car park</v>\n\na1/1-1\n"
        "00:02.000 --> 00:03.000\n<v Ana Ruiz>is <i>full</i>.</v>\n\n"
        "b\n01:02.000 --> 01:03.000\n<v Ben>The soup is cold.",
        "[00:00:01] Ana Ruiz: The car park\n[00:00:02] Ana Ruiz: is full.\n[00:01:02] Ben: The soup is cold.",
        "Ana Ruiz  0:01\nThe car park\n\nAna Ruiz  0:02\nis full.\n\nBen  1:02\nThe soup\nis cold.\n",
    ],
    ids=range(3),
)  # fmt: skip
def test_a_speakers_cues_make_one_turn(read, content):
    result = read(content, "a.txt")
    assert result.texts == [PARKING, SOUP]
    assert result.metas == [{"author": "Ana Ruiz", "seconds": 1}, {"author": "Ben", "seconds": 62}]


def test_turns_with_no_times_are_read_on_request(read):
    content = f"Ana: {PARKING}\nBen: {SOUP}\n"
    assert read(content, "a.txt").read_as.format == "lines"
    assert read(content, "a.txt", format="transcript").texts == [PARKING, SOUP]


def test_bibtex_is_read_without_its_latex(read):
    more = '@book{k0, Title = "{DNA} in K{\\"o}ln: 5% \\& more", year = 1999, month = mar}\n'
    more += "@book{bad, title = {open\n"
    result = read(CASES["two.bib"] + more.encode(), "")
    assert result.texts[1:] == [
        "Canteen meals\n\nWe weigh the lunches of staff over a year.",
        "DNA in Köln: 5% & more",
    ]
    assert result.days == ["2020-01-01", "2021-01-01", "1999-03-01"]
    assert result.metas[0]["authors"] == ["Ruiz, Ana", "Cole, Ben"]
    assert "The entry at line 16 of the upload is malformed" in result.warnings


def test_web_of_sciences_tab_delimited_export_is_read_as_citations(read):
    content = (
        'PT\tAU\tTI\tAB\tPY\tUT\r\nJ\tRuiz, A; Cole, B\t"Parking" at work\tWe count cars.\t2020\tWOS:1\t\r\n'
    )
    result = read(content.encode("utf-16"), "savedrecs.txt")
    assert (result.texts, result.days) == (['"Parking" at work\n\nWe count cars.'], ["2020-01-01"])
    assert result.metas[0]["authors"] == ["Ruiz, A", "Cole, B"]


def test_ris_may_spell_its_type_out_or_lack_it(read):
    result = read("TY  - Journal Article\nTI  - Cats\nER  - \n\nTI  - Dogs\nER  - \n", "a.txt")
    assert result.texts == ["Cats", "Dogs"]
    assert "The record at line 5 of a.txt has no TY line" in result.warnings


def test_an_issues_summary_is_part_of_its_text(read):
    assert (
        read(CASES["jira_title.csv"]).texts[1].startswith("The car park is full before I arrive.\n\nThis has")
    )


def test_a_row_that_is_repeated_whole_is_read_once(read):
    result = read("id,text\n1,cat\n1,cat\n2,dog\n1,cat\n3,owl\n")
    assert (result.ids, result.texts) == (["1", "2", "3"], ["cat", "dog", "owl"])
    assert "were read once (2, the first in row 3 of a.csv)" in result.warnings
    with pytest.raises(InputError, match="'2' in row 5"):
        read("id,text\n1,cat\n1,cat\n2,dog\n2,owl\n")


@pytest.mark.parametrize(
    ("content", "name", "named"),
    [
        ('<?xml version="1.0"?>\n<a>cat</a>', "", "XML"),
        ("<!DOCTYPE html>\n<p>cat</p>", "a.txt", "an HTML page"),
        ("BEGIN:VCALENDAR\nVERSION:2.0", "", "a calendar"),
        ("- text: cat\n- text: dog", "a.yml", "YAML"),
        ("-- dump\nCREATE TABLE a (\n b text\n);", "", "an SQL dump"),
        ("%0 Journal Article\n%T Cats", "", "an EndNote export"),
        (b"\xd0\xcf\x11\xe0" + bytes(range(256)) * 4, "a.msg", "an Outlook message"),
    ],
    ids=range(7),
)
def test_another_structured_file_is_refused_by_name(read, content, name, named):
    with pytest.raises(InputError, match=f" is {named}"):
        read(content, name)
