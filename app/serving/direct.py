"""A short way through the framework, whose own takes longer than tagging a sentence."""

from collections.abc import Callable, Coroutine
from typing import Any, get_type_hints

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import ValidationError

from app.serving.responses import JSON


class DirectRoute(APIRoute):
    """For an endpoint of `model_id` and a JSON `request`. Anything but a valid one takes the usual way."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        usual, body = super().get_route_handler(), get_type_hints(self.endpoint)["request"]

        async def handle(request: Request) -> Response:
            if request.headers.get("content-type") != JSON:
                return await usual(request)
            try:
                parsed = body.model_validate_json(await request.body())
            except ValidationError:
                return await usual(request)
            return await self.endpoint(request.path_params["model_id"], parsed)

        return handle
