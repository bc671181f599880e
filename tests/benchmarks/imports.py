"""Times imports of simulated votes, and a live writer beside them: `python -m tests.benchmarks.imports`."""

import argparse
import os
import select
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from tests.benchmarks.releases import installed
from tests.benchmarks.speed import ONE_THREAD

OWN = (sys.executable, "-m", "tests.benchmarks.imports")
TODAY = (Path(__file__).parents[2], sys.executable)
HEADING = """| Task | CPU seconds | Seconds | Peak MB | A live write's ms, 99th percentile | Worst | Refused |
|---|---|---|---|---|---|---|"""
SECONDS_BETWEEN_BATTLES = 0.05
MONTH_SECONDS = 30 * 24 * 3600


def write_logs(folder, votes):
    """Two months of 20 columns, and the first again with one winner corrected."""
    import numpy as np
    import pandas as pd

    from tests.support.votes import simulated_votes

    for month, name in enumerate(["january", "february"]):
        random = np.random.default_rng(month)
        log, _ = simulated_votes(month, models=130, votes=votes, voters=votes // 10, length=0.25)
        log["battle_id"] = [random.bytes(16).hex() for _ in range(votes)]
        seconds = MONTH_SECONDS * (month + np.sort(random.random(votes)))
        log["time"] = pd.Timestamp("2026-01-01", tz="UTC") + pd.to_timedelta(seconds, "s").round("ms")
        log["turn"] = random.integers(1, 4, votes)
        log["category"] = random.choice(["code", "maths", "writing"], votes)
        log["language"] = random.choice(["en", "de", "zh"], votes)
        log["seconds_to_vote"] = random.lognormal(3, 1, votes).round(3)
        log["draw_probability"] = 2 / 130 / 129
        log["source"] = "simulated"
        log.to_csv(folder / f"{name}.csv", index=False)
        if name == "january":
            log.loc[log["winner"].ne("tie").idxmax(), "winner"] = "tie"
            log.to_csv(folder / "corrected.csv", index=False)


def vote_until_told(database):
    """Saves battles and votes as an arena does, until its input ends. Then it prints how long the writes took."""
    from arena.models.entrant import Entrant
    from arena.records import Answer, Battle, Draw, Labels, State, Turn, Verdict
    from arena.store import Store, StoreError
    from serving.chat import Sampling

    now = datetime.now(UTC)
    names = ("ash", "birch")
    entrants = tuple(Entrant(name, name, Sampling()) for name in names)
    turn = Turn("A simulated prompt", (Answer("A simulated answer", finish_reason="stop"),) * 2)
    milliseconds = []
    refused = 0

    def timed(write, *arguments):
        start = time.monotonic()
        try:
            write(*arguments)
        finally:
            milliseconds.append(1000 * (time.monotonic() - start))

    with closing(Store(database)) as store:
        store.ledger.enrol(entrants, 0, now)
        store.voters.add_consent("ann", "1", "simulated", now)
        print("ready", flush=True)
        while not select.select([sys.stdin], [], [], SECONDS_BETWEEN_BATTLES)[0]:
            battle = Battle(uuid4().hex, "ann", entrants, State.ANSWERING, (turn,))
            answered = replace(battle, state=State.READY)
            try:
                timed(store.battles.add, battle, Draw(names, 1, names, "uniform"), Labels(), "1", now)
                timed(store.battles.finish_turn, answered, now)
                timed(store.battles.add_vote, answered, Verdict.A, None, 20, now)
            except StoreError:
                refused += 1
    milliseconds.sort()
    print(f"{milliseconds[len(milliseconds) * 99 // 100]:.0f} | {milliseconds[-1]:.0f} | {refused}")


def run_arena(code, arguments, database, status=0):
    """Runs a command of `code`, a commit's files and their Python. Returns its CPU seconds, seconds and peak MB."""
    tree, python = code
    env = os.environ | ONE_THREAD | {"PYTHONPATH": str(tree)}
    command = [python, "-m", "arena", *map(str, arguments), "--db", database]
    start = time.monotonic()
    process = subprocess.Popen(command, cwd=tree, env=env, stdout=sys.stderr)
    _, ending, usage = os.wait4(process.pid, 0)
    elapsed = time.monotonic() - start
    assert os.waitstatus_to_exitcode(ending) == status, command
    return usage.ru_utime + usage.ru_stime, elapsed, usage.ru_maxrss / 1024


def print_row(task, cost, waits="| |"):
    seconds, elapsed, megabytes = cost
    print(f"| {task} | {seconds:.1f} | {elapsed:.1f} | {megabytes:.0f} | {waits} |", flush=True)


def report(task, arguments, database, status=0):
    """Runs a command beside a live writer, prints a row, and returns its cost."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*OWN, "--vote", database], env=os.environ | ONE_THREAD, **pipes) as writer:
        assert writer.stdout.readline() == "ready\n"
        cost = run_arena(TODAY, arguments, database, status)
        waits, _ = writer.communicate()
    print_row(task, cost, waits.strip())
    return cost


def compare(folder, released):
    def importing(name, *flags):
        return ["import", folder / f"{name}.csv", "--source", "simulated", *flags]

    database = folder / "arena.db"
    print(HEADING)
    report("An import", importing("january"), database)
    report("The same file again", importing("january"), database)
    report("A changed file, refused", importing("corrected"), database, status=2)
    report("That file with `--replace`", importing("corrected", "--replace"), database)
    report("The next month's file", importing("february"), database)
    report("Removing it", ["imports", "remove", 4], database)
    if released:
        # The live writer is written for today's store, so both run alone here.
        ours = run_arena(TODAY, importing("january"), folder / "alone.db")
        theirs = run_arena(installed(released), importing("january"), folder / "released.db")
        print_row("An import with no live writer", ours)
        print_row(f"The same by {released}", theirs)
        print(f"\nOurs over theirs, in CPU seconds: {ours[0] / theirs[0]:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--votes", type=int, default=1_000_000)
    parser.add_argument("--released", metavar="COMMIT", help="also time an import by this commit")
    parser.add_argument("--write", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--vote", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.write:
        write_logs(options.write, options.votes)
    elif options.vote:
        vote_until_told(options.vote)
    else:
        with tempfile.TemporaryDirectory() as folder:
            # A child's peak starts from its parent's memory, so the logs are made in a process of their own.
            subprocess.run([*OWN, "--write", folder, "--votes", str(options.votes)], check=True)
            compare(Path(folder), options.released)


if __name__ == "__main__":
    main()
