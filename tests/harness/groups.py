"""A pytest plugin for `--dist loadgroup`, so that each shared service is started by few processes.

A group runs in one process, in order. It is the tests of one shared service, or else those of one folder.
"""

import pytest

# `customised` goes with `production`, since some tests take a model from one to the other.
GROUP_OF_FIXTURE = {
    "keyed": "front",
    "production": "production",
    "customised": "production",
    "embedded": "embedded",
    "cluster": "cluster",
    "alone": "alone",
}
# All tests of the embedded service would take too long for one process, so these folders get another.
SECOND_EMBEDDED = {"client", "encoder", "front", "mentions"}
# These start first, so that the short groups are left to even out the processes at the end.
LONGEST = [
    "front",
    "embedded",
    "second embedded",
    "cluster",
    "production",
    "service",
    "alone",
    "faults",
    "serving",
    "em",
    "encoder",
]


def group_of(item: pytest.Function) -> str:
    parameters, folder = item.callspec.params if hasattr(item, "callspec") else {}, item.path.parent.name
    # These two fixtures stand for the one that their parameter names.
    used = [*item.fixturenames, parameters.get("service"), parameters.get("victim")]
    group = next((group for name, group in GROUP_OF_FIXTURE.items() if name in used), folder)
    return "second embedded" if group == "embedded" and folder in SECOND_EMBEDDED else group


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Function]) -> None:
    places = {group: place for place, group in enumerate(LONGEST)}
    items.sort(key=lambda item: (places.get(group_of(item), len(places)), item.path))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group_of(item)))
