"""Exports, imports and erasure."""

import csv
import json

import pandas as pd
import pytest
from typer.testing import CliRunner

import ranking
from arena.cli import app
from arena.records import Verdict
from arena.web.render.history import record
from tests.support.commands import query
from tests.support.history import fill_with_votes
from tests.support.scripted import Script


def command(database, *arguments, status=0):
    result = CliRunner().invoke(app, [*map(str, arguments), "--db", str(database)], catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result.stdout + result.stderr


def board(source):
    return ranking.rank(source, rounds=100).table[["model", "score", "lower", "upper", "votes"]]


@pytest.fixture
async def played(ring, store, server):
    """A counted vote, a reported one, an excluded one, and an abandoned battle."""
    await ring.referee.vote("ann", (await ring.ask("=1+1, write to ann@example.org")).ticket, Verdict.B)
    ring.clock.wait(days=1)
    nasty = await ring.ask("Something nasty")
    await ring.referee.vote("ann", nasty.ticket, Verdict.A)
    await ring.volunteers.report("ann", nasty.id)
    await ring.referee.leave("ann", (await ring.ask("Left unvoted")).ticket)
    server.scripts["ash"] = Script("Made by Treeworks.")
    await ring.referee.vote("ann", (await ring.ask("Who are you?")).ticket, Verdict.A)
    return store.path


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet"])
def test_fitting_an_export_gives_the_databases_standings(tmp_path, ending):
    fill_with_votes(database := tmp_path / "past.db", 900)
    (tmp_path / "odd.csv").write_text(
        "model_a,model_b,winner,count\n=cmd(),past-1,model_a,3\n-7,@x,tie,1\n007,-7,tie,2\n"
    )
    command(database, "import", tmp_path / "odd.csv", "--source", "odd")
    for flags in ([], ["--with-text", "--unvoted"], ["--layout", "lmarena"]):
        command(database, "export", tmp_path / f"out.{ending}", *flags)
        exported, stored = board(tmp_path / f"out.{ending}"), board(database)
        pd.testing.assert_frame_equal(
            exported[["model", "score", "votes"]], stored[["model", "score", "votes"]], atol=1e-4
        )
    assert (
        ranking.rank(tmp_path / f"out.{ending}", models=tmp_path / "out.models.csv", rounds=2).table["price"].max() == 7
    )


def test_text_is_opt_in_masked_and_safe_in_a_spreadsheet(played, tmp_path):
    out = tmp_path / "out.csv"
    command(played, "export", out)
    assert "prompt" not in pd.read_csv(out) and "ann" not in set(pd.read_csv(out)["voter"])
    assert "Withheld the text of 1 battle" in command(played, "export", out, "--with-text", "--unvoted")
    rows = sorted(csv.DictReader(out.open()), key=lambda row: row["time"])
    assert [row["prompt"] for row in rows] == ["'=1+1, write to [email]", "", "Left unvoted", "Who are you?"]
    assert [row["excluded"] for row in rows] == ["", "", "abandoned", "named_itself"]
    assert "nasty" not in out.read_text() and "example.org" not in out.read_text()
    assert "cannot catch" in (tmp_path / "out.card.md").read_text()


def test_filters_and_the_preference_layout(played, tmp_path):
    out = tmp_path / "out.jsonl"
    assert "1 row " in command(played, "export", out, "--until", "2026-01-31", "--model", "ASH")
    assert "2 rows" in command(played, "export", out, "--since", "2026-02")
    assert "No vote matches" in command(played, "export", out, "--category", "none", status=2)
    assert "needs --with-text" in command(played, "export", out, "--layout", "preference", status=2)
    assert "must end in" in command(played, "export", tmp_path / "out.xlsx", status=2)
    command(played, "export", out, "--layout", "preference", "--with-text")
    pair, (vote, *_) = json.loads(out.read_text()), query(played, "SELECT * FROM vote_log ORDER BY time")
    assert (pair["chosen"], pair["rejected"], pair["chosen_model"]) == (
        [{"role": "assistant", "content": vote["response_b"]}],
        [{"role": "assistant", "content": vote["response_a"]}],
        vote["model_b"],
    )


def test_an_import_is_whole_or_nothing_and_twice_is_once(tmp_path):
    database, log = tmp_path / "new" / "arena.db", tmp_path / "log.csv"
    rows = "left,right,winner,worker,time\n" + "ash,birch,left,7,2026-01-01\n" * 2 + "ash,birch,right,,\n"
    log.write_text(rows + "ash,birch,oops,,\n")
    assert "line 5" in command(database, "import", log, "--source", "old", status=2) and not database.exists()
    log.write_text(rows)
    for _ in range(2):
        command(database, "import", log, "--source", "old")
        pd.testing.assert_frame_equal(board(database), board(log))
    assert "old:7" in command(database, "voters", "list")
    log.write_text("left,right,winner,source\nash,birch,tie,simulated\n")
    assert "--source simulated" in command(database, "import", log, "--source", "old", status=2)
    log.write_text(rows + "ash,birch,left,7,2026-01-01\n")
    assert "1 row as old; 3 were there already" in command(database, "import", log, "--source", "old")
    stored = query(database, "SELECT DISTINCT voter, time FROM vote_log ORDER BY 1")
    assert stored == [{"voter": None, "time": None}, {"voter": "old:7", "time": "2026-01-01T00:00:00.000Z"}]


def test_an_export_with_text_imports_whole(played, tmp_path):
    command(played, "export", tmp_path / "out.parquet", "--with-text")
    command(tmp_path / "other.db", "import", tmp_path / "out.parquet", "--source", "copy")
    sql = (
        "SELECT model_a, winner, time, response_a, json(conversation_b), length_a, category, excluded FROM "
        "vote_log ORDER BY time DESC LIMIT 1"
    )
    assert query(tmp_path / "other.db", sql) == query(played, sql)


@pytest.mark.parametrize("by", ["volunteer", "maintainer"])
async def test_erased_text_is_gone_from_the_files_and_others_battles_stay(played, ring, by):
    await ring.volunteers.consent("bob")
    await ring.referee.vote("bob", (await ring.ask("Keep this", voter="bob")).ticket, Verdict.TIE)
    if by == "volunteer":
        assert await ring.volunteers.erase("ann") == 4
    else:
        assert "4 battles" in command(played, "forget", "ann")
    assert ring.query("SELECT prompt FROM vote_log") == [{"prompt": "Keep this"}]
    contents = b"".join(path.read_bytes() for path in played.parent.glob("arena.db*"))
    assert b"Keep this" in contents and not any(
        text in contents for text in (b"nasty", b"ann@example", b"Left unvoted")
    )


def test_a_volunteers_history_names_models_only_where_they_voted(played, store):
    assert [(own["state"], own["model_a"] is not None) for own in map(record, store.battles.of_voter("ann"))] == [
        ("voted", True),
        ("abandoned", False),
        ("voted", True),
        ("voted", True),
    ]
