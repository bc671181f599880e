"""Finds the fields that a server refuses by trying them, since no two vendors word a refusal alike."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from serving.chat import ModelError

_LIMITS = ("max_tokens", "max_completion_tokens")
_FIRST_TO_GO = ("temperature", "top_p", "stream_options")  # of two that cannot go together, the later is blamed

Attempt = Callable[[Mapping[str, Any]], Awaitable[ModelError | None]]
"""Sends a request with just these fields, and returns the server's refusal if there is one."""


@dataclass
class Refusals:
    errors: dict[str, ModelError] = field(default_factory=dict)  # by field
    instead: dict[str, int] = field(default_factory=dict)  # the limit on tokens, under the name that is taken


async def find_refusals(fields: Mapping[str, Any], attempt: Attempt) -> Refusals | None:
    """Starts from the least request that is taken, and adds one field at a time. None if no field is to blame."""
    refusals = Refusals()
    taken = await _least_request(fields, attempt, refusals)
    if taken is None:
        return None
    others = [name for name in fields if name not in _LIMITS and name not in _FIRST_TO_GO]
    for name in [*others, *(name for name in _FIRST_TO_GO if name in fields)]:
        error = await attempt(taken | {name: fields[name]})
        if error:
            refusals.errors[name] = error
        else:
            taken[name] = fields[name]
    return refusals if refusals.errors else None


async def _least_request(fields: Mapping[str, Any], attempt: Attempt, refusals: Refusals) -> dict[str, Any] | None:
    """The limit on tokens alone, under either of its names, or failing that no field at all."""
    own, other = _LIMITS if "max_tokens" in fields else reversed(_LIMITS)
    if own in fields:
        limit = fields[own]
        error = await attempt({own: limit})
        if error is None:
            return {own: limit}
        refusals.errors[own] = error

        error = await attempt({other: limit})
        if error is None:
            refusals.instead = {other: limit}
            return {other: limit}
        if other == "max_tokens":  # which would be sent in place of the one that is omitted
            refusals.errors[other] = error
    return None if await attempt({}) else {}
