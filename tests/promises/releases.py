"""The recorded releases, and the ways to run the product that its users have too."""

import csv
import gzip
import json
import os
import shlex
import socket
import tomllib
from contextlib import contextmanager
from pathlib import Path

from typer.testing import CliRunner

from arena.cli import app as arena_app
from ranking.agree import app as agree_app
from ranking.audit.__main__ import app as audit_app
from ranking.fit import app as fit_app
from ranking.simulate import app as simulate_app
from tests.support.commands import ArenaProcess
from tests.support.scripted import Script, ScriptedServer

ROOT = Path(__file__).parents[2]
RELEASES = sorted(path for path in (Path(__file__).parent / "released").iterdir() if path.is_dir())
PROGRAMS = {
    "arena": arena_app,
    "ranking.fit": fit_app,
    "ranking.audit": audit_app,
    "ranking.agree": agree_app,
    "ranking.simulate": simulate_app,
}
RECORDED_URL = "http://127.0.0.1:8000/v1"
FAILING_PROMPT = "A simulated prompt that no model answers."


def command(line):
    """Runs a command line in this process, in the working directory, and returns its standard output."""
    program, *arguments = shlex.split(line)
    result = CliRunner().invoke(PROGRAMS[program], arguments, env={"ARENA_DB": None}, catch_exceptions=False)
    assert result.exit_code == 0, f"{line}\n{result.output}"
    return result.stdout


def unpack(recorded, folder):
    """Lays out the recorded files in `folder` as their user had them, and returns the path of the database."""
    database = folder / "data" / "arena.db"
    database.parent.mkdir(parents=True, exist_ok=True)
    for path in recorded.iterdir():
        if path.name == "arena.db.gz":
            database.write_bytes(gzip.decompress(path.read_bytes()))
        elif path.is_file():
            (folder / path.name).write_bytes(path.read_bytes())
    return database


def read_rows(path):
    """The rows of a CSV or JSON Lines file, gzipped or not."""
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="") as file:
        if ".csv" in path.suffixes:
            return list(csv.DictReader(file))
        return [json.loads(line) for line in file]


def _answer(prompt):
    if prompt == FAILING_PROMPT:
        return Script(status=400)
    return Script("A **scripted** réponse, with 'quotes' and 日本語.")


@contextmanager
def scripted_models(config):
    """Plays every model of a recorded config, and points the config at that server."""
    text = config.read_text(encoding="utf-8")
    scripts = {}
    for entry in tomllib.loads(text)["models"]:
        model = entry.get("model", entry["name"])
        scripts[model] = Script("[[A]]") if entry.get("role") == "judge" else _answer
    with ScriptedServer(**scripts) as server:
        config.write_text(text.replace(RECORDED_URL, server.url), encoding="utf-8")
        yield server


@contextmanager
def serving(release, folder):
    """`arena serve` on a release's database and config. Yields the process and the URL of its metrics."""
    unpack(release, folder)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        metrics_port = listener.getsockname()[1]
    env = {name: value for name, value in os.environ.items() if name != "ARENA_DB"}
    process = ArenaProcess(folder, env=env, flags=("--metrics-port", metrics_port))
    with scripted_models(folder / "arena.toml"), process:
        yield process, f"http://127.0.0.1:{metrics_port}/metrics"
