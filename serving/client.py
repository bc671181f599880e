"""A streaming client for OpenAI-compatible chat servers."""

import asyncio
import json
import re
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, aclosing, contextmanager
from dataclasses import replace
from functools import cache
from http import HTTPStatus
from typing import Any, Self

import aiohttp
from aiohttp.http_exceptions import HttpProcessingError

from serving.chat import Delta, Endpoint, Failure, Finish, Message, ModelError, Sampling
from serving.dialects import Dialect, model_id, recognise, request_fields
from serving.proxies import proxy_for
from serving.reasoning import Lead, expected_lead
from serving.server_errors import http_error
from serving.streams import read_answer

_MAX_ERROR_BYTES = 65536
_MAX_DETAIL_CHARS = 1000
_PROBE_TIMEOUT = aiohttp.ClientTimeout(total=5)
_PASSWORD_IN_URL = re.compile(r"(?<=//)[^/\s]+@")


class ChatClient:
    """Shares connections among all requests. Use it as an async context manager."""

    def __init__(self) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(sock_connect=10),
        )
        self._dialects: dict[tuple[str, str], Dialect] = {}  # by URL and model
        self._proxy_for = cache(proxy_for)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def probe(self, endpoint: Endpoint) -> list[str]:
        """The ids of the server's models. Unlike `/health`, this tries the key and shows the kind of server."""
        with _as_model_error(endpoint):
            async with self._send("GET", endpoint, "models", timeout=_PROBE_TIMEOUT) as response:
                await _raise_for_status(response)
                cards = json.loads(await response.read())["data"]
                self._dialects[endpoint.url, endpoint.model] = recognise(cards[0]) if cards else Dialect.OPENAI
                return [model_id(card, wanted=endpoint.model) for card in cards]

    async def fields(self, endpoint: Endpoint, sampling: Sampling) -> dict[str, Any]:
        """All that a request to this server holds beside the model, the messages and `stream`."""
        fields = request_fields(sampling, await self._dialect(endpoint))
        return {name: value for name, value in fields.items() if name not in endpoint.omit}

    async def stream(
        self,
        endpoint: Endpoint,
        messages: Sequence[Message],
        sampling: Sampling,
        first_token_seconds: float | None = None,
        stall_seconds: float | None = None,
        thinks_first: bool = False,
    ) -> AsyncGenerator[Delta | Finish, None]:
        """Yields deltas and then one `Finish`, or raises `ModelError`. Closing it early cancels the request.

        `thinks_first` says that the model's replies begin with reasoning that no tag opens.
        """
        fields = await self.fields(endpoint, sampling)
        body = {"model": endpoint.model, "messages": messages, "stream": True, **fields}
        with _as_model_error(endpoint):
            async with aclosing(self._request(endpoint, body, expected_lead(thinks_first, messages))) as events:
                patience = first_token_seconds  # keep-alive comments and empty deltas do not reset it
                while True:
                    async with asyncio.timeout(patience):
                        event = await anext(events)
                    if isinstance(event, Finish):
                        yield replace(event, sent=fields)
                        return
                    yield event
                    patience = stall_seconds

    async def _request(
        self, endpoint: Endpoint, body: dict[str, Any], lead: Lead
    ) -> AsyncGenerator[Delta | Finish, None]:
        async with self._send("POST", endpoint, "chat/completions", json=body) as response:
            await _raise_for_status(response)
            async for event in read_answer(response.content, lead):
                # While the caller rests, tokens gather in the kernel and then cost one read instead of one each.
                transport = response.connection.transport if response.connection else None
                if transport:
                    transport.pause_reading()
                yield event
                if transport and not transport.is_closing():
                    transport.resume_reading()

    def _send(
        self, method: str, endpoint: Endpoint, path: str, **options: Any
    ) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
        base, mark, query = endpoint.url.partition("?")
        return self._session.request(
            method,
            f"{base}/{path}{mark}{query}",
            headers=_headers(endpoint),
            proxy=self._proxy_for(endpoint.url),
            allow_redirects=False,
            **options,
        )

    async def _dialect(self, endpoint: Endpoint) -> Dialect:
        server = (endpoint.url, endpoint.model)
        if server not in self._dialects:
            try:
                await self.probe(endpoint)
            except ModelError as error:
                # A server that is down or slow could be of any kind; one that will not list its models is a plain API.
                if error.failure in {Failure.UNREACHABLE, Failure.TIMEOUT}:
                    raise
                if error.failure not in {Failure.OVERLOADED, Failure.SERVER_ERROR}:
                    self._dialects[server] = Dialect.OPENAI
        return self._dialects.get(server, Dialect.OPENAI)


def _headers(endpoint: Endpoint) -> dict[str, str]:
    if not endpoint.api_key:
        return {}
    headers = {"Authorization": f"Bearer {endpoint.api_key}"}
    if "?api-version=" in endpoint.url:  # Azure's classic API, where a bearer is an Entra token
        headers["api-key"] = endpoint.api_key
    return headers


async def _raise_for_status(response: aiohttp.ClientResponse) -> None:
    if response.status == HTTPStatus.OK:
        return
    try:
        body = await response.content.readexactly(_MAX_ERROR_BYTES)
    except asyncio.IncompleteReadError as shorter:
        body = shorter.partial
    raise http_error(response.status, response.headers, body.decode(errors="replace"))


@contextmanager
def _as_model_error(endpoint: Endpoint) -> Iterator[None]:
    """Turns whatever a request can raise into a `ModelError` whose detail is short and free of secrets."""
    try:
        yield
    except ModelError as error:
        found = error
    except TimeoutError:
        found = ModelError(Failure.TIMEOUT, "the server went silent")
    except aiohttp.ClientHttpProxyError as error:
        found = ModelError(Failure.UNREACHABLE, f"the proxy answered HTTP {error.status}")
    except aiohttp.ClientProxyConnectionError as error:
        found = ModelError(Failure.UNREACHABLE, "no connection to the proxy", str(error))
    except aiohttp.InvalidURL:  # whose text can hold the proxy's password
        found = ModelError(Failure.UNREACHABLE, "its URL or the proxy's is malformed; percent-encode any password")
    except aiohttp.ClientConnectorError as error:
        found = ModelError(Failure.UNREACHABLE, "no connection", str(error))
    except (aiohttp.ClientError, HttpProcessingError) as error:
        found = ModelError(Failure.BROKEN_STREAM, "the connection broke", str(error))
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        found = ModelError(Failure.BROKEN_STREAM, "not an OpenAI-style reply", repr(error))
    else:
        return
    words = _PASSWORD_IN_URL.sub("", found.words)
    if endpoint.api_key:
        words = words.replace(endpoint.api_key, "[key]")
    raise ModelError(found.failure, found.sign, words[:_MAX_DETAIL_CHARS], found.retry_after)
