"""Times the commands on a large database of simulated battles: `python -m tests.benchmarks.database`."""

import argparse
import csv
import gzip
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from arena.store import Store
from tests.benchmarks.releases import installed
from tests.benchmarks.speed import measure
from tests.support.answers import read_answers
from tests.support.rewriting import make_private, replace_text

WORDS_AN_ANSWER = 100
TODAY = (Path(__file__).parents[2], sys.executable)
FORMATS = {"parquet": "Parquet", "jsonl": "JSON Lines", "csv": "CSV"}


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--votes", type=int, default=1_000_000)
    parser.add_argument("--answers", type=Path, nargs="+", metavar="FILE", help="JSON Lines of real answers")
    parser.add_argument("--prompts", type=Path, metavar="FILE", help="a CSV of real prompts, in a `prompt` column")
    parser.add_argument("--private", action="store_true", help="leave one of the models unpublished")
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=["parquet"], help="to export to")
    parser.add_argument("--released", metavar="COMMIT", help="also time this commit's export of the same battles")
    parser.add_argument("--only-exports", action="store_true")
    options = parser.parse_args()
    if bool(options.answers) != bool(options.prompts):
        parser.error("--answers and --prompts go together")
    return options


def read_prompts(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        return [row["prompt"] for row in csv.DictReader(file)]


def fill(database, code, options):
    """Makes the database in the format of `code`, which is a commit's files and the Python to run them."""
    tree, python = code
    call = f"fill_with_votes(Path({str(database)!r}), {options.votes}, {WORDS_AN_ANSWER})"
    program = f"from pathlib import Path; from tests.support.history import fill_with_votes; {call}"
    subprocess.run([python, "-c", program], cwd=tree, check=True)
    if options.answers:
        answers = [answer for path in options.answers for answer in read_answers(path)]
        replace_text(database, read_prompts(options.prompts), answers)
    if options.private:
        make_private(database, "past-7")


def export(database, ending, code):
    tree, python = code
    file = database.with_name(f"votes.{ending}")
    command = (python, "-m", "arena", "export", file, "--with-text", "--db", database)
    cost = measure(*command, repeats=1, cwd=tree)
    file.unlink()
    return cost


def report(task, ours, released=None):
    seconds, megabytes = ours
    beside = f"{released[0]:.1f} | {released[1]:.0f} | {seconds / released[0]:.2f}" if released else "| |"
    print(f"| {task} | {seconds:.1f} | {megabytes:.0f} | {beside} |", flush=True)


def main():
    options = parse_options()
    with tempfile.TemporaryDirectory() as folder:
        database = Path(folder, "arena.db")
        released_database = Path(folder, "released.db")
        if options.released:
            release = installed(options.released)
            fill(released_database, release, options)
            shutil.copy(released_database, database)
            with closing(Store(database)):  # which upgrades it
                pass
        else:
            fill(database, TODAY, options)

        title = f"{options.votes:,} battles, {database.stat().st_size / 1e9:.1f} GB"
        print(f"| {title} | CPU seconds | Peak MB | Released: seconds | MB | Ours over theirs |\n{'|---' * 6}|")
        if not options.only_exports:
            report("`ranking.fit`", measure(sys.executable, "-m", "ranking.fit", database, repeats=1))
            refit = measure(sys.executable, "-m", "arena.board.refit", database, repeats=1)
            report("The Leaderboard tab's refit", refit)
        for ending in options.formats:
            ours = export(database, ending, TODAY)
            released = export(released_database, ending, release) if options.released else None
            report(f"`arena export --with-text`, to {FORMATS[ending]}", ours, released)


if __name__ == "__main__":
    main()
