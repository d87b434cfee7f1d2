"""Every read endpoint on 20 Newsgroups and on ten copies of it, at 100 topics.

python -m benchmarks.serving.reading CORPORA_FOLDER [--production]

The posts get made-up dates and ratings. Training stops after three passes, which changes no request's work.
"""

import sys
from datetime import date, timedelta
from pathlib import Path
from statistics import median

import orjson

from benchmarks.corpora import load
from benchmarks.serving.load import once, request
from benchmarks.tables import show
from tests.harness.service import Service, running

COPIES = 10
REPEATS = 15


def prepare(service: Service, rows: list[dict], copies: int) -> dict[str, dict[str, bytes]]:
    """Requests by kind and name, for a model of this many copies of the rows."""
    api, file = service.api, service.folder / "corpus.jsonl"
    with file.open("wb") as lines:
        for number, row in enumerate(rows * copies):
            day = date(2020, 1, 1) + timedelta(number % 1000)
            lines.write(
                orjson.dumps(row | {"id": f"post-{number}", "date": day, "rating": number % 5 + 1}) + b"\n"
            )
    corpus_id = api.upload(file)
    model_id = api.train(corpus_id, topics=100, passes=3, encoder="none", vocabulary={"min_df": 5 * copies})
    api.put(f"/v1/aliases/x{copies}", json={"model_id": model_id}).raise_for_status()
    corpus, model = f"/v1/corpora/{corpus_id}", f"/v1/models/{model_id}"
    job = f"/v1/jobs/{api.json(model)['job_id']}"
    sparsity = {"measures": [{"name": "sparsity"}]}
    evaluation = f"/v1/evaluations/{api.finish(api.json(f'{model}/evaluations', sparsity))}"
    late = len(rows) * copies - 1000
    one = [
        "topics",
        "topics/7",
        "map",
        "words/drive",
        "quality",
        f"compare/{model_id}",
        "taggings",
        "evaluations",
    ]
    pages = [
        "documents/post-17",
        "documents",
        "documents?meta=split%3Dtest",
        "documents?date_from=2022-01-01",
    ]
    searches = [
        "documents?topic=7",
        "topics/7/documents",
        "topics/7/passages",
        "trends",
        "shares?field=label",
        "sizes",
        "fields",
        "impact?field=rating",
        "impact?field=label",
        "documents?topic=none",
        "documents?contains=hard+drive",
        "map/documents",
        "exports/report",
    ]
    exports = [
        "phi",
        "exports/model",
        "exports/pyldavis",
        "exports/theta?format=parquet",
        "exports/theta?format=csv",
        "exports/theta?format=xlsx",
        "exports/tags?format=parquet",
    ]

    def under(paths: list[str]) -> dict[str, bytes]:
        return {path.replace(model_id, "…"): request(f"{model}/{path}") for path in paths}

    others = {
        name: request(f"/v1/{name}") for name in ("corpora", "models", "jobs", "aliases", "comparisons")
    }
    others |= {"a corpus": request(corpus), "a model": request(model), "a job": request(job)}
    others |= {
        "a job's events": request(f"{job}/events?limit=5"),
        "an alias": request(f"/v1/aliases/x{copies}"),
    }
    others |= {"an evaluation": request(evaluation), "its documents": request(f"{evaluation}/documents")}
    others |= {"a corpus's document": request(f"{corpus}/documents/post-17")}
    others |= {"a corpus's late page": request(f"{corpus}/documents?after={late}")}
    similar = {
        "a text": {"text": rows[0]["text"]},
        "a rare word": {"text": "Bricklin sports car"},
        "a document": {"document_id": "post-17"},
    }
    return {
        "One thing or one page": under(one + pages)
        | {"documents, a late page": request(f"{model}/documents?after={late}")}
        | others,
        "Search": under(searches)
        | {f"similar to {name}": request(f"{model}/similar", body) for name, body in similar.items()},
        "Exports": under(exports),
    }


def compare(port: int, small: bytes, large: bytes, repeats: int) -> dict[str, float]:
    """The two sizes take turns, so that both meet the same noise."""
    rounds = [(once(port, small), once(port, large)) for _ in range(1 + repeats)]
    one, ten = map(median, zip(*rounds, strict=True))
    return {"1×": one, "10×": ten, "Ratio": ten / one, "First, 1×": rounds[0][0], "First, 10×": rounds[0][1]}


def main(folder: Path, production: bool) -> None:
    rows = load(folder / "20ng.jsonl.gz")
    with running(production) as service:
        small, large = (prepare(service, rows, copies) for copies in (1, COPIES))
        for kind, requests in small.items():
            repeats = 0 if kind == "Exports" else REPEATS
            table = [
                {"Request": name} | compare(service.port, wire, large[kind][name], repeats)
                for name, wire in requests.items()
            ]
            show(f"{kind}: median and first request, ms", table)


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--production" in sys.argv)
