"""A release's database and config give today the results that they gave then."""

import json

import pytest

from tests.promises.releases import command, read_rows, scripted_models
from tests.support.commands import query

INTERVALS = {"lower", "upper", "rank_best", "rank_worst", "corrected_lower", "corrected_upper"}
SCORES = {"score", "corrected"}
SCORE_TOLERANCE = 1e-5  # points: scores are printed to six places, and the last can round either way


def under_keys_of(recorded, today):
    """`today` without the keys that have joined since the recording."""
    if isinstance(recorded, dict) and isinstance(today, dict):
        return {key: under_keys_of(recorded[key], today[key]) for key in recorded if key in today}
    if isinstance(recorded, list) and isinstance(today, list) and len(recorded) == len(today):
        return [under_keys_of(old, new) for old, new in zip(recorded, today, strict=True)]
    return today


def test_the_ledger_is_the_same(release, database):
    recorded = json.loads((release / "ledger.json").read_text())
    today = json.loads(command("arena models history --format json"))
    assert under_keys_of(recorded, today) == recorded


def test_the_exported_battles_are_the_same(release, database, folder):
    command("arena export today.jsonl --with-text --unvoted --name-private --salt sample")
    recorded = read_rows(release / "export.jsonl.gz")
    assert under_keys_of(recorded, read_rows(folder / "today.jsonl")) == recorded


def test_the_judges_verdicts_are_the_same(release, database, folder):
    command("arena export today.csv --judge referee --name-private --salt sample")
    recorded = read_rows(release / "verdicts.csv.gz")
    assert under_keys_of(recorded, read_rows(folder / "today.csv")) == recorded


@pytest.mark.parametrize("migrated", [False, True], ids=["as released", "migrated"])
def test_the_standings_are_the_same_but_for_their_intervals(release, database, migrated):
    if migrated:  # `ranking.fit` only reads, so it meets the file in either format
        command("arena models list")
    recorded = json.loads((release / "standings.json").read_text())
    today = under_keys_of(recorded, json.loads(command("ranking.fit --format json")))

    for part in ("method", "votes", "effects"):
        assert today[part] == recorded[part]
    for old, new in zip(recorded["standings"], today["standings"], strict=True):
        assert new.keys() == old.keys()
        for key in old.keys() - INTERVALS:
            expected = pytest.approx(old[key], abs=SCORE_TOLERANCE) if key in SCORES else old[key]
            assert new[key] == expected, f"{key} of {old['model']}"


@pytest.mark.parametrize("table", ["models", "entrants", "ledger"])
def test_the_arena_starts_on_the_config_and_takes_no_model_for_a_new_or_changed_one(served, database, table):
    arena, _ = served
    recorded = query(database, f"SELECT * FROM {table} ORDER BY 1")
    today = arena.query(f"SELECT * FROM {table} ORDER BY 1")
    assert under_keys_of(recorded, today) == recorded


def test_the_battles_that_were_judged_are_not_judged_again(database, folder):
    with scripted_models(folder / "arena.toml") as server:
        command("arena judge --judge referee")
    assert server.requests == []


def test_the_answers_gathered_for_a_judge_are_not_asked_for_again(database, folder):
    prompts = [row["prompt"] for row in query(database, "SELECT DISTINCT prompt FROM trial_answers")]
    (folder / "prompts.txt").write_text("\n".join(prompts), encoding="utf-8")
    (folder / "rubric.txt").write_text("A new rubric: $prompt $answer_a $answer_b")
    with scripted_models(folder / "arena.toml") as server:
        command("arena judge --judge referee --prompts prompts.txt --rubric rubric.txt")
    asked = [request["messages"][-1]["content"] for request in server.requests]
    assert asked
    assert [text for text in asked if not text.startswith("A new rubric")] == []
