"""Makes a release's `keys/` database: `python -m tests.promises.stored_keys RELEASE_FOLDER`, with that release."""

import gzip
import json
import re
import sqlite3
import sys
import tempfile
from contextlib import chdir, closing
from pathlib import Path

from tests.promises.releases import command, scripted_models, unpack

IMPORTS = ["votes.csv", "conversations.jsonl"]
JUDGE_RUNS = [
    "arena judge --judge referee",
    "arena judge --judge referee --rubric rubric.txt",
    "arena judge --judge referee --prompts prompts.txt",
    "arena judge --judge referee --prompts prompts.txt --rubric rubric.txt",
    "arena judge --judge referee --prompts prompts.jsonl",
    "arena judge --judge referee --prompts prompts.jsonl --rubric rubric.txt",
]


def judge_label(output):
    """The name that `arena judge` says to export the verdicts by."""
    return re.search(r"--judge (\S+)", output)[1]


def record(keys):
    (keys / "arena.db.gz").unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as name, chdir(name):
        folder = Path(name)
        database = unpack(keys, folder)
        for file in IMPORTS:
            command(f"arena import {file} --source simulated")
        with scripted_models(folder / "arena.toml"):
            labels = {line: judge_label(command(line)) for line in JUDGE_RUNS}
        with closing(sqlite3.connect(database)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        (keys / "arena.db.gz").write_bytes(gzip.compress(database.read_bytes(), mtime=0))
    (keys / "labels.json").write_text(json.dumps(labels, indent=2) + "\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve() / "keys")
