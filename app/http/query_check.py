"""Refusing the query parameters that a route would pass over, and so answer another question."""

from collections.abc import Callable, Iterator
from typing import Any, get_origin

from fastapi import Request
from fastapi.dependencies.models import Dependant
from pydantic import BaseModel

from store.problems import Problem

# For each endpoint, its query parameters and whether each may be repeated.
_parameters: dict[Callable[..., Any], dict[str, bool]] = {}


async def check_query(request: Request) -> None:
    """A dependency of all routes. Pages are left alone, since links to them gain parameters on the way."""
    route = request.scope["route"]
    if not (request.query_params and route.include_in_schema):
        return
    if route.endpoint not in _parameters:
        types = _declared(route.dependant)
        _parameters[route.endpoint] = {name: get_origin(type) is list for name, type in types}
    may_repeat = _parameters[route.endpoint]
    for name in request.query_params:
        if name not in may_repeat:
            taken = ", ".join(sorted(may_repeat)) or "none"
            raise Problem(422, f"This request has no query parameter {name[:100]!r}. It takes {taken}.")
        if not may_repeat[name] and len(request.query_params.getlist(name)) > 1:
            raise Problem(422, f"The query parameter {name!r} takes one value. Give it once.")


def _declared(dependant: Dependant) -> Iterator[tuple[str, Any]]:
    """The name and type of each query parameter, also of those in dependencies and in pydantic models."""
    for parameter in dependant.query_params:
        annotation = parameter.field_info.annotation
        if isinstance(annotation, type) and issubclass(annotation, BaseModel):
            yield from ((name, field.annotation) for name, field in annotation.model_fields.items())
        else:
            yield parameter.alias, annotation
    for dependency in dependant.dependencies:
        yield from _declared(dependency)
