"""What a quote keeps of a document, and what it masks."""

import pytest

from engine.text.quoting import quoted, shortened


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Write to ann.o'neil+x@mail.example.co.uk.", "Write to [email]."),
        ("Пишите: иван@почта.рф", "Пишите: [email]"),
        ("連絡はann@example.jp まで", "連絡は[email] まで"),
        ("Call (555) 123-4567 or +44 (0)20 7946 0958!", "Call [number] or [number]!"),
        ("Tel. 06.12.34.56.78, 030/1234567, 5551234", "Tel. [number], [number], [number]"),
        ("He said &#34;no&#34;\n twice", 'He said "no" twice'),
    ],
)
def test_addresses_and_phone_numbers_are_masked(text, expected):
    assert quoted(text) == expected


@pytest.mark.parametrize(
    "text",
    ["On 2024-01-31 10:30, 31/01/2024 or 1.2.2024", "From 2019-2024", "$1,250,000 for room 1204 @ 9.30"],
)
def test_dates_prices_and_short_numbers_stay(text):
    assert quoted(text) == text


def test_a_stretch_that_cuts_through_one_shows_no_part_of_it():
    text = "Call 555 - 123 - 4567 or ann@example.com today"
    assert quoted(text, 0, 14) == "Call [number]"
    assert quoted(text, 17, 28) == "[number] or [email]"
    assert quoted(text, 41) == "today"


def test_a_long_line_is_cut_between_words():
    assert shortened("word " * 20, 40) == "word " * 7 + "…"
    assert shortened("字" * 100, 40) == "字" * 38 + " …"
