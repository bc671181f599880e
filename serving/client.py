"""A streaming client for OpenAI-compatible chat servers."""

import json
import re
from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import aiohttp
from aiohttp.http_exceptions import HttpProcessingError

from serving.chat import Delta, Endpoint, Failure, Finish, Message, ModelError, Sampling
from serving.dialects import Dialect, recognise, sampling_fields
from serving.reasoning import ThinkSplitter

MAX_ANSWER_CHARS = 1_000_000
_MAX_DETAIL_CHARS = 1000
_PROBE_TIMEOUT = aiohttp.ClientTimeout(total=5)
_FAILED_FINISHES = {"abort", "error"}
_TOO_LONG = re.compile(r"context[ _](length|size|window)|maximum (model )?length|max_model_len|too long", re.I)
_FAILURE_BY_STATUS = {
    401: Failure.UNAUTHORISED,
    403: Failure.UNAUTHORISED,
    404: Failure.UNKNOWN_MODEL,
    429: Failure.OVERLOADED,
    503: Failure.OVERLOADED,
}


class ChatClient:
    """Shares connections among all requests. Use it as an async context manager."""

    def __init__(self, silence_seconds: float = 120) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(sock_connect=10, sock_read=silence_seconds),
            read_bufsize=MAX_ANSWER_CHARS,  # also bounds a line, and a server may send a whole answer in one
        )
        self._dialects: dict[Endpoint, Dialect] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def probe(self, endpoint: Endpoint) -> list[str]:
        """The ids of the server's models. Unlike `/health`, this proves the key and shows the kind of server."""
        with _as_model_error(endpoint):
            async with self._session.get(
                f"{endpoint.url}/models", headers=_headers(endpoint), timeout=_PROBE_TIMEOUT, allow_redirects=False
            ) as response:
                await _raise_for_status(response)
                cards = json.loads(await response.read())["data"]
                self._dialects[endpoint] = recognise(cards[0]) if cards else Dialect.OPENAI
                return [card["id"] for card in cards]

    async def stream(
        self, endpoint: Endpoint, messages: Sequence[Message], sampling: Sampling
    ) -> AsyncGenerator[Delta | Finish, None]:
        """Yields deltas and then one `Finish`, or raises `ModelError`. Closing it early cancels the request."""
        body = {
            "model": endpoint.model,
            "messages": messages,
            "stream": True,
            "stream_options": {"include_usage": True},
            **sampling_fields(sampling, await self._dialect(endpoint)),
        }
        with _as_model_error(endpoint):
            async with self._session.post(
                f"{endpoint.url}/chat/completions", json=body, headers=_headers(endpoint), allow_redirects=False
            ) as response:
                await _raise_for_status(response)
                async for event in _read_answer(response.content):
                    yield event

    async def _dialect(self, endpoint: Endpoint) -> Dialect:
        if endpoint not in self._dialects:
            try:
                await self.probe(endpoint)
            except ModelError as error:
                # A server that is down or slow could be of any kind; one that will not list its models is a plain API.
                if error.failure in {Failure.UNREACHABLE, Failure.TIMEOUT}:
                    raise
                if error.failure not in {Failure.OVERLOADED, Failure.SERVER_ERROR}:
                    self._dialects[endpoint] = Dialect.OPENAI
        return self._dialects.get(endpoint, Dialect.OPENAI)


async def _read_answer(lines: aiohttp.StreamReader) -> AsyncIterator[Delta | Finish]:
    splitter = ThinkSplitter()
    reason: str | None = None
    usage: dict[str, Any] = {}
    size = 0
    async for line in lines:
        if not line.startswith(b"data:"):
            continue
        data = line.removeprefix(b"data:").strip()
        if data == b"[DONE]":
            break
        chunk = json.loads(data or b"{}")
        if chunk.get("error"):
            raise ModelError(Failure.SERVER_ERROR, json.dumps(chunk["error"]))
        usage = chunk.get("usage") or usage
        for choice in chunk.get("choices") or ():
            reason = choice.get("finish_reason") or reason
            fields = choice.get("delta") or {}
            split = splitter.feed(fields.get("content") or "")
            reasoning = (fields.get("reasoning") or fields.get("reasoning_content") or "") + split.reasoning
            size += len(split.text) + len(reasoning)
            if size > MAX_ANSWER_CHARS:
                raise ModelError(Failure.BROKEN_STREAM, f"the answer passed {MAX_ANSWER_CHARS:,} characters")
            if split.text or reasoning:
                yield Delta(split.text, reasoning)
    # An engine that dies still sends HTTP 200 and [DONE]: only a finish reason proves that the answer is whole.
    if reason is None:
        raise ModelError(Failure.BROKEN_STREAM, "the stream ended without a finish reason")
    if reason in _FAILED_FINISHES:
        raise ModelError(Failure.SERVER_ERROR, f"finish reason {reason}")
    if (rest := splitter.flush()) != Delta():
        yield rest
    counts = (usage.get("prompt_tokens"), usage.get("completion_tokens"))
    yield Finish(str(reason), *(None if count is None else int(count) for count in counts))


def _headers(endpoint: Endpoint) -> dict[str, str]:
    return {"Authorization": f"Bearer {endpoint.api_key}"} if endpoint.api_key else {}


async def _raise_for_status(response: aiohttp.ClientResponse) -> None:
    if response.status == 200:
        return
    body = (await response.content.read(65536)).decode(errors="replace")
    if response.status in _FAILURE_BY_STATUS:
        failure = _FAILURE_BY_STATUS[response.status]
    elif response.status >= 500:
        failure = Failure.SERVER_ERROR
    else:
        failure = Failure.TOO_LONG if _TOO_LONG.search(body) else Failure.REJECTED
    raise ModelError(failure, f"HTTP {response.status}: {body.strip()}")


@contextmanager
def _as_model_error(endpoint: Endpoint) -> Iterator[None]:
    """Turns whatever a request can raise into a `ModelError` whose detail is short and free of the key."""
    try:
        yield
    except ModelError as error:
        failure, detail = error.failure, error.detail
    except TimeoutError:
        failure, detail = Failure.TIMEOUT, "the server went silent"
    except aiohttp.ClientConnectorError as error:
        failure, detail = Failure.UNREACHABLE, str(error)
    except (aiohttp.ClientError, HttpProcessingError) as error:
        failure, detail = Failure.BROKEN_STREAM, str(error)
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        failure, detail = Failure.BROKEN_STREAM, f"not an OpenAI-style reply ({error!r})"
    else:
        return
    if endpoint.api_key:
        detail = detail.replace(endpoint.api_key, "[key]")
    raise ModelError(failure, detail[:_MAX_DETAIL_CHARS])
