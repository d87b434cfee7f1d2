"""Topics of texts in model-written wrappers, among notices, in two languages, and of raw newsgroup posts.

python -m benchmarks.wrapping CORPORA_FOLDER
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

import numpy as np
from sklearn.metrics import normalized_mutual_info_score as nmi

from benchmarks.corpora import load
from benchmarks.short_texts.ours import Contopic
from benchmarks.tables import show

QUERIES, SENDERS, NOTICES, SEEDS = 3000, 300, 1500, 3
FIRST_NAMES = "Jürgen Katrin Uwe Sabine Lars Heike Timo Anke Jens Petra Ralf Ute"
LAST_NAMES = "Müller Schmitz Krause Vogel Brandt Hahn Kuhn Busch Pohl Engel Horn Sauer"
draw = Random(0)


def one_of(words: str) -> str:
    return draw.choice(words.split())


def wrappers(earlier_mails: list[str]) -> dict[str, Callable[[str], str]]:
    signatures = [
        f"{one_of(FIRST_NAMES)} {one_of(LAST_NAMES)}\n{one_of('Einkauf Vertrieb Buchhaltung Logistik')} · "
        f"{one_of('Bäckerei Autohaus Spedition')} {one_of(LAST_NAMES)} GmbH\n{one_of(LAST_NAMES)}weg 4, Ulm"
        for _ in range(SENDERS)
    ]
    return {
        "None": str,
        "A German letter from one of 300 senders, with a disclaimer": lambda text: (
            f"Guten Tag,\n\n{text}\n\nViele Grüße\n{draw.choice(signatures)}\n\nDiese E-Mail enthält "
            "vertrauliche Informationen. Wenn Sie nicht der richtige\nAdressat sind, löschen Sie sie bitte."
        ),
        "A French thread from Outlook": lambda text: (
            f"{text}\n\n{'_' * 32}\nDe : Service client <aide@example.org>\nEnvoyé : lundi 4 mars 2024\n"
            f"À : {one_of(FIRST_NAMES)}\nObjet : Votre demande\n\n{draw.choice(earlier_mails)[:300]}"
        ),
        "A Spanish form on one line": lambda text: (
            f"Solicitud {draw.randrange(99999)} recibida por el formulario web de atención al cliente. "
            f"Canal: {one_of('móvil sucursal teléfono')}. Mensaje del cliente: {text} Gracias por confiar "
            f"en nuestro banco, le responderemos en un plazo de {draw.randrange(9)} días laborables."
        ),
        "A Russian chat with a bot": lambda text: (
            f"[Бот] Здравствуйте! Опишите, пожалуйста, вашу проблему одним сообщением.\n{text}\n"
            f"[Бот] Оператор {one_of('Анна Олег Мария Иван')} подключится через {draw.randrange(20)} мин.\n"
            "Оцените качество обслуживания по ссылке ниже"
        ),
        "A Japanese form": lambda text: (
            f"【お問い合わせ内容】\n{text}\n【店舗】\n{one_of('東京 大阪 名古屋')}\n"
            "このメールは送信専用です。ご返信いただいてもお答えできませんのでご了承ください。"
        ),
    }


def topics_of(texts: list[str], **options: object) -> np.ndarray:
    return Contopic(texts, **options).judge(texts).topics


def wrapped_queries(folder: Path) -> Iterator[dict]:
    rows = draw.sample(load(folder / "banking.jsonl.gz"), QUERIES)
    texts, labels = [row["text"] for row in rows], [row["label"] for row in rows]
    for name, wrap in wrappers([row["text"] for row in load(folder / "fr.jsonl.gz")]).items():
        yield {"Wrapper": name, "NMI": nmi(labels, topics_of([*map(wrap, texts)], topics=77))}
    notices = [
        f"Dear {one_of(FIRST_NAMES)}, your parcel {draw.randrange(10**6)} has left our "
        f"{one_of('Leeds Hull York Bath')} depot and will be delivered tomorrow by courier."
        for _ in range(NOTICES)
    ]
    topics = topics_of(texts + notices, topics=78)
    name = f"None, among {NOTICES:,} notices, which take {len(set(topics[QUERIES:]))} of 78 topics"
    yield {"Wrapper": name, "NMI": nmi(labels, topics[:QUERIES])}


def whole_corpus(folder: Path, name: str, fields: list[str], **options: object) -> dict:
    rows = load(folder / f"{name}.jsonl.gz")
    found = [topics_of([row["text"] for row in rows], seed=seed, **options) for seed in range(SEEDS)]
    means = {field: np.mean([nmi([row[field] for row in rows], each) for each in found]) for field in fields}
    return {"Corpus": f"`{name}`", "Options": str(options)} | means


if __name__ == "__main__":
    corpora = Path(sys.argv[1])
    show("Queries in wrappers", wrapped_queries(corpora))
    show("Two languages", [whole_corpus(corpora, "bilingual", ["label", "language"])])
    read_all = {"skip": ["numbers", "urls", "emails", "handles", "markup", "mail_headers"]}
    runs = {}, {"encoder": "none"}, {"encoder": "none", "vocabulary": read_all}
    show("Raw posts", (whole_corpus(corpora, "20ng", ["label"], topics=20, **each) for each in runs))
