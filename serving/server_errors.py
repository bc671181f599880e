"""Tells a server's errors apart. Vendors use one status for several causes, so their words count too."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus

from serving.chat import Failure, ModelError

_LONGEST_RETRY_AFTER_SECONDS = 3600
_ANTHROPIC_OVERLOADED = 529

# For a status in `_VAGUE_STATUSES`, the first of these that matches decides.
_FAILURE_BY_WORDS = {
    Failure.FLAGGED: r"flagged|moderation|content[ _](filter|management|policy)|invalid_prompt|guardrail"
    r"|content exists risk|data_inspection_failed",
    # Not the word "quota": Gemini uses OpenAI's sentence about quota and billing for a limit that lifts in a minute.
    Failure.NO_CREDIT: r"insufficient_quota|credit balance is too low",
    Failure.TOO_LONG: r"context[ _](length|size|window)|maximum (model )?length|max_model_len|too long"
    r"|request too large|input token count",
    Failure.UNAUTHORISED: r"pass a valid API key|API key not valid",
}
_FAILURE_BY_STATUS: dict[int, Failure] = {
    HTTPStatus.UNAUTHORIZED: Failure.UNAUTHORISED,
    HTTPStatus.PAYMENT_REQUIRED: Failure.NO_CREDIT,
    HTTPStatus.FORBIDDEN: Failure.FORBIDDEN,
    HTTPStatus.NOT_FOUND: Failure.UNKNOWN_MODEL,
    HTTPStatus.PROXY_AUTHENTICATION_REQUIRED: Failure.UNREACHABLE,
    HTTPStatus.REQUEST_TIMEOUT: Failure.TIMEOUT,
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: Failure.TOO_LONG,
    HTTPStatus.TOO_MANY_REQUESTS: Failure.OVERLOADED,
    HTTPStatus.SERVICE_UNAVAILABLE: Failure.OVERLOADED,
    _ANTHROPIC_OVERLOADED: Failure.OVERLOADED,
}
_VAGUE_STATUSES = {
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.FORBIDDEN,
    HTTPStatus.UNPROCESSABLE_ENTITY,
    HTTPStatus.TOO_MANY_REQUESTS,
}
_GEMINI_RETRY_DELAY = re.compile(r'"retryDelay":\s*"([\d.]+)s"')


def http_error(status: int, headers: Mapping[str, str], body: str) -> ModelError:
    """Returns the error for a reply with any status but 200."""
    failure = _failure(status, body)
    retry_after = _retry_after(headers.get("Retry-After", ""), body)
    if status == HTTPStatus.PAYMENT_REQUIRED and retry_after is not None:
        failure = Failure.OVERLOADED  # OpenRouter: the credit is only tied up by requests in flight
    return ModelError(failure, f"HTTP {status}", words=body.strip(), retry_after=retry_after)


def stream_error(error: object) -> ModelError:
    """Returns the error for a chunk's `error` field. Its `code` can be an HTTP status, since 200 was already sent."""
    words = json.dumps(error, ensure_ascii=False)
    if re.search(_FAILURE_BY_WORDS[Failure.FLAGGED], words, re.IGNORECASE):
        return ModelError(Failure.FLAGGED, "an error in the stream", words)
    match error:
        case {"code": int(status)}:
            return ModelError(_failure(status, words), f"error {status} in the stream", words)
        case {"type": "overloaded_error" | "rate_limit_error"}:
            return ModelError(Failure.OVERLOADED, "an error in the stream", words)
    return ModelError(Failure.SERVER_ERROR, "an error in the stream", words)


def _failure(status: int, body: str) -> Failure:
    """The kind of failure: by the body's words if the status is vague, and otherwise by the status."""
    if status in _VAGUE_STATUSES:
        for failure, pattern in _FAILURE_BY_WORDS.items():
            if re.search(pattern, body, re.IGNORECASE):
                return failure
    if status in _FAILURE_BY_STATUS:
        return _FAILURE_BY_STATUS[status]
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return Failure.SERVER_ERROR
    return Failure.REJECTED


def _retry_after(header: str, body: str) -> float | None:
    """The seconds to wait. The header has a number or a date; Gemini sends none, and puts a number in the body."""
    text = header or _gemini_retry_delay(body)
    with suppress(ValueError):
        return _bounded(float(text))
    with suppress(ValueError, TypeError, OverflowError):
        time_left = parsedate_to_datetime(text) - datetime.now(UTC)
        return _bounded(time_left.total_seconds())
    return None


def _gemini_retry_delay(body: str) -> str:
    found = _GEMINI_RETRY_DELAY.search(body)
    return found[1] if found else ""


def _bounded(seconds: float) -> float:
    return min(max(0.0, seconds), _LONGEST_RETRY_AFTER_SECONDS)
