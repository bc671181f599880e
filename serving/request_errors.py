"""Turns whatever a request can raise into a `ModelError` that is short and free of secrets."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
from aiohttp.http_exceptions import HttpProcessingError

from serving.chat import Endpoint, Failure, ModelError

_MAX_WORDS_CHARS = 1000
_LOGIN_IN_URL = re.compile(r"(?<=//)[^/\s]+@")

_CONNECTION_ERRORS = (aiohttp.ClientError, HttpProcessingError)
# A reply is read without validation, so one of the wrong shape raises any of these.
_PARSING_ERRORS = (ValueError, TypeError, LookupError, AttributeError)
_REQUEST_ERRORS = (ModelError, TimeoutError, *_CONNECTION_ERRORS, *_PARSING_ERRORS)


@contextmanager
def as_model_error(endpoint: Endpoint) -> Iterator[None]:
    """Raises any failure of a request in the block as a `ModelError`, without the endpoint's key or any password."""
    try:
        yield
    except _REQUEST_ERRORS as error:
        model_error = _classify(error)
        raise _redact(model_error, endpoint.api_key) from None  # a traceback would show the original, unredacted


def _classify(error: Exception) -> ModelError:
    """The `ModelError` for one of `_REQUEST_ERRORS`. The order matters, as aiohttp's errors inherit from each other."""
    if isinstance(error, ModelError):
        return error
    if isinstance(error, TimeoutError):
        return ModelError(Failure.TIMEOUT, "the server went silent")
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return ModelError(Failure.UNREACHABLE, f"the proxy answered HTTP {error.status}")
    if isinstance(error, aiohttp.ClientProxyConnectionError):
        return ModelError(Failure.UNREACHABLE, "no connection to the proxy", str(error))
    if isinstance(error, aiohttp.InvalidURL):  # not quoted, because its text can hold the proxy's password
        return ModelError(Failure.UNREACHABLE, "its URL or the proxy's is malformed; percent-encode any password")
    if isinstance(error, aiohttp.ClientConnectorError):
        return ModelError(Failure.UNREACHABLE, "no connection", str(error))
    if isinstance(error, _CONNECTION_ERRORS):
        return ModelError(Failure.BROKEN_STREAM, "the connection broke", str(error))
    return ModelError(Failure.BROKEN_STREAM, "not an OpenAI-style reply", repr(error))


def _redact(error: ModelError, api_key: str | None) -> ModelError:
    """A copy of the error, with its words cleared of secrets and then cut to length."""
    words = _LOGIN_IN_URL.sub("", error.words)
    if api_key:
        words = words.replace(api_key, "[key]")
    return ModelError(error.failure, error.sign, words=words[:_MAX_WORDS_CHARS], retry_after=error.retry_after)
