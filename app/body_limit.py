"""The framework refuses a large body in plain text; this says it as a problem that names the limit."""

from starlette.middleware.body_limit import MAX_BODY_SIZE_SCOPE_KEY
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.errors import MEDIA_TYPE, respond, too_large


class BodyLimitProblems:
    """Replaces every 413 that is not a problem yet."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        replaced = False

        async def replace(message: Message) -> None:
            nonlocal replaced
            if (
                message.get("status") == 413
                and (b"content-type", MEDIA_TYPE.encode()) not in message["headers"]
            ):
                replaced = True
                await respond(too_large(scope[MAX_BODY_SIZE_SCOPE_KEY]))(scope, receive, send)
            elif not replaced:
                await send(message)

        await self._app(scope, receive, replace)
