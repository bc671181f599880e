"""Finds the fields that a server refuses by trying them, since no two vendors word a refusal alike."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from serving.chat import ModelError

_TOKEN_LIMITS = ("max_tokens", "max_completion_tokens")
# Of two fields that cannot go together, the later is blamed. These are the easiest to do without.
_TRIED_LAST = ("temperature", "top_p", "stream_options")

Attempt = Callable[[Mapping[str, Any]], Awaitable[ModelError | None]]
"""Sends a request with just these fields, and returns the server's refusal if there is one."""


@dataclass
class Refusals:
    """The fields that a server refuses, and what it takes in their place."""

    errors: dict[str, ModelError] = field(default_factory=dict)  # by field
    instead: dict[str, int] = field(default_factory=dict)  # the limit on tokens, under the name that is accepted


async def find_refusals(fields: Mapping[str, Any], attempt: Attempt) -> Refusals | None:
    """Returns which of the fields the server refuses, or None if no field is to blame.

    It starts from the smallest request that is accepted, and adds one field at a time.
    """
    refusals = Refusals()
    accepted = await _find_token_limit(fields, attempt, refusals)
    if not accepted:
        error_with_no_fields = await attempt({})
        if error_with_no_fields:
            return None

    tried_first = [name for name in fields if name not in _TOKEN_LIMITS and name not in _TRIED_LAST]
    tried_last = [name for name in _TRIED_LAST if name in fields]
    for name in tried_first + tried_last:
        error = await attempt(accepted | {name: fields[name]})
        if error:
            refusals.errors[name] = error
        else:
            accepted[name] = fields[name]
    return refusals if refusals.errors else None


async def _find_token_limit(fields: Mapping[str, Any], attempt: Attempt, refusals: Refusals) -> dict[str, Any]:
    """Tries the limit on tokens alone, under each of its names, and adds what it learns to `refusals`.

    Returns the limit as the one field that was accepted, or no field.
    """
    if "max_tokens" in fields:
        given_name = "max_tokens"
        other_name = "max_completion_tokens"
    elif "max_completion_tokens" in fields:
        given_name = "max_completion_tokens"
        other_name = "max_tokens"
    else:
        return {}
    limit = fields[given_name]

    error = await attempt({given_name: limit})
    if error is None:
        return {given_name: limit}
    refusals.errors[given_name] = error

    error = await attempt({other_name: limit})
    if error is None:
        refusals.instead = {other_name: limit}
        return {other_name: limit}
    if other_name == "max_tokens":  # which would be sent in place of the one that is omitted
        refusals.errors[other_name] = error
    return {}
