"""A route that skips FastAPI's dependency resolution, which costs more than tagging a sentence."""

from collections.abc import Callable, Coroutine
from typing import Any, get_type_hints

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.routing import APIRoute, iter_route_contexts

from app.http.responses import JSON


class DirectRoute(APIRoute):
    """For an endpoint of `model_id` and a JSON `request`. FastAPI still explains an invalid request."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        usual, body = super().get_route_handler(), get_type_hints(self.endpoint)["request"]

        async def handle(request: Request) -> Response:
            if request.headers.get("content-type") != JSON:
                return await usual(request)
            try:
                parsed = body.model_validate(orjson.loads(await request.body()))
            except (ValueError, RecursionError):  # The request keeps its body.
                return await usual(request)
            return await self.endpoint(request.path_params["model_id"], parsed)

        return handle


def refuse_skipped_dependencies(api: FastAPI) -> None:
    """Stops the app from starting if a direct route has a dependency: its own, a router's or the app's."""
    for route in iter_route_contexts(api.routes):
        if isinstance(route.original_route, DirectRoute) and route.dependant.dependencies:
            raise TypeError(f"{route.path} is a DirectRoute, which would skip its dependencies.")
