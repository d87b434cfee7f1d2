"""Model-written support tickets on four subjects, for the real English encoder."""

import random

import pytest

OPENINGS = ["", "", "Hello. ", "Please help. ", "I am sorry to say that ", "It seems that "]
TIMES = ["", " today", " this morning", " last week", " again", " on Monday", " twice", " at the weekend"]
SUBJECTS = {
    "theft": [
        "my card was stolen", "a thief took my wallet", "someone has stolen my bag with the card in it",
        "I was robbed in the street", "my wallet and card were stolen on the bus", "a pickpocket got my card",
    ],
    "delivery": [
        "my parcel did not arrive", "the courier left the package at the wrong address",
        "the delivery of my order was delayed", "the tracking page shows no parcel",
        "the package was shipped to another town", "the courier never came with my delivery",
    ],
    "login": [
        "I forgot my password", "the login page rejected my password", "I was locked out of my account",
        "the reset link for my password did not work", "I could not log in with my username",
        "the site asked for a login code that I do not have",
    ],
    "food": [
        "the soup was cold", "the waiter served a burnt pizza", "our dinner was far too salty",
        "the steak at the restaurant was raw", "the salad and the soup tasted stale",
        "the kitchen sent out a cold pizza for dinner",
    ],
}  # fmt: skip


@pytest.fixture(scope="session")
def tickets():
    """Documents theft-0 to food-39."""
    choice = random.Random(0).choice
    return [
        {"id": f"{subject}-{n}", "text": f"{choice(OPENINGS)}{choice(complaints)}{choice(TIMES)}."}
        for subject, complaints in SUBJECTS.items()
        for n in range(40)
    ]
