"""What is left of a deleted corpus or model."""

import pytest

from tests.harness.backends import until

SECRET = "zanzibarquux"


def test_redis_keeps_nothing_of_a_deleted_model(production, pets_and_finance):
    api, redis = production.api, production.redis.client
    model_id = api.train(api.upload([*pets_and_finance, *[f"cat {SECRET}"] * 9]), topics=2)
    [folder] = production.sql("SELECT folder FROM models WHERE id = :id", id=model_id)
    api.json(f"/v1/models/{model_id}/topics"), api.json(f"/v1/models/{model_id}/quality")

    def traces():
        return [key for key in redis.keys("contopic:chunk:*") if SECRET.encode() in (redis.get(key) or b"")]

    assert traces()
    api.delete(f"/v1/models/{model_id}").raise_for_status()
    until(lambda: not traces() and not redis.keys(f"*{folder}*"), 30)


@pytest.mark.both_databases
def test_a_job_forgets_the_names_and_ids_of_its_deleted_corpus(service, api):
    twice = "".join(f'{{"id": "{SECRET}", "text": "{text}"}}\n' for text in ("cat", "dog"))
    corpus = api.post(f"/v1/corpora?filename={SECRET}.jsonl&id_column=id", content=twice).json()
    assert SECRET in api.wait(corpus["job_id"])["error"]["detail"]
    api.delete(f"/v1/corpora/{corpus['id']}").raise_for_status()
    job = api.json(f"/v1/jobs/{corpus['job_id']}")
    assert (job["status"], job["error"]["status"]) == ("failed", 410)
    stored = service.sql("SELECT payload FROM jobs") + service.sql("SELECT error FROM jobs")
    assert SECRET not in str(stored)


def test_sqlites_files_keep_nothing_of_deleted_text(embedded, pets_and_finance):
    def traces():
        return [file for file in embedded.folder.glob("contopic.db*") if SECRET.encode() in file.read_bytes()]

    api = embedded.api
    corpus_id = api.upload([*pets_and_finance, *[f"cat {SECRET}"] * 9], filename=f"{SECRET}.json")
    model_id = api.train(corpus_id, topics=2)
    assert traces()
    api.delete(f"/v1/models/{model_id}").raise_for_status()
    api.delete(f"/v1/corpora/{corpus_id}").raise_for_status()
    until(lambda: not traces(), 30)
