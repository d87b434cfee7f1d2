"""Model-written hotel reviews that speak of several subjects, with ratings that follow from what they say."""

import random
from itertools import product

import pytest

# Each subject's nouns, its praise and its complaints.
SUBJECTS = {
    "breakfast": (
        ["The breakfast", "The breakfast buffet", "The food at breakfast", "Our morning breakfast"],
        ["was delicious", "tasted wonderful", "was fresh and tasty", "was really excellent"],
        ["was stale", "tasted awful", "was cold and greasy", "was not good at all"],
    ),
    "staff": (
        ["The staff", "The reception staff", "The front desk staff", "All of the staff"],
        ["were very friendly", "were so helpful", "were kind and polite", "were welcoming"],
        ["were very rude", "were unhelpful", "were not friendly at all", "ignored us"],
    ),
    "wifi": (
        ["The wifi", "The wifi signal", "The internet on the wifi", "The wifi connection"],
        ["was very fast", "worked perfectly", "was strong and reliable", "was excellent"],
        ["was very slow", "kept dropping", "did not work at all", "was useless"],
    ),
    "bed": (
        ["The bed", "The mattress of the bed", "Our double bed", "The bed with its pillows"],
        ["was very comfortable", "was soft and cosy", "felt wonderful", "was really good"],
        ["was very uncomfortable", "was hard and lumpy", "hurt my back", "was terrible"],
    ),
    "parking": (
        ["The parking", "The parking garage", "Parking the car", "The parking lot"],
        ["was very easy", "was cheap and safe", "was convenient", "was great"],
        ["was a nightmare", "was far too expensive", "was impossible", "was dreadful"],
    ),
}
BARE = [
    f"{opening}{opinion}"
    for opening, opinion in product(
        ["It was ", "Overall ", "Really ", "Just ", "All in all "],
        ["great", "amazing", "excellent", "perfect", "terrible", "awful", "horrible", "very bad"],
    )
]
COMPLAINT_COSTS = {"breakfast": -0.4, "staff": -1.5, "wifi": -0.8, "bed": 0.0, "parking": -0.2}
PRAISE_GAIN = 0.3


@pytest.fixture(scope="session")
def reviews():
    """Each has `said`: the subject, sign and text of each sentence. The wifi comes up only from July on."""
    draw, made = random.Random(0), []
    for number in range(600):
        month = 1 + number % 12
        said, rating = [], 3.5 + draw.gauss(0, 0.3)
        subjects = [subject for subject in SUBJECTS if subject != "wifi" or month > 6]
        for subject in draw.sample(subjects, draw.choice([2, 3, 4])):
            (nouns, praise, complaints), sign = SUBJECTS[subject], draw.choice([1, -1])
            said.append(
                (subject, sign, f"{draw.choice(nouns)} {draw.choice(praise if sign > 0 else complaints)}.")
            )
            rating += PRAISE_GAIN if sign > 0 else COMPLAINT_COSTS[subject]
        text = " ".join([*(sentence for *_, sentence in said), f"{draw.choice(BARE)}."])
        meta = {"score": round(rating, 2), "rating": min(max(round(rating), 1), 5), "room": "AB"[number % 2]}
        meta["date"] = f"2024-{month:02}-15"
        made.append({"id": str(number), "text": text, "meta": meta, "said": said})
    return made


@pytest.fixture(scope="session")
def reviews_id(embedded, reviews):
    documents = [{name: value for name, value in review.items() if name != "said"} for review in reviews]
    return embedded.api.upload([*documents, {"id": "empty", "text": ""}])


@pytest.fixture(scope="session")
def model(embedded, reviews_id):
    """The path of a model with default options."""
    return f"/v1/models/{embedded.api.train(reviews_id)}"


@pytest.fixture(scope="session")
def topic_of(embedded, model):
    """Each subject's topic."""
    texts = [f"{nouns[0]} {praise[0]}." for nouns, praise, _ in SUBJECTS.values()]
    results = embedded.api.json(f"{model}/theta", {"documents": texts})["results"]
    return {subject: result["topic"] for subject, result in zip(SUBJECTS, results, strict=True)}


@pytest.fixture(scope="session")
def planted():
    return COMPLAINT_COSTS, PRAISE_GAIN
