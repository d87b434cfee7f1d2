"""Redis, Postgres, the disk and the API itself fail."""

import resource
import socket
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from operator import call

import psycopg
import pytest
import rq

from store.postgres import SILENCE_SECONDS
from tests.harness.backends import PGBOUNCER, PgBouncer, free_port, listening, refusing_port, until
from tests.harness.service import Service

TEXT = {"documents": [{"text": "cat dog bank"}]}
LARGE = b"cat dog pet\n" * 500_000


def tag(victim):
    return victim.api.post(f"/v1/models/{victim.model_id}/tag", json=TEXT)


def wake_ups_are_taken(cluster):
    """Whether, after a new job, an RQ worker empties the queue of wake-ups."""
    cluster.api.upload(["cat dog"])
    queue = rq.Queue("contopic-cpu", cluster.service.redis.client)
    return until(lambda: queue.key.encode() in queue.connection.smembers("rq:queues") and not queue.count, 30)


def test_without_redis_jobs_and_tagging_go_on(cluster):
    redis, api, expected = cluster.service.redis, cluster.api, tag(cluster).json()
    before = cluster.order()
    redis.client.flushall()
    redis.stop()
    meanwhile = cluster.order()
    assert tag(cluster).json() == expected
    assert api.json("/ready")["redis"] == "unreachable"
    assert cluster.ends_well(before)
    assert cluster.ends_well(meanwhile)
    redis.start()
    until(lambda: api.json("/ready")["redis"] == "ok")
    assert wake_ups_are_taken(cluster)


def test_stored_arrays_are_read_through_a_bounded_cache(cluster):
    redis = cluster.service.redis.client
    for _ in range(4):
        cluster.api.json(f"/v1/models/{cluster.api.train(cluster.corpus_id, topics=16)}/documents")
    sizes = [redis.strlen(key) for key in redis.keys("contopic:chunk:*")]
    assert 0 < sum(sizes) <= cluster.service.settings["redis_cache_bytes"]


def test_without_postgres_requests_are_told_to_retry_and_jobs_resume(cluster):
    api, (accepted, runner) = cluster.api, cluster.interrupt()
    cluster.service.postgres.stop()
    runner.resume()
    answers = [api.get("/ready"), api.get("/v1/models"), api.post("/v1/corpora", json=TEXT)]
    alive, metrics = api.get("/health"), api.get("/metrics")
    cluster.service.postgres.start()
    assert {(answer.status_code, answer.headers["retry-after"]) for answer in answers} == {(503, "2")}
    assert alive.status_code == 200
    assert "contopic_database_up 0.0" in metrics.text
    assert cluster.ends_well(accepted)


def test_a_frozen_postgres_is_an_outage_and_no_hang(cluster):
    api = cluster.api
    requests = [partial(api.get, "/ready"), partial(tag, cluster), partial(api.get, "/metrics")]
    with ThreadPoolExecutor(len(requests)) as pool:
        assert {answer.status_code for answer in pool.map(call, requests * 3)} == {200}
        with cluster.service.postgres.frozen():
            until(lambda: tag(cluster).status_code == 503, 30)
            ready, tagged, metrics = pool.map(call, requests, timeout=30)
    assert (ready.status_code, tagged.status_code) == (503, 503)
    assert "contopic_database_up 0.0" in metrics.text
    until(lambda: api.get("/ready").status_code == 200, 30)
    assert api.upload(["cat dog"])


def test_a_slow_statement_is_not_taken_for_an_outage(cluster):
    with psycopg.connect(cluster.service.settings["database_url"]) as other, ThreadPoolExecutor() as pool:
        other.execute("LOCK TABLE corpora")
        listing = pool.submit(cluster.api.get, "/v1/corpora")
        other.execute("SELECT pg_sleep(%s)", [SILENCE_SECONDS + 0.5])
        other.commit()
        assert listing.result().status_code == 200


def test_an_upload_cut_off_by_the_apis_death_leaves_nothing(victim):
    service, before, tags = victim.service, victim.api.json("/v1/corpora"), tag(victim).json()
    head = "POST /v1/corpora?filename=a.txt HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000\r\n\r\n"
    with socket.create_connection(("127.0.0.1", service.port)) as connection:
        connection.sendall(head.encode() + LARGE)
        until(lambda: service.sql("SELECT 1 FROM chunks JOIN folders ON id = folder WHERE job_id IS NULL"))
        service.kill(service.server)
    service.start()
    assert victim.api.json("/v1/corpora") == before
    assert tag(victim).json() == tags
    assert victim.collects_leftovers()


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_sqlite_with_no_room_refuses_an_upload_and_recovers(alone):
    api, before = alone.api, alone.api.json("/v1/corpora")
    resource.prlimit(alone.worker.pid, resource.RLIMIT_FSIZE, (1 << 20, resource.RLIM_INFINITY))
    refusal, tags = api.post("/v1/corpora?filename=a.txt", content=LARGE), tag(alone)
    resource.prlimit(alone.worker.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert (refusal.status_code, tags.status_code) == (503, 200)
    assert api.json("/v1/corpora") == before
    assert alone.ends_well(alone.order())


def test_postgres_with_no_room_fails_the_job_and_serves_none_of_it(cluster):
    cluster.service.sql(
        """CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
        CREATE TRIGGER no_room BEFORE INSERT ON chunks FOR EACH ROW
            WHEN (NEW.name = 'index') EXECUTE FUNCTION no_room()"""
    )
    accepted = cluster.api.json("/v1/models", {"corpus_id": cluster.corpus_id, "topics": 2})
    job = cluster.api.wait(accepted["job_id"])
    cluster.service.sql("DROP FUNCTION no_room CASCADE")
    assert "out of space" in job["error"]["detail"]
    assert cluster.api.get(f"/v1/models/{accepted['id']}/phi").status_code == 409


def test_a_delete_that_races_a_job_loses_or_wins_whole(victim, pets_and_finance):
    api = victim.api
    for _ in range(5):
        corpus_id = api.upload(pets_and_finance)
        with ThreadPoolExecutor() as pool:
            deleting = pool.submit(api.delete, f"/v1/corpora/{corpus_id}")
            ordered = api.post("/v1/models", json={"corpus_id": corpus_id, "topics": 2})
        assert (ordered.status_code, deleting.result().status_code) in [(202, 409), (404, 204)]
        if ordered.status_code == 202:
            assert len(api.json(f"/v1/models/{api.finish(ordered.json())}/documents")["items"]) == 40


def test_replicas_and_workers_start_at_once_behind_pgbouncer(require, cluster, tmp_path, pets_and_finance):
    require(PGBOUNCER, "PgBouncer")
    postgres = cluster.service.postgres
    with PgBouncer(postgres) as pooler, Service(tmp_path, checkpoint_seconds=0) as fresh:
        # The first of the URL's hosts is down.
        hosts = f"{refusing_port()},127.0.0.1:{pooler.port}"
        fresh.settings["database_url"] = postgres.new_database().replace(f":{postgres.port}/", f":{hosts}/")
        port = free_port()
        others = [*fresh.keep_workers(2), fresh.spawn("serve", "--port", str(port))]
        api = fresh.start().api
        model_id = api.train(api.upload(pets_and_finance), topics=2, passes=20)
        until(lambda: listening(port))
        assert len(api.json(f"http://127.0.0.1:{port}/v1/models/{model_id}/documents")["items"]) == 40
        assert [process.poll() for process in others] == [None] * 3
        # The pooler's next client finds the session as it was.
        assert fresh.sql("SHOW idle_in_transaction_session_timeout") == ["0"]
