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

from benchmarks.service import ROOT, SAMPLE, Service, running

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def use_real_ids(_: object, case: schemathesis.Case, __: object) -> None:
    """Point most requests at things that exist, since random ids get no further than a 404."""
    if case.method == "DELETE" or zlib.crc32(ascii([case.path_parameters, case.body]).encode()) % 8 == 1:
        return
    real = json.loads(os.environ["REAL_IDS"])
    real["id"] = real.get(case.path.split("/")[2] if case.path.startswith("/v1/") else "", "none")
    for part in (case.path_parameters, case.body):
        if isinstance(part, dict):
            part.update(
                {
                    name: real[name]
                    for name in real.keys() & part.keys()
                    if name != "id" or part is not case.body
                }
            )


def run(service: Service, options: Sequence[str]) -> int:
    """Schemathesis's exit status, after a run against this service."""
    corpus_id = service.api.upload(SAMPLE)
    model = service.api.json(f"/v1/models/{service.api.train(corpus_id, topics=6)}")
    document = service.api.json(f"/v1/corpora/{corpus_id}/documents")["items"][0]
    real = {"corpora": corpus_id, "models": model["id"], "jobs": model["job_id"], "corpus_id": corpus_id}
    real |= {"model_id": model["id"], "document_id": document["id"], "topic": 1, "word": "bank"}
    hooks = {
        "SCHEMATHESIS_HOOKS": "benchmarks.conformance",
        "PYTHONPATH": str(ROOT),
        "REAL_IDS": json.dumps(real),
    }
    command = [
        sys.executable,
        "-m",
        "schemathesis.cli",
        "run",
        f"{service.url}/openapi.json",
        "--checks",
        CHECKS,
    ]
    return subprocess.run([*command, *options], cwd=service.folder, env=os.environ | hooks).returncode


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
