"""Makes the sampling settings that were asked for the ones that take effect.

Left alone, vLLM and transformers fill unnamed settings from the model's `generation_config.json`, and llama-server
from defaults of its own. Each has different fields for overriding them, and hosted APIs refuse those fields.
"""

import json
from collections.abc import Mapping
from enum import Enum, auto
from typing import Any

from serving.chat import SAMPLING_FIELDS, Sampling


class Dialect(Enum):
    """The kinds of server that need different fields. `OPENAI` stands for any that is not recognised."""

    OPENAI = auto()
    VLLM = auto()
    TRANSFORMERS = auto()
    LLAMA_SERVER = auto()


def recognise(card: Mapping[str, Any]) -> Dialect:
    """Returns the kind of server that lists this entry under `/models`."""
    match card:
        case {"owned_by": "vllm"}:
            return Dialect.VLLM
        case {"owned_by": "llamacpp"}:
            return Dialect.LLAMA_SERVER
        case {"status": {"value": _}}:
            return Dialect.TRANSFORMERS
    return Dialect.OPENAI


def model_id(card: Mapping[str, Any], wanted: str) -> str:
    """Returns the id by which a request names this entry. Gemini lists `models/NAME`, and takes `NAME`."""
    listed: str = card["id"]
    if listed == wanted or recognise(card) is not Dialect.OPENAI:
        return listed
    return listed.removeprefix("models/")


def request_fields(sampling: Sampling, dialect: Dialect) -> dict[str, Any]:
    """Returns what a request holds beside the model, the messages and `stream`. An entrant's own settings win."""
    return {
        "stream_options": {"include_usage": True},
        **_filters_off(sampling, dialect),
        **sampling.fields(),
    }


def _filters_off(sampling: Sampling, dialect: Dialect) -> dict[str, Any]:
    """The fields that turn off the filters and penalties that this kind of server would apply unasked."""
    match dialect:
        case Dialect.VLLM:
            return {"top_k": -1, "min_p": 0.0, "repetition_penalty": 1.0}
        case Dialect.LLAMA_SERVER:
            return {"top_k": 0, "min_p": 0.0, "repeat_penalty": 1.0}
        case Dialect.TRANSFORMERS:
            # Without `do_sample` it stays greedy at any temperature.
            settings = {"do_sample": sampling.temperature != 0, "top_k": 0, "min_p": None, "repetition_penalty": 1.0}
            return {"generation_config": json.dumps(settings)}
    return {}


def _optional_fields() -> frozenset[str]:
    names = set(SAMPLING_FIELDS)
    for dialect in Dialect:
        names.update(request_fields(Sampling(), dialect))
    return frozenset(names)


# Every field that the arena itself may add to a request, and so that an endpoint can omit.
OPTIONAL_FIELDS = _optional_fields()
