"""A database that a released version wrote, with simulated votes, under today's code."""

import gzip
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from arena import roster
from arena.config import load_config
from arena.judging.court import _answer_id
from arena.judging.questions import Question
from arena.store import Store
from tests.support.commands import query

RELEASED = Path(__file__).parent / "released" / "07a8a06"


@pytest.fixture
def database(tmp_path):
    path = tmp_path / "released.db"
    path.write_bytes(gzip.decompress((RELEASED / "arena.db.gz").read_bytes()))
    return path


@pytest.fixture
def entrants():
    return roster.entrants(load_config(RELEASED / "arena.toml"))


def test_its_rows_are_kept_and_its_config_still_describes_the_same_entrants(database, entrants):
    def contents():
        return {
            name: query(database, f"SELECT * FROM {name}") for name in ("vote_log", "entrants", "ledger", "answers")
        }

    before = contents()
    with closing(Store(database)) as store:
        store.ledger.enrol(entrants, 3, datetime.now(UTC))
        assert store.battles_of(before["vote_log"][0]["voter"])
    assert contents() == before | {"answers": [answer | {"sent": None} for answer in before["answers"]]}


def test_the_answers_that_it_gathered_for_a_judge_are_found_again(database, entrants):
    with closing(Store(database)) as store:
        assert "Name a tree." in store.judgements.answer(_answer_id(Question("Name a tree.", "1"), entrants[0]))
