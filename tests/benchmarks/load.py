"""Drives the real arena through Gradio's protocol, on loopback: `python tests/benchmarks/load.py --battles 100`.

A battle is two answers of 200 tokens at 40 a second, so 5 seconds at best, and then a vote.
"""

import argparse
import asyncio
import json
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
import zlib
from contextlib import AsyncExitStack, contextmanager
from functools import partial
from pathlib import Path

import psutil
import uvloop

sys.path.insert(0, str(Path(__file__).parents[2]))

from arena.config import Limits
from tests.support.commands import ArenaProcess, write_config
from tests.support.history import fill_with_votes
from tests.support.scripted import Script, ScriptedServer
from tests.support.volunteer import Volunteer

TOKENS, PACE = 200, 40
LIMITS = '[limits]\nvoter_rate = "1000/second"\naddress_rate = "10000/second"\n[pool]\nmax_requests = 4000\n'
# The same arena with a frame for every token of either answer.
EVERY_TOKEN = f"""
from arena import cli
from arena.battles import live_turn
live_turn.frame_seconds = lambda _: 1 / {2 * PACE}
cli.main()
"""


def serve_models(pipe, pause):
    def script(word, prompt):
        """Each prompt has answers of its own, so that none is rendered from a cache."""
        words = (f"**{word}**.\n\n" if n % 40 == 39 else f"{word} " for n in range(TOKENS - 1))
        return Script(f"{''.join(words)}{zlib.crc32(prompt.encode()):010}", pause=pause)

    with ScriptedServer(ash=partial(script, "lorem"), birch=partial(script, "ipsum")) as server:
        server.requests = server.headers = type("Forgetful", (), {"append": lambda *_: None})()
        pipe.send(server.url)
        pipe.recv()


@contextmanager
def arena_with_models(pause=1 / PACE, program=None, history=0):
    ours, theirs = multiprocessing.Pipe()
    models = multiprocessing.get_context("spawn").Process(target=serve_models, args=(theirs, pause), daemon=True)
    models.start()
    theirs.close()  # or we would wait for ever on a server that has died
    try:
        with tempfile.TemporaryDirectory() as folder:
            url = ours.recv()
            write_config(Path(folder, "arena.toml"), [{"name": name, "url": url} for name in ("ash", "birch")], LIMITS)
            arena = ArenaProcess(Path(folder), program=program)
            if history:
                fill_with_votes(arena.database, history)
                os.sync()  # or the disk would still be taking these votes during the battles
            with arena:
                yield arena
    finally:
        ours.send(None)
        models.join()


async def battle(volunteer, prompt, delay=0):
    """Seconds to the first text, to the end and for the vote, and the id of the battle if its vote was acknowledged."""
    await asyncio.sleep(delay)
    start, first, volunteer.received = time.monotonic(), None, ""
    async for _ in volunteer.messages("ask", prompt, ""):
        if first is None and "lorem" in volunteer.received:
            first = time.monotonic() - start
    duration, battle_id = time.monotonic() - start, volunteer.ticket.partition(":")[0]
    await volunteer.vote()
    saved = "Your vote is saved" in volunteer.panel
    return first or duration, duration, time.monotonic() - start - duration, battle_id if saved else None


async def wave(arena, number, battles, spread=0):
    """New volunteers arrive, and then all battle. Gives their results, and the arena's CPU seconds for the battles."""
    process = psutil.Process(arena.process.pid)
    async with AsyncExitStack() as stack:
        volunteers = [await stack.enter_async_context(Volunteer(arena.url)) for _ in range(battles)]
        await asyncio.gather(*(volunteer.do("consent") for volunteer in volunteers))
        before = sum(process.cpu_times()[:2])
        results = await asyncio.gather(
            *(battle(one, f"Prompt {n} of wave {number}", spread * n / battles) for n, one in enumerate(volunteers))
        )
        return results, sum(process.cpu_times()[:2]) - before


async def drive(arena, battles, waves, spread=0):
    process, results, cpu, memory = psutil.Process(arena.process.pid), [], 0, []
    await wave(arena, "warm-up", 1)
    for number in range(waves):
        played, seconds = await wave(arena, number, battles, spread)
        results, cpu = results + played, cpu + seconds
        memory.append(round(process.memory_info().rss / 2**20))
    refitting = bool(process.children())
    first, durations, voting, acknowledged = zip(*results, strict=True)
    stored = {row["battle_id"] for row in arena.query("SELECT battle_id FROM vote_log WHERE voter NOT LIKE 'past-%'")}
    return {
        "battles": battles,
        "first_text_p95": round(sorted(first)[int(0.95 * (len(first) - 1))], 3),
        "slowdown": round(statistics.median(durations) / (TOKENS / PACE), 3),
        "cpu_ms_per_battle": round(1000 * cpu / len(results), 1),
        "votes_lost": sum(battle_id not in stored for battle_id in acknowledged),
        "vote_seconds_median": round(statistics.median(voting), 3),
        "refit_was_running": refitting,
        "memory_mb": memory[:: -max(1, waves // 10)][::-1],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--battles", type=int, default=100, help="at once")
    parser.add_argument("--waves", type=int, default=1, help="how many such crowds, one after another")
    parser.add_argument("--spread", type=float, default=0, help="seconds over which a wave starts")
    parser.add_argument("--history", type=int, default=0, help="votes already in the database, which starts a refit")
    parser.add_argument("--format", choices=["table", "json"], default="table")
    parser.add_argument("--no-baseline", action="store_true", help="skip the run that updates on every token")
    options = parser.parse_args()
    if options.battles > (most := Limits().battles):
        parser.error(f"by default, an arena takes {most} battles at once")
    with arena_with_models(history=options.history) as arena:
        result = uvloop.run(drive(arena, options.battles, options.waves, options.spread))
    if not options.no_baseline:
        with arena_with_models(program=EVERY_TOKEN) as arena:  # few enough that it keeps up, and drops no frame
            baseline = uvloop.run(drive(arena, min(options.battles, 12), 1))["cpu_ms_per_battle"]
        result |= {
            "every_token_cpu_ms_per_battle": baseline,
            "cpu_ratio": round(result["cpu_ms_per_battle"] / baseline, 3),
        }
    print(json.dumps(result) if options.format == "json" else "\n".join(f"{k:32}{v}" for k, v in result.items()))


if __name__ == "__main__":
    main()
