"""No request passes over a query parameter."""

import re

import pytest


@pytest.fixture(scope="module")
def operations(api):
    """Each operation's method, a path for it, and the schemas of its query parameters."""
    return [
        (
            method,
            re.sub(r"\{\w+\}", "0", path),
            {
                each["name"]: each["schema"]
                for each in operation.get("parameters", [])
                if each["in"] == "query"
            },
        )
        for path, methods in api.json("/openapi.json")["paths"].items()
        for method, operation in methods.items()
    ]


def refusal(response):
    assert (response.status_code, response.headers["content-type"]) == (422, "application/problem+json")
    return response.json()["detail"]


def test_every_operation_refuses_an_unknown_one_and_lists_those_that_it_documents(api, operations):
    assert len(operations) > 60
    for method, path, documented in operations:
        detail = refusal(api.request(method, path, params={"from": "2023-01-01"}, json={"documents": []}))
        taken = ", ".join(sorted(documented)) or "none"
        assert detail == f"This request has no query parameter 'from'. It takes {taken}."


def test_only_lists_may_be_repeated(api, operations):
    lists = set()
    for method, path, documented in operations:
        for name, schema in documented.items():
            detail = api.request(method, path, params={name: ["a=b", "a=b"]}).json()["detail"]
            is_refused = f"{name!r} takes one value" in detail
            assert is_refused == (schema.get("type") != "array"), (path, name)
            lists |= set() if is_refused else {name}
    assert {"meta", "contains", "field"} <= lists


@pytest.mark.parametrize(
    ("path", "named"),
    [
        ("models/{model}/impact?field=subject&from=2023-01-01", "'from'"),
        ("corpora/{corpus}/documents?meta=subject=pets", "'meta'"),
        ("models/{model}/documents?corpus_id={corpus}&corpus_id=other", "'corpus_id'"),
        ("models/{model}/exports/pyldavis?topic=0", "'topic'"),
        ("models/{model}/documents?min_share=0.5", "`min_share`"),
        ("models/{model}/documents/pets-0?id=pets-1", "`id`"),
        ("models/{model}/phi?names=false", "`names=false`"),
    ],
)
def test_a_parameter_that_does_not_apply_is_named(api, model_id, corpus_id, path, named):
    assert named in refusal(api.get("/v1/" + path.format(model=model_id, corpus=corpus_id)))


def test_a_field_of_a_form_cannot_be_repeated(api):
    files = {"file": ("a.csv", b"a,b\ncat,dog\n")}
    assert "'text_column'" in refusal(api.post("/v1/corpora", files=files, data={"text_column": ["a", "b"]}))


def test_a_link_to_a_page_may_carry_any(api):
    assert [api.get(page, params={"utm_source": "mail"}).status_code for page in ("/", "/docs")] == [200, 200]
