"""Knows a voter by a signed cookie, which survives a refresh and a restart and cannot be forged."""

import secrets

from itsdangerous import BadSignature, Signer
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "arena_voter"
_MAX_AGE = 400 * 86_400  # the most that browsers allow; each visit renews it
_ENTRANCES = {"/", "/config"}


class VoterCookie:
    """Sets `request.state.voter`: a random id, or None for a request without a valid cookie."""

    def __init__(self, app: ASGIApp, secret: str) -> None:
        self._app = app
        self._signer = Signer(secret, salt=COOKIE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        try:
            voter = self._signer.unsign(HTTPConnection(scope).cookies.get(COOKIE, "")).decode()
        except BadSignature:
            voter = None
        scope.setdefault("state", {})["voter"] = voter
        if scope["path"] not in _ENTRANCES:
            return await self._app(scope, receive, send)

        value = self._signer.sign(voter or secrets.token_hex(16)).decode()
        cookie = f"{COOKIE}={value}; Max-Age={_MAX_AGE}; Path=/; HttpOnly; SameSite=Lax"

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.append("Set-Cookie", cookie + "; Secure" * (scope["scheme"] == "https"))
                headers["Cache-Control"] = "no-store"
            await send(message)

        return await self._app(scope, receive, send_with_cookie)
