"""Words a model's fault for the maintainer: what happened, and what to do."""

import json
from collections.abc import Sequence
from difflib import get_close_matches

from serving.chat import Endpoint, Failure, ModelError, Sampling
from serving.refused_fields import Refusals

_MAX_QUOTED_CHARS = 400
_MAX_SUGGESTED_MODELS = 8

# For each failure: what happened, and the remedy.
_ADVICE = {
    Failure.UNREACHABLE: ("it is unreachable", "Check its url and its server, and HTTPS_PROXY if you need a proxy."),
    Failure.UNAUTHORISED: ("it refuses the key", "Check api_key_env."),
    Failure.FORBIDDEN: ("it forbids the request", "Check that the key may use this model, from this country."),
    Failure.NO_CREDIT: ("the account has no credit", "Add credit, or raise its spending limit."),
    Failure.UNKNOWN_MODEL: (
        "it does not know the model or the path",
        "Check `model`, and that the url ends as the server expects, usually in /v1.",
    ),
    Failure.TOO_LONG: (
        "the request is too long for it",
        "If short prompts fail too, lower max_tokens or max_completion_tokens.",
    ),
    Failure.FLAGGED: ("its provider flagged the prompt", "If harmless prompts fail too, check system_prompt."),
    Failure.REJECTED: (
        "it rejects the request",
        "`arena check` finds any field it refuses. If that passes, its reason is in the database, "
        "in answers.failure_detail.",
    ),
    Failure.OVERLOADED: (
        "it is overloaded, or over its quota",
        "Raise the provider's rate limit, or lower max_requests under [pool].",
    ),
    Failure.SERVER_ERROR: ("it had a server error", "See its log, or its provider's status page."),
    Failure.TIMEOUT: ("it timed out", "If it is only slow, raise first_token_seconds or stall_seconds under [pool]."),
    Failure.BROKEN_STREAM: ("it gave a broken stream", "See its log, and check that the url is an OpenAI-style API."),
}


def explain(error: ModelError, endpoint: Endpoint | None = None) -> str:
    """Words the failure of a real request. It leaves out the server's words, which can quote the prompt."""
    what, remedy = _advice(error.failure, endpoint)
    return f"{what} ({error.sign}). {remedy}"


def explain_trial(error: ModelError, endpoint: Endpoint, served: Sequence[str]) -> str:
    """Words the failure of a trial, and quotes the server. `served` is the models that the server lists."""
    if error.failure is Failure.UNAUTHORISED:  # a server's words can then hold part of the key
        return explain(error, endpoint)
    what, remedy = _advice(error.failure, endpoint)
    unlisted = bool(served) and endpoint.model not in served  # which an alias can be, and still answer
    if unlisted and error.failure in {Failure.UNKNOWN_MODEL, Failure.REJECTED}:
        remedy = (
            f'It lists no model "{endpoint.model}"; set `model` to one of: {_suggest_models(endpoint.model, served)}'
        )
    elif error.failure is Failure.REJECTED:
        remedy = "Leaving fields out does not help: check `model` and system_prompt."
    return f"{what} ({_one_line(error.detail)}). {remedy}"


def explain_refusals(refusals: Refusals, endpoint: Endpoint, sampling: Sampling) -> str:
    """Words which fields a server refuses, and ends with lines that can be pasted into the config."""
    lines = ["it refuses some of what a battle sends."]
    for name, error in refusals.errors.items():
        lines.append(f"  {name}: {_one_line(error.detail)}")

    extra = [name for name in refusals.errors if name in sampling.extra_body]
    standard = refusals.errors.keys() - extra
    if extra:
        lines.append(f"  Correct or remove {', '.join(extra)} in its extra_body.")
    if standard:
        omit = sorted(endpoint.omit | standard)
        lines.append("  Correct the value, or put this in its [[models]] table:")
        lines.append(f"    omit = {json.dumps(omit)}")
    for name, limit in refusals.instead.items():
        lines.append(f"    {name} = {limit}  # a reasoning model needs several thousand, and the first vote fixes it")
    return "\n".join(lines)


def explain_no_answer(sampling: Sampling) -> str:
    """Words a trial that spent all of its tokens before the answer, and names the setting to raise."""
    return f"it ran out of tokens before it began to answer. Reasoning counts too: raise {sampling.limit_name}."


def _advice(failure: Failure, endpoint: Endpoint | None) -> tuple[str, str]:
    if failure is Failure.UNAUTHORISED and endpoint and not endpoint.api_key:
        return "it wants a key", "Set api_key_env."
    return _ADVICE[failure]


def _suggest_models(wanted: str, served: Sequence[str]) -> str:
    """Lists the served models whose ids are most like the wanted one, or the first few if none is."""
    similar = get_close_matches(wanted, served, n=_MAX_SUGGESTED_MODELS)
    suggested = similar or served[:_MAX_SUGGESTED_MODELS]
    return _one_line(", ".join(suggested))


def _one_line(words: str) -> str:
    """Makes a server's words fit for a terminal: printable, on one line, and short."""
    printable = "".join(character if character.isprintable() else " " for character in words)
    return " ".join(printable.split())[:_MAX_QUOTED_CHARS]
