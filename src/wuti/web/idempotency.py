"""A request that is sent again under the same `Idempotency-Key` gets the first one's answer, and changes nothing."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute

_KEPT = 32


class IdempotentRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def once(request: Request) -> Response:
            if not (key := request.headers.get("idempotency-key")):
                return await handle(request)
            await request.body()  # A connection that breaks halfway must not take the key.
            answers: dict[str, asyncio.Task[Response]] = request.app.state.site.answers
            if key not in answers:
                answers[key] = asyncio.create_task(handle(request))
                for old in list(answers)[:-_KEPT]:
                    del answers[old]
            try:
                return await asyncio.shield(answers[key])
            except Exception:
                answers.pop(key, None)  # Nothing was stored, so it may be tried again.
                raise

        return once
