"""Schemathesis on every operation: no 5xx, and no answer that departs from the OpenAPI document.

python -m benchmarks.conformance [--production] [options of `schemathesis run`, such as -n 200]
"""

import argparse
import json
import os
import subprocess
import sys
import zlib
from collections.abc import Sequence

import schemathesis

from tests.harness.service import ROOT, SAMPLE, Api, Json, Service, running

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def use_real_ids(_: object, case: schemathesis.Case, __: object) -> None:
    """Point most requests at things that exist, since random ids get no further than a 404."""
    if case.method == "DELETE" or zlib.crc32(ascii([case.path_parameters, case.body]).encode()) % 8 == 1:
        return
    real = json.loads(os.environ["REAL_IDS"])
    by_resource = {"id": real.get(case.path.removeprefix("/v1/").partition("/")[0]), "name": "fuzzed"}
    for part, known in [(case.path_parameters, real | by_resource), (case.query, real), (case.body, real)]:
        if isinstance(part, dict):
            part.update({name: known[name] for name in known.keys() & part.keys()})


def furnish(api: Api) -> Json:
    """Make one of everything; gives the values by the name of their parameter or resource."""
    corpus = api.upload(SAMPLE)
    comparison = api.finish(api.json("/v1/comparisons", {"corpus_id": corpus, "topics": [6]}))
    model, other = api.json("/v1/models", corpus_id=corpus)["items"]
    evaluation = api.finish(api.json(f"/v1/models/{model['id']}/evaluations", {}))
    document = api.json(f"/v1/corpora/{corpus}/documents")["items"][0]
    return {
        **dict.fromkeys(["corpora", "corpus_id"], corpus),
        **dict.fromkeys(["models", "model_id"], model["id"]),
        "comparisons": comparison,
        "evaluations": evaluation,
        "jobs": model["job_id"],
        "other_id": other["id"],
        "document_id": document["id"],
        "field": "section",
        "index": 1,
        "word": "bank",
    }


def run(service: Service, options: Sequence[str]) -> int:
    """Schemathesis's exit status, after a run against this service."""
    real = json.dumps(furnish(service.api))
    hooks = {"SCHEMATHESIS_HOOKS": "tests.harness.conformance", "PYTHONPATH": str(ROOT), "REAL_IDS": real}
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{service.url}/openapi.json", *options]
    command += ["--checks", CHECKS, "--request-timeout", "60"]
    return subprocess.run(command, cwd=service.folder, env=os.environ | hooks).returncode


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--production", action="store_true", help="on Postgres and Redis, not embedded")
    ours, theirs = parser.parse_known_args()
    with running(ours.production, log_level="debug") as service:
        status = run(service, theirs)
        crashes = service.logged("crashed")
    print(*crashes, sep="\n")
    sys.exit(status or bool(crashes))


if __name__ == "__main__":
    main()
else:
    schemathesis.hook("before_call")(use_real_ids)
