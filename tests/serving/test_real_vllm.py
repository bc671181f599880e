"""Opt-in: two real vLLM replicas, one of them killed mid-battle. Set ARENA_TEST_VLLM=1, with `vllm` on the PATH."""

import asyncio
import os
from contextlib import AsyncExitStack

import psutil
import pytest

from tests.support.commands import ArenaProcess, eventually, write_config
from tests.support.volunteer import Volunteer

ARGUMENTS = "--dtype float32 --max-model-len 1024 --max-num-seqs 4 --max-num-batched-tokens 256 --enforce-eager"


@pytest.mark.skipif(not os.environ.get("ARENA_TEST_VLLM"), reason="opt-in: set ARENA_TEST_VLLM=1")
async def test_a_killed_replica_costs_one_battle_and_comes_back(tmp_path):
    shared = {"engine": "vllm", "model": "HuggingFaceTB/SmolLM2-135M-Instruct", "engine_args": ARGUMENTS.split()}
    models = [
        {"name": f"t{temperature}", "temperature": temperature, "replicas": 2, "max_tokens": 40, **shared}
        for temperature in (0, 1)
    ]
    write_config(tmp_path / "arena.toml", models)
    async with AsyncExitStack() as stack:
        arena = stack.enter_context(ArenaProcess(tmp_path))
        ann = await stack.enter_async_context(Volunteer(arena.url))
        await ann.do("consent")
        tether = next(child for child in psutil.Process(arena.process.pid).children() if "serve" in child.cmdline())
        async for _ in ann.messages("ask", "Tell a long story.", ""):
            if tether and "<p>" in ann.received:
                for process in tether.children(recursive=True):
                    process.kill()
                tether = None
        assert "counts for nobody" in ann.notice
        assert len(arena.query("SELECT 1 FROM answers WHERE failure IS NOT NULL")) == 1
        assert await ann.ask("Tell a long story.") == await ann.vote("tie") == ""
        assert len(arena.query("SELECT 1 FROM vote_log")) == 1
        await asyncio.to_thread(eventually, lambda: "is well again" in arena.output(), 600)
