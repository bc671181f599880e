"""`arena rings`, on an arena's own battles and on an imported log, each with a planted ring."""

import json
import shutil
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from random import Random

import pandas as pd
import pytest
from typer.testing import CliRunner

import ranking
from arena.cli import app
from arena.models.entrant import Entrant
from arena.records import Answer, Battle, Draw, Labels, State, Turn, Verdict
from arena.store import Store
from ranking import simulate
from serving.chat import Sampling
from tests.support.commands import query

START = datetime(2026, 1, 1, tzinfo=UTC)
NAMES = ("ash tree", "birch", "cedar")
RING_NETWORK = "f" * 16
RING_PROMPT = "=cmd() \x1b[31m <b>|</b>\n" + "and so on " * 20
RING_VOTES = 60
HONEST_VOTES = 540


def arena(database, *arguments, status=0, stream="output"):
    result = CliRunner().invoke(app, [*map(str, arguments), "--db", str(database)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return getattr(result, stream)


def rows(database, *arguments):
    return json.loads(arena(database, "rings", *arguments, "--format", "json", stream="stdout"))


def scores(database):
    return ranking.rank(database, rounds=2).table.set_index("model")["score"]


def play(store, number, pair, verdict, prompt, network):
    voter = f"voter-{number}"
    now = START + timedelta(hours=number)
    battle = Battle(f"battle-{number}", voter, pair, State.ANSWERING, (Turn(prompt),))
    store.voters.add_consent(voter, "1", "A notice.", now)
    store.battles.add(battle, Draw((pair[0].name, pair[1].name), 1 / 3, NAMES, "uniform"), Labels(), "1", now, network)
    answer = Answer("Simulated.", finish_reason="stop")
    battle = replace(battle, state=State.READY, turns=(Turn(prompt, (answer, answer)),))
    store.battles.finish_turn(battle, now)
    store.battles.add_vote(battle, verdict, None, 20, now)


@pytest.fixture(scope="module")
def rigged(tmp_path_factory, migrated):
    """Three equal models. Every tenth battle is from one network, where the first model always wins."""
    path = shutil.copy(migrated, tmp_path_factory.mktemp("rigged") / "arena.db")
    entrants = [Entrant(name, name, Sampling(1, 1, 1)) for name in NAMES]
    random = Random(1)
    with closing(Store(path)) as store:
        store._connection._db.execute("PRAGMA synchronous = OFF")
        store.ledger.enrol(entrants, 0, START)
        for number in range(HONEST_VOTES + RING_VOTES):
            if number % 10:
                verdict = random.choice([Verdict.A, Verdict.B])
                play(store, number, random.sample(entrants, 2), verdict, f"Prompt {number}", f"{number % 97:016x}")
            else:
                pair = random.sample([entrants[0], random.choice(entrants[1:])], 2)
                verdict = Verdict.A if pair[0] is entrants[0] else Verdict.B
                play(store, number, pair, verdict, f"{RING_PROMPT}{number}", RING_NETWORK)
    return path


@pytest.fixture
def database(rigged, tmp_path):
    return shutil.copy(rigged, tmp_path / "arena.db")


def test_a_flagged_groups_battles_are_listed_and_their_text_stays_text(database):
    (group,) = rows(database, "list")
    assert (group["status"], group["model"], group["by"]) == ("flagged", "ash tree", "network")
    battles = rows(database, "battles", "ASH tree", "--by", "network")
    assert [battle["battle_id"] for battle in battles] == [f"battle-{10 * number}" for number in range(RING_VOTES)]
    assert {(battle["network"], battle["result"]) for battle in battles} == {(RING_NETWORK, "won")}
    assert {battle["opponent"] for battle in battles} == {"birch", "cedar"}
    assert battles[0]["prompt"] == f"{RING_PROMPT}0"

    table = arena(database, "rings", "battles", "ash tree", stream="stdout")
    assert len(table.splitlines()) == 2 + RING_VOTES and "\x1b" not in table and "…" in table
    assert "'=cmd()" in arena(database, "rings", "battles", "ash tree", "--format", "csv")


def test_a_ring_is_excluded_with_one_command_and_restored_with_another(database, tmp_path):
    before = query(database, "SELECT * FROM vote_log")
    said = arena(database, "rings", "exclude", "ash tree", "--reason", "one script")
    assert said == f"Excluded 60 votes in 1 group. To undo: arena rings restore 'ash tree' --db {database}\n"
    out = query(database, "SELECT network, excluded FROM vote_log WHERE excluded IS NOT NULL")
    assert out == [{"network": RING_NETWORK, "excluded": "in_rings"}] * RING_VOTES

    (listed,) = rows(database, "list")
    assert (listed["status"], listed["votes"], listed["why"]) == ("excluded", RING_VOTES, "one script")
    assert [battle["excluded"] for battle in rows(database, "battles", "ash tree")] == ["in_rings"] * RING_VOTES
    assert "already excluded" in arena(database, "rings", "exclude", "ash tree", status=2)

    arena(database, "export", tmp_path / "all.csv")
    assert (pd.read_csv(tmp_path / "all.csv")["excluded"] == "in_rings").sum() == RING_VOTES
    assert "60 in suspected voting rings" in (tmp_path / "all.card.md").read_text()
    assert f"{HONEST_VOTES} rows" in arena(database, "export", tmp_path / "counted.csv", "--layout", "lmarena")

    assert "no excluded group by age" in arena(database, "rings", "restore", "ash tree", "--by", "age", status=2)
    assert arena(database, "rings", "restore", "ash tree") == "Restored 60 votes.\n"
    assert query(database, "SELECT * FROM vote_log") == before


def test_restoring_says_what_stays_excluded(database):
    arena(database, "rings", "exclude", "ash tree")
    arena(database, "voters", "exclude", "voter-0")
    arena(database, "forget", "voter-10")
    said = arena(database, "rings", "restore", "ash tree")
    assert said == "Restored 58 votes.\nAnother exclusion still covers 1 vote.\n"


def test_excluding_an_imported_ring_takes_back_its_points(empty_database, tmp_path):
    flags = f"--ploy fresh-ids --points 60 --models 6 --votes 6000 --out {tmp_path}"
    assert CliRunner().invoke(simulate.app, flags).exit_code == 0
    arena(empty_database, "import", tmp_path / "votes.csv", "--source", "simulated")
    rigged_score = scores(empty_database)["sim-model-01"]
    arena(empty_database, "rings", "exclude", "sim-model-01")
    assert rigged_score - scores(empty_database)["sim-model-01"] == pytest.approx(60, abs=15)


def test_with_nothing_to_act_on_each_command_says_so(empty_database):
    assert "No group is flagged" in arena(empty_database, "rings", "list")
    assert rows(empty_database, "list") == []
    for command in ("battles", "exclude", "restore"):
        assert "arena rings list" in arena(empty_database, "rings", command, "oak", status=2)


def test_excluding_all_the_models_that_one_ring_voted_on_gives_the_robust_board(tmp_path):
    CliRunner().invoke(simulate.app, ["--out", str(tmp_path), "--ploy", "rivals", "--points", "50", "--votes", "8000"])
    database = tmp_path / "arena.db"
    arena(database, "import", tmp_path / "votes.csv", "--source", "simulated")
    robust = ranking.rank(database, rounds=2, robust=True).table.set_index("model")["score"]
    rivals = [group["model"] for group in rows(database, "list")]
    assert len(rivals) == 3

    assert "no flagged group" in arena(database, "rings", "exclude", *rivals, "sim-model-1", status=2)
    arena(database, "rings", "exclude", *rivals)
    assert dict(scores(database)) == pytest.approx(dict(robust))
    assert {group["status"] for group in rows(database, "list")} == {"excluded"}
    arena(database, "rings", "restore", *rivals)
    assert query(database, "SELECT * FROM vote_log WHERE excluded IS NOT NULL") == []
