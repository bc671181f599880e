"""Knows whether anyone reads a queued event's frames. Gradio runs the event, and so the models, either way."""

import asyncio
import time
from collections import Counter

from starlette.datastructures import QueryParams
from starlette.types import ASGIApp, Receive, Scope, Send

from arena.battles import live_turn

_STREAM = "/gradio_api/queue/data"
_POLL_SECONDS = 0.05


class Listeners:
    def __init__(self) -> None:
        self._open: Counter[str | None] = Counter()  # streams, by their session

    def middleware(self, app: ASGIApp) -> ASGIApp:
        async def counting(scope: Scope, receive: Receive, send: Send) -> None:
            if scope.get("path") != _STREAM:
                return await app(scope, receive, send)
            session = Counter([QueryParams(scope["query_string"]).get("session_hash")])
            self._open += session
            try:
                return await app(scope, receive, send)
            finally:
                self._open -= session

        return counting

    async def arrives(self, session: str | None) -> bool:
        """Whether the session's stream is open, or is opened in the time that a turn waits for that."""
        deadline = time.monotonic() + live_turn.UNOPENED_SECONDS
        while session not in self._open and time.monotonic() < deadline:
            await asyncio.sleep(_POLL_SECONDS)
        return session in self._open
