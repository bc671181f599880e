"""What a release imported is listed, guarded, replaced and removed like any other import."""

import json

import pytest
from typer.testing import CliRunner

from tests.promises.releases import PROGRAMS, command, read_rows, unpack
from tests.promises.stored_keys import IMPORTS
from tests.support.commands import query


@pytest.fixture
def database(release, folder):
    return unpack(release / "keys", folder)


def test_it_is_listed_with_the_rows_and_votes_of_its_files(database, folder):
    rows = [row for file in IMPORTS for row in read_rows(folder / file)]
    listed = json.loads(command("arena imports list --format json"))
    assert {each["source"] for each in listed} == {"simulated"}
    assert sum(each["rows"] for each in listed) == len(rows)
    assert sum(each["votes"] for each in listed) == sum(int(row.get("count", 1)) for row in rows)


def test_a_changed_file_is_refused_and_can_replace_it(database, folder):
    rows = read_rows(folder / "conversations.jsonl")
    rows[1]["winner"] = "both_bad"
    (folder / "conversations.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    line = "import conversations.jsonl --source simulated"

    refusal = CliRunner().invoke(PROGRAMS["arena"], line, env={"ARENA_DB": None})
    assert refusal.exit_code == 2
    assert "--replace" in refusal.stderr

    command(f"arena {line} --replace")
    assert query(database, "SELECT winner FROM vote_log") == [{"winner": row["winner"]} for row in rows]


def test_it_can_be_removed(database):
    command("arena imports remove --source simulated")
    assert query(database, "SELECT 1 FROM imported_votes") == []
    assert query(database, "PRAGMA foreign_key_check") == []
