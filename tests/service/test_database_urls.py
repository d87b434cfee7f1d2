"""What a database's URL may say."""

import pytest

from store.postgres import parameters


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
