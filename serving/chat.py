"""What is asked of a model, and what comes back."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, TypedDict


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Sampling:
    """How tokens are picked. Every other filter or penalty that a server knows is turned off."""

    temperature: float
    top_p: float
    max_tokens: int


@dataclass(frozen=True)
class Endpoint:
    """One model on one OpenAI-compatible server."""

    url: str
    model: str
    api_key: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Delta:
    """The next piece of an answer, or of the reasoning before it."""

    text: str = ""
    reasoning: str = ""
    last: bool = False  # the server has said that it is done, so `Finish` is at hand


@dataclass(frozen=True)
class Finish:
    """The end of a whole answer. Not every server counts tokens."""

    reason: str
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Failure(StrEnum):
    UNREACHABLE = "unreachable"
    UNAUTHORISED = "unauthorised"
    UNKNOWN_MODEL = "unknown_model"
    TOO_LONG = "too_long"
    REJECTED = "rejected"
    OVERLOADED = "overloaded"
    SERVER_ERROR = "server_error"
    TIMEOUT = "timeout"
    BROKEN_STREAM = "broken_stream"


class ModelError(Exception):
    """A model gave no whole answer. `detail` can name the model, so it is never for a voter's eyes."""

    def __init__(self, failure: Failure, detail: str) -> None:
        super().__init__(f"{failure}: {detail}")
        self.failure = failure
        self.detail = detail
