import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

import ranking
from arena.battle import Verdict
from arena.errors import SetupError
from arena.roster import Entrant
from arena.store import Store
from serving.chat import Sampling
from tests.support.commands import query


def execute(path, sql):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute(sql)


def vote(battle, voter="ann", winner="tie", turn=1):
    columns = "battle, turn, voter, winner, time, seconds_to_vote, " + ", ".join(
        f"{feature}_{side}" for side in "ab" for feature in ("length", "headers", "lists", "bold")
    )
    return f"INTO votes ({columns}) VALUES ({battle}, {turn}, '{voter}', '{winner}', 'now', 1, 0, 0, 0, 0, 0, 0, 0, 0)"


@pytest.fixture
async def played(ring, store):
    """Battle 1 is voted, 2 is abandoned and 3 awaits a vote."""
    await ring.referee.vote("ann", (await ring.ask()).ticket, Verdict.A)
    await ring.ask()
    await ring.ask()
    return store.path


def test_the_database_itself_holds_the_rules(played):
    for sql in [
        f"INSERT {vote(1)}",
        f"INSERT OR REPLACE {vote(1)}",
        f"INSERT {vote(2)}",
        f"INSERT {vote(3, voter='bob')}",
        f"INSERT {vote(3, winner='ash')}",
        f"INSERT {vote(3, turn=2)}",
        "UPDATE votes SET winner = 'model_b'",
        "DELETE FROM votes",
        "DELETE FROM battles WHERE id = 2",
        "UPDATE battles SET model_a = model_b, model_b = model_a, entrant_a = entrant_b, entrant_b = entrant_a",
        "UPDATE battles SET draw_probability = 0.5",
        "UPDATE battles SET state = 'ready' WHERE id = 1",
        "UPDATE battles SET state = 'voted' WHERE id = 3",
        "INSERT INTO turns VALUES (1, 2, 'now', 'after the reveal')",
        "UPDATE answers SET text = 'better'",
        "UPDATE entrants SET system_prompt = 'other'",
        "UPDATE ledger SET time = 'earlier'",
        "DELETE FROM ledger",
        "INSERT OR REPLACE INTO ledger (id, model, event, reason, time) VALUES (1, 'ash', 'retired', '', 'now')",
    ]:
        with pytest.raises(sqlite3.IntegrityError):
            execute(played, sql)
    execute(played, f"INSERT {vote(3)}")
    assert [row["winner"] for row in query(played, "SELECT winner FROM vote_log ORDER BY 1")] == ["model_a", "tie"]


def test_commits_are_durable(store):
    with store._connection.reading() as db:
        assert (db.journal_mode, db.execute("PRAGMA synchronous").fetchone()[0]) == ("wal", 2)


@pytest.mark.parametrize(
    "sql",
    [
        "PRAGMA user_version = 999",
        "INSERT INTO _sqlite_migrations (migration_set, name, applied_at) VALUES ('arena', '999_later', 'now')",
    ],
)
def test_a_newer_database_is_refused_untouched(tmp_path, sql):
    path = tmp_path / "newer.db"
    Store(path).close()
    execute(path, sql)
    before = path.read_bytes()
    with pytest.raises(SetupError, match="newer version"):
        Store(path)
    assert path.read_bytes() == before


def test_other_files_are_refused_untouched(tmp_path):
    foreign, text = tmp_path / "foreign.db", tmp_path / "votes.csv"
    execute(foreign, "CREATE TABLE recipes (name)")
    text.write_text("model_a,model_b,winner\n" * 20)
    for path in (foreign, text):
        before = path.read_bytes()
        with pytest.raises(SetupError, match="Choose another"):
            Store(path)
        assert path.read_bytes() == before


def test_entering_leaving_and_returning_are_on_the_ledger(store, ring):
    oak = Entrant("oak", "oak", Sampling(1, 1, 5), provider="Acorn", licence="MIT")
    store.enrol([oak], ring.clock())
    assert ring.query("SELECT model FROM model_log WHERE retired IS NULL") == [{"model": "oak"}]
    for lineup in ([], [], [oak], [oak]):
        store.enrol(lineup, ring.clock())
    events = [row["event"] for row in ring.query("SELECT event FROM ledger WHERE model = 'oak' ORDER BY id")]
    assert events == ["entered", "published", "retired", "entered"]
    (row,) = ring.query("SELECT * FROM model_log WHERE model = 'oak'")
    assert (row["provider"], row["licence"], row["retired"]) == ("Acorn", "MIT", None)
    assert row["submitted"] == row["published"] == "2026-01-31T12:00:00.000Z"


async def test_the_terms_behind_a_name_are_fixed_by_its_first_vote(ring, store):
    battle = await ring.ask()
    entrant = next(entrant for entrant in battle.entrants if entrant.name == "ash")
    changes = [{"model": "other"}, {"system_prompt": ""}, {"sampling": Sampling(1.0, 1.0, 1024)}]
    store.check_terms([replace(entrant, **change) for change in changes])
    await ring.referee.vote("ann", battle.ticket, Verdict.A)
    for change, message in zip(changes, ['model was "ash"', "Be brief", "temperature was 0.2"], strict=True):
        with pytest.raises(SetupError, match=message):
            store.enrol([replace(entrant, **change)], ring.clock())
    store.enrol([replace(entrant, licence="MIT")], ring.clock())
    assert ring.query("SELECT licence FROM model_log WHERE model = 'ash'") == [{"licence": "MIT"}]


async def test_votes_still_reach_the_file_after_it_is_ranked_inside_and_outside_the_process(ring, store):
    count = "import sqlite3, sys; c = sqlite3.connect(sys.argv[1]); "
    count += "print(*c.execute('SELECT count(*) FROM votes')); c.close()"
    for votes in (1, 2):
        await ring.referee.vote("ann", (await ring.ask()).ticket, Verdict.A)
        ranking.rank(store.path, rounds=2)
        assert subprocess.check_output([sys.executable, "-c", count, store.path], text=True) == f"({votes},)\n"
