"""What is passed over as wrapping or as a non-answer, and what is not."""

import random
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.corpus.parts import TextParts
from engine.text import Vocabulary, VocabularyOptions, encode, without_noise
from engine.text.wrapping.cutting import key_of, keys_in, piece_spans
from engine.text.wrapping.finding import Wrapping
from engine.text.wrapping.learning import learn_wrapping

FOOTER = (
    "Subscribe to the Daily Courier for the best local reporting. Copying without our consent is forbidden."
)
WRAPPERS = {
    "a news site's footer": lambda text, n: f"{text} {FOOTER}",
    "a footer after no full stop": lambda text, n: (
        f"{text.rstrip('.') if n % 4 else text} {FOOTER.replace('local', str(n))}"
    ),
    "a banner": lambda text, n: f"CAUTION: This mail came from outside. Do not open its links.\r\n\r\n{text}",
    "labels": lambda text, n: f"Ticket: {n}\nDescription: {text}\nPriority: {['Low', 'High'][n % 2]}",
    "a sign-off": lambda text, n: f"{text}\n\nTa very much,\n{chr(65 + n % 26)}{chr(97 + n // 26)}n Smith",
}


def vocabulary_of(texts, **options):
    encoded = encode(TextParts.of(texts), VocabularyOptions(**options))
    return Vocabulary.from_json(encoded.vocabulary.to_json())


def messages(texts, vocabulary):
    return [" ".join(text.split()).rstrip(".") for text in without_noise(texts, vocabulary)]


@pytest.fixture(scope="module")
def answers(case):
    return [text.rstrip(".") for text in case("survey")["text"]]


@pytest.fixture(scope="module")
def plain(case):
    """A model that has learnt no wrapping."""
    return vocabulary_of(case("survey")["text"])


@pytest.mark.parametrize("name", ["signatures", "disclaimer", "quoted_replies", "form_template", *WRAPPERS])
def test_only_the_message_is_read_and_offsets_refer_to_the_whole_text(case, answers, plain, name):
    survey = case("survey")["text"]
    texts = [*map(WRAPPERS[name], survey, range(120))] if name in WRAPPERS else case(name)["text"]
    vocabulary = vocabulary_of(texts)
    assert messages(texts, vocabulary) == answers
    assert vocabulary.keys == plain.keys
    tokens = vocabulary.tokenize(texts[:1])
    known = tokens.words >= 0
    read = [texts[0][start:end] for start, end in zip(tokens.starts[known], tokens.ends[known], strict=True)]
    assert read == ["warehouse", "heating"]


def test_wrapping_is_learnt_where_the_messages_repeat_too(case, answers):
    texts = [
        f"{text}\n\nAcme {sender}\nSales and Marketing Office\nMill Lane, Old Town"
        for text in answers
        for sender in "ABCDE"
    ]
    assert set(messages(texts, vocabulary_of(texts))) == set(answers)


def test_a_message_that_replies_quote_stays_where_it_was_written(case):
    first = "The lift in the east wing has been out of order since Monday"
    replies = [f"{text}\n\nOn 4 May, Ann wrote:\n{first}" for text in case("survey")["text"]]
    assert messages([first], vocabulary_of([first, *replies])) == [first]


def test_passages_that_recur_anywhere_in_the_texts_are_read(case):
    answers, draw = case("survey")["text"], random.Random(0)
    passages = [" ".join(answers[first : first + 3]) for first in range(0, 90, 3)]
    parts = ([*draw.sample(passages, 10), draw.choice(answers[90:])] for _ in range(40))
    texts = ["\n".join([*draw.sample(own, len(own)), FOOTER]) for own in parts]
    assert " ".join(learn_wrapping(texts).pieces) == FOOTER


def test_an_insert_is_wrapping_between_the_texts_own_words(case):
    answers = case("survey")["text"]
    texts = [f"{one}\n{FOOTER}\n{other}" for one, other in zip(answers[:40], answers[40:80], strict=True)]
    assert " ".join(learn_wrapping(texts + answers[80:]).pieces) == FOOTER


def test_wrapping_is_read_on_request(case):
    assert vocabulary_of(case("disclaimer")["text"], skip=[]).index("confidential") is not None


