"""What a database's URL may say, and what may stand in front of the database."""

import pytest

from store.postgres import parameters
from tests.harness.backends import PGBOUNCER, PgBouncer, free_port
from tests.harness.service import Service


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("postgresql://db/topics", {"host": "db", "dbname": "topics", "connect_timeout": 3}),
        ("postgres://db/topics?connect_timeout=20", {"connect_timeout": "20"}),
        ("postgresql+psycopg://me:100% a%40b@db/topics", {"user": "me", "password": "100% a@b"}),
        ("postgresql://a:1,[::1]:2/topics", {"host": "a,::1", "port": "1,2"}),
    ],
)
def test_a_url_is_read_as_libpq_reads_it(url, expected):
    assert parameters(url).items() >= expected.items()


def test_the_service_works_behind_pgbouncer_as_the_second_of_two_hosts(
    require, production, tmp_path, pets_and_finance
):
    require(PGBOUNCER, "PgBouncer")
    name = production.postgres.new_database().rpartition("/")[2]
    with PgBouncer(production.postgres) as pooler:
        url = f"postgresql://contopic@127.0.0.1:{free_port()},127.0.0.1:{pooler.port}/{name}"
        with Service(tmp_path, database_url=url, checkpoint_seconds=0) as service:
            service.keep_workers(1)
            api = service.start().api
            model_id = api.train(api.upload(pets_and_finance), topics=2, passes=20)
            for _ in range(10):
                assert len(api.json(f"/v1/models/{model_id}/documents")["items"]) == 40
            # The pooler's next client finds the session as it was.
            assert service.sql("SHOW idle_in_transaction_session_timeout") == ["0"]
