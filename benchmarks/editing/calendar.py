"""A labelled corpus dealt out over months in which subjects come and go, and what becomes of the names."""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass, field

MONTHS = 6
# At any time this share of the subjects is absent, and each month this share is exchanged.
ABSENT_SHARE, EXCHANGED_SHARE = 0.25, 0.06
# A topic's subjects are those that had this share of its documents when it was named.
NAMED_SHARE = 0.2


def months_of(rows: list[dict], seed: int) -> list[list[dict]]:
    """No document is in two months. A subject that has gone may come back."""
    chance, by_subject = random.Random(seed), defaultdict(list)
    for row in chance.sample(rows, len(rows)):
        by_subject[row["label"]].append(row)
    subjects = chance.sample(sorted(by_subject), len(by_subject))
    absent, exchanged = (max(round(share * len(subjects)), 1) for share in (ABSENT_SHARE, EXCHANGED_SHARE))
    # Half of the subjects are there throughout.
    changing = range(absent, max(len(subjects) // 2, absent + 2))
    months = []
    for month in range(MONTHS):
        months.append([row for subject in subjects[absent:] for row in by_subject[subject][month::MONTHS]])
        coming, going = chance.sample(range(absent), exchanged), chance.sample(changing, exchanged)
        for first, second in zip(coming, going, strict=True):
            subjects[first], subjects[second] = subjects[second], subjects[first]
    return months


@dataclass
class Ledger:
    """Each index is named after its commonest subject in the month in which it first has documents."""

    named: dict[int, Counter] = field(default_factory=dict)
    first: set[int] = field(default_factory=set)
    lasting: set = field(default_factory=set)
    ever_retired: set[int] = field(default_factory=set)
    checked: int = 0
    moved: list[tuple] = field(default_factory=list)
    tipped: list[tuple] = field(default_factory=list)

    def note(self, subjects: list, topics: list[int | None], retired: list[int]) -> None:
        """One month: each document's subject and topic."""
        found = defaultdict(Counter)
        for subject, topic in zip(subjects, topics, strict=True):
            if topic is not None:
                found[topic][subject] += 1
        for topic in found.keys() & self.named.keys():
            self.checked += 1
            [(subject, count)], then = found[topic].most_common(1), self.named[topic]
            if 2 * count > found[topic].total() and subject != then.most_common(1)[0][0]:
                was_mixed = then[subject] >= NAMED_SHARE * then.total()
                (self.tipped if was_mixed else self.moved).append((topic, then, found[topic]))
        if not self.named:
            self.first, self.lasting = set(found), set(subjects)
        self.named = dict(found) | self.named
        self.lasting &= set(subjects)
        self.ever_retired |= set(retired)

    def figures(self) -> dict[str, str]:
        names = {topic for topic in self.first if self.named[topic].most_common(1)[0][0] in self.lasting}
        return {
            "Indexes on another subject": f"{len(self.moved)} of {self.checked}",
            "Of those, named": f"{sum(topic in self.first for topic, *_ in self.moved)}",
            "Most documents in one": f"{max((found.total() for *_, found in self.moved), default=0)}",
            "Mixed from the start, and tipped": f"{len(self.tipped)} of {self.checked}",
            "Names of lasting subjects kept": f"{len(names - self.ever_retired)} of {len(names)}",
        }