@pytest.mark.parametrize(
    "write",
    [
        lambda text, n: "The app keeps crashing." if n % 3 == 0 else text,
        lambda text, n: f"The app keeps crashing. {text}" if n % 3 == 0 else text,
        lambda text, n: (
            f"{text}\nThe app keeps crashing.\n\n{FOOTER}" if n % 3 == 0 else f"{text}\n\n{FOOTER}"
        ),
        lambda text, n: (
            f"Hi team,\n{'the app keeps crashing' if n % 3 == 0 else text}\nRegards,\nAnn Lee {n}"
        ),
    ],
)
def test_a_short_complaint_that_many_write_alike_stays(case, write):
    texts = [*map(write, case("survey")["text"], range(120))]
    assert sum("app keeps crashing" in text for text in messages(texts, vocabulary_of(texts))) == 40


@pytest.mark.parametrize(
    "below",
    [
        "On Mon, 4 Mar 2024 at 09:12, Ann Lee\n<ann@example.org> wrote:\n\n> The party is on.\n>\n> Ann\n",
        "Am 04.03.2024 um 09:12 schrieb Ann Lee:\nThe party is on Friday.",
        "Le lun. 4 mars 2024 à 09:12, Ann Lee a écrit :\n> The party is on Friday.",
        "-----Original Message-----\nFrom: Ann Lee\nSent: Monday\nTo: Help\nSubject: Party\n\nCome.",
        "Von: Ann Lee\r\nGesendet: Montag\r\nAn: Hilfe\r\nBetreff: Party\r\n\r\nIt is on Friday.",
        "Best regards,\nAnn Lee\nParty Planner | Acme\n\n> It is on Friday.",
        "-- \nann, party planner",
    ],
)
def test_a_thread_or_signature_that_was_never_seen_is_told_by_its_marks(plain, below):
    assert messages([f"The soup is cold.\n\n{below}"], plain) == ["The soup is cold"]


@pytest.mark.parametrize(
    "text",
    [
        "I have two answers for you.\n\nOn 4 March, Ann wrote:\n> Is the canteen open?\nNo, it is shut.",
        "Any news?\n\nOn 4 March, Ann wrote:\n> The canteen is shut.",
        "Do see to it.\n\n---- Forwarded message ----\nFrom: Ann\nDate: 4 May\nTo: Ben\n\nNo canteen today.",
        "I asked last week.\nThanks,\nBut the canteen is still shut.",
        "The sign that I saw said:\nThe canteen is shut",
    ],
)
def test_a_quotation_that_is_answered_or_is_the_message_stays(plain, text):
    assert "canteen" in messages([text], plain)[0]


def test_non_answers_are_marked_and_have_no_words(case):
    rows = case("nonanswers")
    corpus = encode(TextParts.of(rows["text"]), VocabularyOptions()).joined()
    assert corpus.unanswered.tolist() == [subject == "NONANSWER" for subject in rows["subject"]]
    assert (corpus.lengths == 0).tolist() == corpus.unanswered.tolist()


def test_a_non_answer_is_told_in_other_words_and_inside_its_wrapping(case):
    vocabulary = vocabulary_of(case("form_template")["text"])
    declined = ["Did not answer", "Can’t think of anything, sorry!", "k.A.", "Rien à signaler.", "特になし"]
    declined.append(case("form_template")["text"][0].replace("The warehouse has no heating at all.", "n/a"))
    answered = ["No heating", "Nothing works", "They did not answer", "Not sure who pays", "42", " ", ["no"]]
    assert vocabulary.encode(declined).unanswered.all()
    assert not vocabulary.encode(answered).unanswered.any()
    assert not vocabulary_of(["cat", "nil"], skip=[]).encode(["nil"]).unanswered.any()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text("aB1 .:?,\n\r\t>-。\0", max_size=30), min_size=12, max_size=20))
def test_any_texts_give_spans_inside_them(texts):
    texts = [f"{text}\nRegards,\nAnn{text[:3]}" for text in texts]
    wrapping = Wrapping.model_validate_json(learn_wrapping(texts).model_dump_json())
    for text in texts:
        assert all(0 <= start <= end <= len(text) for start, end in wrapping.spans(text))
        keys = (key_of(text[start:end]) for start, end in piece_spans(text, 0))
        assert [*keys] == [*keys_in(text)]


@pytest.mark.parametrize(
    "line", ["On 1 " + "a " * 90 + ":\n", "\nFrom: a\nTo: b\nx: c\n", "> \n", "\n", "Regards,\nA\n"]
)
def test_would_be_marks_take_little_time(line):
    wrapping, began = Wrapping(pieces={"Regards,": 1}), time.process_time()
    wrapping.spans("A message of some words.\n" + line * (200_000 // len(line)))
    assert time.process_time() - began < 2
