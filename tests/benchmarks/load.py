"""Drives the real arena as its page does, on loopback: `python tests/benchmarks/load.py --battles 100`.

A battle is a prompt, two answers and a vote. By default an answer is 200 words at 40 a second, so 5 seconds at best.
"""

import argparse
import asyncio
import json
import os
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import psutil
import uvloop

sys.path.insert(0, str(Path(__file__).parents[2]))

from arena.config import Limits
from tests.benchmarks.releases import installed
from tests.benchmarks.workloads import MODELS, PACE, Workload, serving
from tests.support.answers import read_answers
from tests.support.commands import ArenaProcess, eventually, write_config
from tests.support.history import fill_with_votes
from tests.support.tab import Tab
from tests.support.volunteer import Volunteer

SETTINGS = """
[limits]
voter_rate = "1000/second"
address_rate = "10000/second"
[pool]
max_requests = 4000
"""
PATIENCE_SECONDS = 300  # beyond the time that the models take
# The same arena with a frame for every token of either answer.
EVERY_TOKEN = f"""
from arena import cli
from arena.battles import live_turn
live_turn.frame_seconds = lambda _: 1 / {2 * PACE}
cli.main()
"""


class PageClient(Tab):
    async def agree(self):
        await self.post("consent")

    async def frames(self, prompt):
        """Yields, for each frame of a new battle, whether it has text."""
        await self.post("ask", text=prompt)
        async for message in self.follow():
            yield any(any(piece.values()) for piece in message.get("pieces", ()))


class EventClient(Volunteer):
    """For a release whose page ran on Gradio's events."""

    async def agree(self):
        await self.do("consent")

    async def frames(self, prompt):
        first_panes = None
        async for message in self.messages("ask", prompt, ""):
            if panes := message.get("output", {}).get("data", [])[:2]:
                is_still_waiting = not any(panes) if first_panes else "Waiting for the answer" in json.dumps(panes)
                first_panes = first_panes or panes  # later frames hold only differences
                yield not is_still_waiting


@dataclass
class Played:
    prompt: str
    first_text: float | None = None  # seconds, as the next two
    duration: float | None = None
    voting: float | None = None
    acknowledged: str | None = None  # the battle's id, if the arena said that its vote was saved
    error: str | None = None


@contextmanager
def arena_with_models(workload, program=None, history=0, python=sys.executable, labelling=False):
    settings = SETTINGS + ("[labels]\nbackground = true\n" if labelling else "")
    with serving(workload) as url, tempfile.TemporaryDirectory() as folder:
        write_config(Path(folder, "arena.toml"), [{"name": name, "url": url} for name in MODELS], settings)
        arena = ArenaProcess(Path(folder), program=program, python=python)
        if history:
            fill_with_votes(arena.database, history)
            os.sync()  # or the disk would still be taking these votes during the battles
        with arena:
            if labelling:
                eventually(lambda: arena.query("SELECT 1 FROM labels LIMIT 1"), PATIENCE_SECONDS)
            yield arena


async def battle(volunteer, prompt, delay=0, patience=PATIENCE_SECONDS):
    """Plays one battle. Whatever goes wrong is in the result."""
    await asyncio.sleep(delay)
    played = Played(prompt)
    start = time.monotonic()
    try:
        async with asyncio.timeout(patience):
            async for has_text in volunteer.frames(prompt):
                volunteer.received = ""
                if has_text and played.first_text is None:
                    played.first_text = time.monotonic() - start
            if volunteer.notice:
                return Played(prompt, error=volunteer.notice)
            played.duration = time.monotonic() - start
            battle_id = volunteer.ticket.partition(":")[0]
            await volunteer.vote()
    except (aiohttp.ClientError, TimeoutError, AssertionError) as error:
        played.error = type(error).__name__
        return played
    played.voting = time.monotonic() - start - played.duration
    if "Your vote is saved" in volunteer.panel:
        played.acknowledged = battle_id
    else:
        played.error = volunteer.notice or "The vote was not acknowledged."
    return played


async def wave(arena, client, workload, prompts, spread=0):
    """New volunteers arrive, and then all battle. Gives their results, and the arena's CPU seconds for the battles."""
    process = psutil.Process(arena.process.pid)
    async with AsyncExitStack() as stack:
        volunteers = [await stack.enter_async_context(client(arena.url)) for _ in prompts]
        await asyncio.gather(*(volunteer.agree() for volunteer in volunteers))
        battles = [
            battle(volunteer, prompt, spread * n / len(prompts), PATIENCE_SECONDS + workload.least_seconds(prompt))
            for n, (volunteer, prompt) in enumerate(zip(volunteers, prompts, strict=True))
        ]
        before = sum(process.cpu_times()[:2])
        results = await asyncio.gather(*battles)
        return results, sum(process.cpu_times()[:2]) - before


