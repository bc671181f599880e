"""Opt-in: gives the launcher's command lines to vLLM's own parser. Set ARENA_TEST_VLLM=1, with `vllm` installed."""

import os
import subprocess
from pathlib import Path

import pytest

from arena.config import load_config
from arena.models import roster
from serving.engines import Launch
from serving.placement import place

EXAMPLES = sorted(Path(__file__).parents[2].glob("data/*.toml"))
EVERY_FLAG = [
    Launch("vllm", "org/plain"),
    Launch("vllm", "org/wide", gpu_memory=0.5, tensor_parallel=2, data_parallel=2),
    Launch("vllm", "org/on-ray", tensor_parallel=2, ray=True),
    Launch("vllm", "org/spread", data_parallel=16, ray=True),
]
IN_EXAMPLES = [launch for path in EXAMPLES for launch in roster.launches(load_config(path)) if launch.engine == "vllm"]


@pytest.mark.skipif(not os.environ.get("ARENA_TEST_VLLM"), reason="opt-in: set ARENA_TEST_VLLM=1")
@pytest.mark.parametrize("launch", [*EVERY_FLAG, *IN_EXAMPLES], ids=lambda launch: launch.model)
def test_vllm_takes_every_argument(launch):
    """One bad flag is added, so that nothing starts. The parser reads the rest, and lists what is left over."""
    placement = place([launch], list("01234567"))[launch]
    command = [*launch.command(8000, placement.memory, placement.local_copies), "--left-over"]
    without_a_gpu = os.environ | {"VLLM_TARGET_DEVICE": "cpu"}
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, env=without_a_gpu)
    assert result.stderr.rstrip().endswith("error: unrecognized arguments: --left-over"), result.stderr
    assert "deprecated" not in result.stdout + result.stderr
