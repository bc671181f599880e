import asyncio
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

import ranking
from arena.errors import SetupError
from arena.records import Verdict
from arena.store import Store, StoreError
from arena.store.writer import Writer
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
    await ring.referee.leave("ann", (await ring.ask()).ticket)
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
        "INSERT INTO turns VALUES (1, 2, 'now', 'after the reveal', NULL)",
        "UPDATE turns SET dropped = 'stopped' WHERE battle = 3",
        "UPDATE votes SET stopped_turns = 1",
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
    with store._connection.writing() as db:
        assert (db.journal_mode, db.execute("PRAGMA synchronous").fetchone()[0]) == ("wal", 2)
        assert db.execute("PRAGMA fullfsync").fetchone() == (1,)


def test_no_other_process_can_start_a_write_during_a_commit_or_a_checkpoint(store):
    """SQLite lets go of its own lock before a commit's checkpoint, which is the opening for its WAL-reset bug."""
    attempt = "import fcntl, sys; fcntl.flock(open(sys.argv[1]), fcntl.LOCK_EX | fcntl.LOCK_NB)"
    kept_out = {}

    def is_locked():
        return (
            subprocess.run([sys.executable, "-c", attempt, f"{store.path}-lock"], capture_output=True).returncode == 1
        )

    def watch(sql):
        if sql.startswith(("COMMIT", "PRAGMA wal_checkpoint")):
            kept_out[sql] = is_locked()

    store._connection._db.conn.set_trace_callback(watch)
    store.secret("any")
    store.erasure.scrub()
    assert kept_out == {"COMMIT": True, "PRAGMA wal_checkpoint(TRUNCATE)": True} and not is_locked()


def test_a_write_gives_up_on_a_process_that_keeps_the_lock_and_reading_goes_on(store, monkeypatch):
    monkeypatch.setattr("arena.store.connection.BUSY_SECONDS", 0.1)
    with closing(Store(store.path)) as other, other._connection.writing():
        with pytest.raises(StoreError, match="locked"):
            store.secret("any")
        assert store.battles.pair_totals() == []
    assert store.secret("any")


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


async def test_votes_still_reach_the_file_after_it_is_ranked_inside_and_outside_the_process(ring, store):
    count = "import sqlite3, sys; c = sqlite3.connect(sys.argv[1]); "
    count += "print(*c.execute('SELECT count(*) FROM votes')); c.close()"
    for votes in (1, 2):
        await ring.referee.vote("ann", (await ring.ask()).ticket, Verdict.A)
        ranking.rank(store.path, rounds=2)
        assert subprocess.check_output([sys.executable, "-c", count, store.path], text=True) == f"({votes},)\n"


async def test_writes_keep_their_order_and_one_that_waited_too_long_is_never_made():
    writer, written = Writer(longest_wait=0.5), []
    await asyncio.gather(*(writer(written.append, number) for number in range(20)))
    _, late = await asyncio.gather(writer(time.sleep, 0.6), writer(written.append, "late"), return_exceptions=True)
    await writer(written.append, "again")
    assert isinstance(late, StoreError)
    assert written == [*range(20), "again"]
