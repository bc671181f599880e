"""A release's database comes through the migrations whole."""

import hashlib
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from tests.promises.releases import ROOT, command, unpack
from tests.support.commands import query

# These two hold nothing that a user stored, so a migration is free to drop or recompute them.
EXEMPT_TABLES = {"leaderboard"}  # a cache of HTML, made again from the votes
EXEMPT_COLUMNS = {("imported_votes", "digest")}  # derived from the row; test_stored_keys.py holds it to its purpose

HISTORY = "_sqlite_migrations"  # the one table that gains rows
FORBIDDEN_WRITES = [
    "UPDATE ledger SET reason = 'rewritten'",
    "INSERT OR REPLACE INTO ledger SELECT * FROM ledger",
    "UPDATE entrants SET system_prompt = 'rewritten'",
    "UPDATE lineups SET models = models",
    "UPDATE battles SET draw_probability = 1",
    "UPDATE battles SET state = 'abandoned' WHERE state = 'voted'",
    "UPDATE turns SET prompt = 'rewritten'",
    "UPDATE answers SET text = 'rewritten'",
    "UPDATE votes SET winner = 'tie'",
    *(f"DELETE FROM {table}" for table in ("ledger", "entrants", "lineups", "battles", "turns", "answers", "votes")),
]


@pytest.fixture(params=[".", "keys"], ids=["battles", "imports"])
def populated(request, release, folder):
    """Each of the release's two databases, not yet opened."""
    return unpack(release / request.param, folder)


def migrate():
    """Any command that opens the database does so."""
    command("arena models list")


def kept_columns(database):
    """Of each table and view."""
    columns = {}
    for row in query(database, "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"):
        table = row["name"]
        names = [column["name"] for column in query(database, "SELECT name FROM pragma_table_info(?)", table)]
        if table not in EXEMPT_TABLES:
            columns[table] = [name for name in names if (table, name) not in EXEMPT_COLUMNS]
    return columns


def contents(database, columns):
    """The rows of each table, counted. They are compared as text, which tells 1 from 1.0."""
    tables = {}
    for table, names in columns.items():
        rows = query(database, f"SELECT {', '.join(names)} FROM {table}")
        tables[table] = Counter(repr(row) for row in rows)
    return tables


def schema(database):
    return {
        "objects": query(database, "SELECT type, name, tbl_name, sql FROM sqlite_master ORDER BY type, name"),
        "version": query(database, "PRAGMA user_version"),
        "application": query(database, "PRAGMA application_id"),
    }


def dump(database):
    with closing(sqlite3.connect(database)) as connection:
        return list(connection.iterdump())


def test_every_row_of_every_table_and_view_keeps_its_values(populated):
    columns = kept_columns(populated)
    before = contents(populated, columns)
    migrate()
    after = contents(populated, columns)

    assert before["vote_log"]
    assert before.pop(HISTORY) <= after.pop(HISTORY)
    for table in before:
        assert after[table] == before[table], table


def test_the_migrated_file_is_sound(populated):
    migrate()
    assert query(populated, "PRAGMA integrity_check") == [{"integrity_check": "ok"}]
    assert query(populated, "PRAGMA foreign_key_check") == []


def test_opening_it_a_second_time_changes_nothing(populated):
    migrate()
    once = dump(populated)
    migrate()
    assert dump(populated) == once


def test_the_migrated_schema_is_that_of_a_new_database(populated, folder):
    (folder / "one.csv").write_text("model_a,model_b,winner,source\nash,birch,tie,simulated\n")
    command("arena import one.csv --source simulated --db new.db")
    migrate()
    assert schema(populated) == schema(folder / "new.db")


@pytest.mark.parametrize("statement", FORBIDDEN_WRITES)
def test_the_record_still_cannot_be_rewritten(database, statement):
    migrate()
    with pytest.raises(sqlite3.IntegrityError) as refusal:
        query(database, statement)
    assert refusal.value.sqlite_errorname == "SQLITE_CONSTRAINT_TRIGGER"


def test_a_released_migration_is_never_edited(release):
    lines = (release / "migrations.sha256").read_text().splitlines()
    assert lines
    for line in lines:
        released, name = line.split()
        (path,) = (ROOT / "arena").rglob(name)
        assert hashlib.sha256(path.read_bytes()).hexdigest() == released, f"{name} has changed. Add a new migration."
