"""Times the commands on a large database of simulated battles: `python -m tests.benchmarks.database`."""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.speed import measure
from tests.support.history import fill_with_votes

WORDS_AN_ANSWER = 100


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--votes", type=int, default=1_000_000)
    votes = parser.parse_args().votes
    with tempfile.TemporaryDirectory() as folder:
        database = Path(folder, "arena.db")
        fill_with_votes(database, votes, WORDS_AN_ANSWER)
        export = ("arena", "export", Path(folder, "votes.parquet"), "--with-text", "--db", database)
        tasks = {
            "`ranking.fit`": ("ranking.fit", database),
            "The Leaderboard tab's refit": ("arena.board.refit", database),
            "`arena export --with-text`, to Parquet": export,
        }
        print(f"| {votes:,} battles, {database.stat().st_size / 1e9:.1f} GB | CPU seconds |\n|---|---|")
        for task, command in tasks.items():
            seconds, _ = measure(sys.executable, "-m", *command, repeats=1)
            print(f"| {task} | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
