"""Makes the sampling settings that were asked for the ones that take effect.

Left alone, vLLM and transformers fill unnamed settings from the model's `generation_config.json`, and llama-server
from defaults of its own. Each has different fields for overriding them, and hosted APIs refuse those fields.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict
from enum import Enum, auto
from typing import Any

from serving.chat import Sampling


class Dialect(Enum):
    OPENAI = auto()
    VLLM = auto()
    TRANSFORMERS = auto()
    LLAMA_SERVER = auto()


def recognise(card: Mapping[str, Any]) -> Dialect:
    """The kind of server that lists this entry under `/models`."""
    match card:
        case {"owned_by": "vllm"}:
            return Dialect.VLLM
        case {"owned_by": "llamacpp"}:
            return Dialect.LLAMA_SERVER
        case {"status": {"value": _}}:
            return Dialect.TRANSFORMERS
    return Dialect.OPENAI


def sampling_fields(sampling: Sampling, dialect: Dialect) -> dict[str, Any]:
    fields = asdict(sampling)
    match dialect:
        case Dialect.VLLM:
            fields |= {"top_k": -1, "min_p": 0.0, "repetition_penalty": 1.0}
        case Dialect.LLAMA_SERVER:
            fields |= {"top_k": 0, "min_p": 0.0, "repeat_penalty": 1.0}
        case Dialect.TRANSFORMERS:
            # Without `do_sample` it stays greedy at any temperature.
            fields["generation_config"] = json.dumps(
                {"do_sample": sampling.temperature > 0, "top_k": 0, "min_p": None, "repetition_penalty": 1.0}
            )
    return fields
