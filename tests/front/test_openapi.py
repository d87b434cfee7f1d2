"""Every operation of the OpenAPI document is described, and has an example."""

import pytest


@pytest.fixture(scope="module")
def document(keyed):
    return keyed.api.json("/openapi.json")


def operations(document):
    return {
        f"{method.upper()} {path}": operation
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
    }


def unillustrated(schema, document, place):
    """The places at which a reader would be shown only a placeholder, such as "string" or 0."""
    if {"example", "examples", "enum", "const", "format"} & schema.keys() or schema.get("type") in (
        "boolean",
        "null",
    ):
        return set()
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        parts = [(document["components"]["schemas"][name], name)]
    elif "properties" in schema:
        parts = [(schema["properties"][name], f"{place}.{name}") for name in schema.get("required", [])]
    else:
        inner = [schema.get(key) for key in ("schema", "items", "additionalProperties")]
        inner += schema.get("anyOf", []) + schema.get("oneOf", [])
        parts = [(part, place) for part in inner if isinstance(part, dict)]
        if not parts:
            return {place}
    return {gap for part, name in parts for gap in unillustrated(part, document, name)}


def test_every_operation_has_a_description(document):
    assert len(operations(document)) > 50
    assert [
        name for name, operation in operations(document).items() if not operation.get("description")
    ] == []


def test_every_operation_has_an_example_of_all_that_it_requires_and_answers(document):
    gaps = set()
    for name, operation in operations(document).items():
        answers = [answer for status, answer in operation["responses"].items() if status.startswith("2")]
        for body in [operation.get("requestBody", {}), *answers]:
            for media_type, content in body.get("content", {}).items():
                gaps |= unillustrated(content, document, f"{name} {media_type}")
        for parameter in operation.get("parameters", []):
            if parameter.get("required"):
                gaps |= unillustrated(parameter, document, f"{name} {parameter['name']}")
    assert sorted(gaps) == []
