"""A pytest plugin for `--dist loadgroup`, which keeps together the tests that share servers.

A group runs in one process, in order. It is a folder's tests, except that all tests of the shared
Postgres and Redis make one group, so that only one process starts those.
"""

import pytest

BOTH_BACKENDS = "backends"
# These start first, so that the short groups are left to even out the processes at the end.
LONGEST = [BOTH_BACKENDS, "front", "faults", "service"]


def group_of(item: pytest.Function) -> str:
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    uses_production = "service" in parameters or "production" in item.fixturenames
    return BOTH_BACKENDS if uses_production else item.path.parent.name


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Function]) -> None:
    places = {group: place for place, group in enumerate(LONGEST)}
    items.sort(key=lambda item: places.get(group_of(item), len(places)))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group_of(item)))
