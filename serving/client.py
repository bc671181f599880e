"""A streaming client for OpenAI-compatible chat servers."""

import asyncio
import json
import re
from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Sequence
from contextlib import aclosing, contextmanager
from itertools import takewhile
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

    def __init__(self) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(sock_connect=10),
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
        self,
        endpoint: Endpoint,
        messages: Sequence[Message],
        sampling: Sampling,
        first_token_seconds: float | None = None,
        stall_seconds: float | None = None,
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
            async with aclosing(self._request(endpoint, body)) as events:
                patience = first_token_seconds  # keep-alive comments and empty deltas do not reset it
                while True:
                    async with asyncio.timeout(patience):
                        event = await anext(events)
                    yield event
                    if isinstance(event, Finish):
                        return
                    patience = stall_seconds

    async def _request(self, endpoint: Endpoint, body: dict[str, Any]) -> AsyncGenerator[Delta | Finish, None]:
        url = f"{endpoint.url}/chat/completions"
        async with self._session.post(url, json=body, headers=_headers(endpoint), allow_redirects=False) as response:
            await _raise_for_status(response)
            async for event in _read_answer(response.content):
                # While the caller rests, tokens gather in the kernel and then cost one read instead of one each.
                transport = response.connection.transport if response.connection else None
                if transport:
                    transport.pause_reading()
                yield event
                if transport and not transport.is_closing():
                    transport.resume_reading()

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


async def _read_answer(body: aiohttp.StreamReader) -> AsyncIterator[Delta | Finish]:
    splitter = ThinkSplitter()
    reason: str | None = None
    usage: dict[str, Any] = {}
    size = 0
    async for chunks in _chunks(body):
        text = reasoning = ""
        error = None
        for chunk in chunks:
            error, usage = error or chunk.get("error"), chunk.get("usage") or usage
            for choice in chunk.get("choices") or ():
                reason = choice.get("finish_reason") or reason
                fields = choice.get("delta") or {}
                text += fields.get("content") or ""
                reasoning += fields.get("reasoning") or fields.get("reasoning_content") or ""
        if (size := size + len(text) + len(reasoning)) > MAX_ANSWER_CHARS:
            raise ModelError(Failure.BROKEN_STREAM, f"the answer passed {MAX_ANSWER_CHARS:,} characters")
        if text or reasoning:
            split = splitter.feed(text)
            yield Delta(split.text, reasoning + split.reasoning, last=reason is not None)
        if error:
            raise ModelError(Failure.SERVER_ERROR, json.dumps(error))
    # An engine that dies still sends HTTP 200 and [DONE]: only a finish reason proves that the answer is whole.
    if reason is None:
        raise ModelError(Failure.BROKEN_STREAM, "the stream ended without a finish reason")
    if reason in _FAILED_FINISHES:
        raise ModelError(Failure.SERVER_ERROR, f"finish reason {reason}")
    if (rest := splitter.flush()) != Delta():
        yield Delta(rest.text, rest.reasoning, last=True)
    counts = (usage.get("prompt_tokens"), usage.get("completion_tokens"))
    yield Finish(str(reason), *(None if count is None else int(count) for count in counts))


async def _chunks(body: aiohttp.StreamReader) -> AsyncIterator[list[Any]]:
    """The events that have arrived, in batches, so that a busy arena does less work for each."""
    pending = b""
    while received := await body.readany() or b"\n" * bool(pending):
        *lines, pending = (pending + received).split(b"\n")
        if len(pending) > 8 * MAX_ANSWER_CHARS:
            raise ModelError(Failure.BROKEN_STREAM, "a line of the stream never ends")
        events = [data for line in lines if line.startswith(b"data:") and (data := line[5:].strip())]
        yield json.loads(b"[%b]" % b",".join(takewhile(b"[DONE]".__ne__, events)))
        if b"[DONE]" in events:
            return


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