async def drive(arena, client, workload, battles, waves=1, spread=0):
    process = psutil.Process(arena.process.pid)
    results, cpu, memory = [], 0, []
    await wave(arena, client, workload, ["A warm-up"])
    for number in range(waves):
        prompts = [f"Prompt {number * battles + n}" for n in range(battles)]
        played, seconds = await wave(arena, client, workload, prompts, spread)
        results += played
        cpu += seconds
        memory.append(round(process.memory_info().rss / 2**20))
    refitting = bool(process.children())
    stored = {row["battle_id"] for row in arena.query("SELECT battle_id FROM vote_log WHERE voter NOT LIKE 'past-%'")}
    finished = [played for played in results if played.duration]
    errors = Counter(played.error for played in results if played.error)
    return {
        "battles": battles,
        "first_text_p95": summary(p95, [played.first_text or played.duration for played in finished]),
        "slowdown": summary(statistics.median, [p.duration / workload.least_seconds(p.prompt) for p in finished]),
        "cpu_ms_per_battle": round(1000 * cpu / len(results), 1),
        "votes_lost": sum(played.acknowledged not in stored for played in results if played.acknowledged),
        "errors": errors.total(),
        "error_kinds": dict(errors),
        "vote_seconds_median": summary(statistics.median, [played.voting for played in results if played.voting]),
        "refit_was_running": refitting,
        "memory_mb": memory[:: -max(1, waves // 10)][::-1],
    }


def summary(statistic, values):
    return round(statistic(values), 3) if values else None


def p95(values):
    return sorted(values)[int(0.95 * (len(values) - 1))]


def of_release(commit, workload, options):
    tree, python = installed(commit)
    client = PageClient if (tree / "arena/web/routes").is_dir() else EventClient
    with arena_with_models(workload, python=python) as arena:
        return uvloop.run(drive(arena, client, workload, options.battles, options.waves, options.spread))


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--battles", type=int, default=100, help="at once")
    parser.add_argument("--waves", type=int, default=1, help="how many such crowds, one after another")
    parser.add_argument("--spread", type=float, default=0, help="seconds over which a wave starts")
    parser.add_argument("--history", type=int, default=0, help="votes already in the database, which starts a refit")
    parser.add_argument("--labelling", action="store_true", help="while that history is labelled in the background")
    parser.add_argument("--answers", type=Path, metavar="FILE", help="replay each line's `answer` in this JSON Lines")
    parser.add_argument("--seconds", type=float, help="that each answer takes, in place of 40 words a second")
    parser.add_argument("--released", metavar="COMMIT", help="then do the same work on this commit")
    parser.add_argument("--format", choices=["table", "json"], default="table")
    parser.add_argument("--no-baseline", action="store_true", help="skip the run that updates on every token")
    options = parser.parse_args()
    if options.battles > (most := Limits().battles):
        parser.error(f"by default, an arena takes {most} battles at once")
    if options.released and options.history:
        parser.error("a release cannot open today's database, so --released cannot go with --history")
    if options.labelling and not options.history:
        parser.error("--labelling needs a --history to label")
    if options.seconds is not None and options.seconds <= 0:
        parser.error("--seconds must be above 0")
    return options


def main():
    options = parse_options()
    answers = read_answers(options.answers) if options.answers else []
    if options.answers and not answers:
        sys.exit(f"No line of {options.answers} has an `answer`.")
    random.Random(0).shuffle(answers)  # a file can be in order of model or of length
    workload = Workload(tuple(answers), options.seconds)
    with arena_with_models(workload, history=options.history, labelling=options.labelling) as arena:
        result = uvloop.run(drive(arena, PageClient, workload, options.battles, options.waves, options.spread))
    cpu = result["cpu_ms_per_battle"]
    if options.released:
        released = of_release(options.released, workload, options)
        result |= {"released": released, "cpu_ratio_to_released": round(cpu / released["cpu_ms_per_battle"], 3)}
    if not options.no_baseline:
        with arena_with_models(workload, EVERY_TOKEN) as arena:  # few enough that it keeps up, and drops no frame
            baseline = uvloop.run(drive(arena, PageClient, workload, min(options.battles, 12)))["cpu_ms_per_battle"]
        result |= {"every_token_cpu_ms_per_battle": baseline, "cpu_ratio": round(cpu / baseline, 3)}
    print(json.dumps(result) if options.format == "json" else "\n".join(f"{k:32}{v}" for k, v in result.items()))


if __name__ == "__main__":
    main()
