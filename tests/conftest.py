import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.answers import read_answers
from tests.support.scripted import Script, ScriptedServer

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def unavailable():
    """Skips a test that lacks a browser or a model; in CI, fails it."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def public_data():
    """Other people's votes, in `shared/data` beside the checkout. docs/figures.md says where they come from."""
    beside = Path(__file__).resolve().parents[2] / "shared" / "data"
    folder = Path(os.environ.get("ARENA_PUBLIC_DATA") or beside)
    if not folder.is_dir():
        pytest.skip(f"the public data is not at {folder}")
    return folder


@pytest.fixture(scope="session")
def real_answers(public_data):
    """Every answer under `answers`, by nine models."""
    return [answer for path in sorted((public_data / "answers").rglob("*.jsonl.gz")) for answer in read_answers(path)]


@pytest.fixture
def server():
    with ScriptedServer(ash=Script("Paris is the capital."), birch=Script("It is Paris, on the Seine.")) as running:
        yield running
