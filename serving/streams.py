"""Reads a streamed chat completion, in the forms that different servers give it."""

import json
from collections.abc import AsyncIterator
from dataclasses import replace
from itertools import takewhile
from typing import Any

import aiohttp

from serving.chat import Delta, Ending, Failure, Finish, ModelError
from serving.reasoning import Lead, ReasoningSplitter
from serving.server_errors import stream_error

MAX_ANSWER_CHARS = 1_000_000
_MAX_LINE_BYTES = 8 * MAX_ANSWER_CHARS
_MAX_REASON_CHARS = 60

# Any other finish reason may be an outage, such as DeepSeek's `insufficient_system_resource`.
_ENDINGS = {
    "stop": Ending.STOP,
    "eos": Ending.STOP,
    "eos_token": Ending.STOP,
    "end_turn": Ending.STOP,
    "stop_sequence": Ending.STOP,
    "length": Ending.LENGTH,
    "max_tokens": Ending.LENGTH,
    "model_length": Ending.LENGTH,
    "model_context_window_exceeded": Ending.LENGTH,
    "content_filter": Ending.CONTENT_FILTER,
    "refusal": Ending.CONTENT_FILTER,
    "repetition": Ending.REPETITION,
}


async def read_answer(body: aiohttp.StreamReader, lead: Lead) -> AsyncIterator[Delta | Finish]:
    """Yields deltas and then one `Finish`, or raises `ModelError`."""
    splitter = ReasoningSplitter(lead)
    reason: str | None = None
    usage: dict[str, Any] = {}
    size = 0
    async for chunks in _chunks(body):
        text = reasoning = ""
        error = None
        for chunk in chunks:
            error = error or chunk.get("error")
            usage = chunk.get("usage") or usage
            for choice in chunk.get("choices") or ():
                reason = choice.get("finish_reason") or reason
                own_text, own_reasoning = _written(choice.get("delta") or {})
                text += own_text
                reasoning += own_reasoning
        size += len(text) + len(reasoning)
        if size > MAX_ANSWER_CHARS:
            raise ModelError(Failure.BROKEN_STREAM, f"the answer passed {MAX_ANSWER_CHARS:,} characters")
        if text or reasoning:
            delta = splitter.feed(text, reasoning)
            yield replace(delta, last=True) if reason else delta
        if error:
            raise stream_error(error)
    ending = _ending(reason)
    rest = splitter.flush(cut=ending is not Ending.STOP)
    if rest != Delta():
        yield replace(rest, last=True)
    yield Finish(ending, _count(usage.get("prompt_tokens")), _count(usage.get("completion_tokens")))


def _written(delta: dict[str, Any]) -> tuple[str, str]:
    """The answer's text and the reasoning in one delta. A refusal is the model's answer."""
    text = delta.get("content") or ""
    reasoning = delta.get("reasoning") or delta.get("reasoning_content") or ""
    if isinstance(text, list):
        reasoning += "".join(_text_of(part["thinking"]) for part in text if part.get("type") == "thinking")
        text = _text_of(text)
    return text + (delta.get("refusal") or ""), reasoning


def _text_of(parts: str | list[dict[str, Any]]) -> str:
    if isinstance(parts, str):
        return parts
    return "".join(part.get("text") or part.get("refusal") or "" for part in parts)


def _ending(reason: str | None) -> Ending:
    """An engine that dies still sends HTTP 200 and [DONE]: only a known finish reason proves the answer whole."""
    if reason is None:
        raise ModelError(Failure.BROKEN_STREAM, "the stream ended without a finish reason")
    kind = reason.partition(":")[0].lower()  # Gemini's are like "content_filter: RECITATION"
    if kind not in _ENDINGS:
        raise ModelError(Failure.SERVER_ERROR, f"finish reason {reason[:_MAX_REASON_CHARS]!r}")
    return _ENDINGS[kind]


def _count(tokens: Any) -> int | None:
    return None if tokens is None else int(tokens)


async def _chunks(body: aiohttp.StreamReader) -> AsyncIterator[list[Any]]:
    """The events that have arrived, in batches, so that a busy arena does less work for each."""
    pending = b""
    while received := await body.readany() or b"\n" * bool(pending):
        *lines, pending = (pending + received).split(b"\n")
        if len(pending) > _MAX_LINE_BYTES:
            raise ModelError(Failure.BROKEN_STREAM, "a line of the stream never ends")
        events = [data for line in lines if line.startswith(b"data:") and (data := line[5:].strip())]
        yield json.loads(b"[%b]" % b",".join(takewhile(b"[DONE]".__ne__, events)))
        if b"[DONE]" in events:
            return
