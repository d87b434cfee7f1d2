"""Routes that skip FastAPI's routing and dependency resolution, which cost more than tagging a sentence."""

from typing import get_type_hints

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.routing import APIRoute, iter_route_contexts
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.http import errors
from app.http.body_limits import MAX_STRUCTURES
from app.http.query_check import check_query
from app.http.responses import JSON
from store.settings import settings


class DirectRoute(APIRoute):
    """Marks a POST endpoint whose only arguments are `model_id` and a JSON `request`."""


class DirectRoutes:
    """Calls the endpoint of a small and valid request to a `DirectRoute`. `usual` gets all other requests."""

    def __init__(self, api: FastAPI, usual: ASGIApp) -> None:
        self._usual, self._routes = usual, []
        # A body of this size is within all the limits that `usual` checks.
        self._small_bytes = min(MAX_STRUCTURES, settings().max_request_bytes)
        for context in iter_route_contexts(api.routes):
            if isinstance(route := context.original_route, DirectRoute):
                if any(each.call is not check_query for each in context.dependant.dependencies):
                    raise TypeError(f"{route.path} is a DirectRoute, which would skip its dependencies.")
                self._routes.append((route, get_type_hints(route.endpoint)["request"]))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        for route, schema in self._routes if self._is_small_json(scope) else ():
            if path := route.path_regex.match(scope["path"]):
                scope["route"], body = route, await Request(scope, receive).body()
                try:
                    request = schema.model_validate(orjson.loads(body))
                except (ValueError, RecursionError):  # FastAPI explains what is wrong.
                    return await self._usual(scope, _replaying(body, receive), send)
                response: Response
                try:
                    response = await route.endpoint(path["model_id"], request)
                except errors.EXPECTED as error:
                    response = errors.respond(errors.explain(error))
                except Exception as error:
                    await errors.respond(errors.explain(error))(scope, receive, send)
                    raise
                return await response(scope, receive, send)
        return await self._usual(scope, receive, send)

    def _is_small_json(self, scope: Scope) -> bool:
        headers = dict(scope["headers"]) if scope.get("method") == "POST" else {}
        size = headers.get(b"content-length", b"")
        return (
            headers.get(b"content-type") == JSON.encode()
            and not scope["query_string"]  # `check_query` refuses it.
            and size.isdigit()
            and int(size) <= self._small_bytes
        )


def _replaying(body: bytes, receive: Receive) -> Receive:
    """Gives the body that has been read already, and then whatever else comes."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
