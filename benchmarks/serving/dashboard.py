"""How long each view of the dashboard takes to open, at 200 topics.

python -m benchmarks.serving.dashboard [--documents 200000]

It needs Chromium. The documents are made up and short, and training stops after two passes on words alone.
Each view is opened in a fresh page, twice: the first time, the service may have a column to read or a map to
lay out. A view is open once no request is left, nothing waits, and a frame has been drawn.
"""

import argparse
import random
import shutil
import time
from datetime import date, timedelta
from itertools import islice, product
from pathlib import Path

import orjson
from playwright.sync_api import Browser, sync_playwright

from benchmarks.tables import show
from tests.harness.service import running

TOPICS, WORDS_OF_A_TOPIC, WORDS_OF_A_DOCUMENT = 200, 15, 6
WORDS = ["".join(letters) for letters in product("bdfgklmnprz", "aiu", "bdgkvxz", "aiu", "bgkpvxz")]
VIEWS = (
    *("summary", "doubts", "topics", "topics?layout=tree", "topics?layout=map", "topics/7"),
    *("documents", "documents?topic=7", "documents?layout=map", "documents/7"),
    *(f"documents?search={WORDS[0]}", f"documents?search={WORDS[0]}&match=exact", f"tag?text={WORDS[0]}"),
    *("review", "themes", "history", "impact", "trends", "trends?by=shop", "export"),
)
IS_DRAWN = """async () => {
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    const shows = (selector) => !!document.querySelector(selector);
    return shows("nav, [role=alert]") && !shows(".waiting, [aria-busy=true]");
}"""


def write_corpus(file: Path, documents: int) -> None:
    rng, unused = random.Random(0), iter(WORDS)
    subjects = [list(islice(unused, WORDS_OF_A_TOPIC)) for _ in range(TOPICS)]
    with file.open("wb") as lines:
        for _ in range(documents):
            row = {
                "text": " ".join(rng.sample(rng.choice(subjects), WORDS_OF_A_DOCUMENT)),
                "date": date(2020, 1, 1) + timedelta(rng.randrange(1000)),
                "rating": rng.randint(1, 5),
                "shop": f"shop {rng.randrange(40)}",
            }
            lines.write(orjson.dumps(row) + b"\n")


def seconds_to_open(browser: Browser, url: str) -> float:
    with browser.new_page() as page:
        pending = set()
        page.on("request", lambda request: pending.add(request))
        page.on("requestfinished", lambda request: pending.remove(request))
        started = time.perf_counter()
        page.goto(url)
        while not page.evaluate(IS_DRAWN) or pending:
            page.wait_for_timeout(20)
        seconds = time.perf_counter() - started
        if problems := page.get_by_role("alert").all_inner_texts():
            raise RuntimeError(f"{url}: {problems}")
        return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=200_000)
    documents = parser.parse_args().documents
    with running() as service, sync_playwright() as playwright:
        write_corpus(file := service.folder / "corpus.jsonl", documents)
        api = service.api
        model_id = api.train(api.upload(file), topics=TOPICS, passes=2, encoder="none")
        chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium)
        rows = []
        for view in VIEWS:
            first, again = (
                seconds_to_open(browser, f"{service.url}/#/models/{model_id}/{view}") for _ in range(2)
            )
            rows.append({"view": view, "first, s": first, "again, s": again})
        show("Opening a view", rows)


if __name__ == "__main__":
    main()
