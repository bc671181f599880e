"""Kills the arena at random moments under load, and counts the votes: `python -m tests.benchmarks.crashes`."""

import argparse
import asyncio
import random
from collections import Counter
from contextlib import suppress

import aiohttp

from tests.benchmarks.load import PageClient, arena_with_models, battle
from tests.benchmarks.workloads import Workload


async def keep_voting(url, acknowledged):
    with suppress(aiohttp.ClientError):
        async with PageClient(url) as volunteer:
            await volunteer.agree()
            for number in range(1000):
                played = await battle(volunteer, f"Prompt {number}")
                if played.error:
                    return
                acknowledged.append(played.acknowledged)


async def crash(arena, seconds, acknowledged):
    crowd = asyncio.gather(*(keep_voting(arena.url, acknowledged) for _ in range(20)))
    before = len(acknowledged)
    async with asyncio.timeout(90):
        while len(acknowledged) == before:  # the moment is counted from when votes begin to flow
            await asyncio.sleep(0.02)
    await asyncio.sleep(seconds)
    arena.process.kill()
    await asyncio.wait_for(crowd, 30)


def run(kills, seed=0):
    """How many votes were acknowledged, and those among them that are not stored exactly once."""
    moments, acknowledged = random.Random(seed), []
    with arena_with_models(Workload(seconds=0)) as arena:
        for _ in range(kills):
            asyncio.run(crash(arena, moments.uniform(0, 2), acknowledged))
            arena.process.wait()
            arena.start()
        assert arena.query("PRAGMA integrity_check") == [{"integrity_check": "ok"}]
        stored = Counter(row["battle_id"] for row in arena.query("SELECT battle_id FROM vote_log"))
    return len(acknowledged), [battle_id for battle_id in acknowledged if stored[battle_id] != 1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    votes, wrong = run(parser.parse_args().kills)
    print(f"{votes} votes acknowledged; {len(wrong)} not stored exactly once")
