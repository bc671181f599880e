"""Works out who is asking: a voter, and a hash of their address."""

import ipaddress
import logging
import re
import secrets
from contextlib import suppress

from itsdangerous import BadSignature, Signer
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, cookie_parser
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from arena.battles.pseudonyms import hashed_address, signed_in_voter
from arena.config import Access

COOKIE = "arena_voter"
_MAX_AGE = 400 * 86_400  # the most that browsers allow; each visit renews it
_ENTRANCES = {"/", "/config"}
_FORWARDING = (b"x-forwarded-", b"forwarded", b"x-real-ip", b"x-gradio-server")
_PREFIX = re.compile(r"(/[\w.~%-]+)*", re.ASCII)

_log = logging.getLogger(__name__)


class Visitors:
    """Sets `request.state.address` and `request.state.voter`, which is None without a valid cookie.

    A voter is a random id in a signed cookie, or, with sign-in, a hash of the `name` that the proxy vouches for.
    A trusted proxy also says, in `X-Forwarded-Prefix`, under which path the visitor sees the arena.
    """

    def __init__(self, app: ASGIApp, secret: str, access: Access) -> None:
        self._app = app
        self._secret = secret
        self._access = access
        self._signer = Signer(secret, salt=COOKIE)
        self._proxies = [ipaddress.ip_network(proxy, strict=False) for proxy in access.trusted_proxies]
        self._through_proxy = ProxyHeadersMiddleware(self._identify, list(map(str, self._proxies)))  # type: ignore[arg-type]
        self._has_warned = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] == "/healthz":
            return await self._app(scope, receive, send)
        if any(ipaddress.ip_address(scope["client"][0]) in proxy for proxy in self._proxies):
            return await self._through_proxy(scope, receive, send)  # type: ignore[arg-type]
        self._drop_proxy_headers(scope)
        return await self._identify(scope, receive, send)

    def _drop_proxy_headers(self, scope: Scope) -> None:
        """Takes out what only a trusted proxy may say."""
        headers = scope["headers"]
        if not self._has_warned and any(name == b"x-forwarded-prefix" for name, _ in headers):
            self._has_warned = True
            _log.warning(
                "A request named a sub-path in X-Forwarded-Prefix, and was not believed. If it came from your proxy, "
                "add that to trusted_proxies under [access], or the page will not work."
            )
        sign_in = (self._access.sign_in_header or "").lower().encode()
        scope["headers"] = [
            (name, value) for name, value in headers if not name.startswith(_FORWARDING) and name != sign_in
        ]

    async def _identify(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        state = scope.setdefault("state", {})
        state.update(voter=None, name=None, address=hashed_address(self._secret, _network(scope["client"][0])))
        prefix = request.headers.get("x-forwarded-prefix", "").rstrip("/")
        if not _PREFIX.fullmatch(prefix):
            return await PlainTextResponse("X-Forwarded-Prefix must look like /arena.", 400)(scope, receive, send)
        scope["root_path"] = prefix
        if self._access.sign_in_header:
            name = request.headers.get(self._access.sign_in_header, "").encode("latin-1")  # as it was sent
            if not name.strip():
                return await PlainTextResponse("This arena is private. Please sign in.", 401)(scope, receive, send)
            state.update(voter=signed_in_voter(self._secret, name), name=name.decode(errors="replace"))
            return await self._app(scope, receive, send)
        state["voter"] = self._signed_voter(request)
        if scope["path"] in _ENTRANCES:
            send = self._with_cookie(send, state["voter"] or secrets.token_hex(16), scope)
        return await self._app(scope, receive, send)

    def _with_cookie(self, send: Send, voter: str, scope: Scope) -> Send:
        """Has the response set, or renew, the voter's cookie."""
        value = self._signer.sign(voter).decode()
        cookie = f"{COOKIE}={value}; Max-Age={_MAX_AGE}; Path={scope['root_path'] or '/'}; HttpOnly; SameSite=Lax"
        if scope["scheme"] == "https":
            cookie += "; Secure"

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.append("Set-Cookie", cookie)
                headers["Cache-Control"] = "no-store"
            await send(message)

        return send_with_cookie

    def _signed_voter(self, request: HTTPConnection) -> str | None:
        """The voter in a cookie of ours. An arena higher up on the same host has one of that name, so all are tried."""
        for cookie in ";".join(request.headers.getlist("cookie")).split(";"):
            if value := cookie_parser(cookie).get(COOKIE):
                with suppress(BadSignature):
                    return self._signer.unsign(value).decode()
        return None


def _network(host: str) -> str:
    """What a rate limit applies to: an address, or the /64 that one IPv6 subscriber has to choose from."""
    with suppress(ValueError):
        address = ipaddress.IPv6Address(host)
        return str(address.ipv4_mapped or ipaddress.ip_network((address, 64), strict=False))
    return host
