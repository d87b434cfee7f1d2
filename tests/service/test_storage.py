"""The schema, and copies of the database."""

import subprocess
import sys

import numpy as np
import pytest

from tests.harness.backends import postgres_program
from tests.harness.service import ROOT, Service

pytestmark = pytest.mark.both_databases


def test_the_migrations_give_the_schema_that_the_tables_declare(service):
    subprocess.run([sys.executable, "-m", "alembic", "check"], cwd=ROOT, env=service.environment, check=True)


def copy(service, folder):
    """Back up a running service as the manual says, and give the settings of the restored copy."""
    if url := service.settings.get("database_url"):
        restored = service.postgres.new_database()
        # Compressing the encoder that other tests have stored would take ten seconds.
        dump = subprocess.check_output([postgres_program("pg_dump"), "--format=custom", "--compress=0", url])
        restore = [
            postgres_program("pg_restore"),
            "--clean",
            "--if-exists",
            "--single-transaction",
            "-d",
            restored,
        ]
        subprocess.run(restore, input=dump, check=True)
        service.redis.client.flushall()  # Or the cache would answer for the copy.
        return {"database_url": restored, "redis_url": service.redis.url}
    service.copy_sqlite(folder / "contopic.db")
    return {}


def test_a_new_process_on_a_restored_backup_answers_the_same(service, api, model_id, agree, tmp_path):
    model = f"/v1/models/{model_id}"
    with Service(tmp_path, **copy(service, tmp_path)) as restored:
        assert np.array_equal(restored.start().api.phi(model_id), api.phi(model_id))
        for path in ("", "/topics", "/documents/pets-3", "/quality"):
            assert restored.api.json(f"{model}{path}") == api.json(f"{model}{path}")
        stored = api.json(f"{model}/documents/pets-3")
        agree(stored, *restored.api.json(f"{model}/tag", {"documents": [stored["text"]]})["results"])
