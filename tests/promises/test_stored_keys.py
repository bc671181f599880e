"""What a release imported, asked or judged is recognised today, and so is neither stored nor paid for twice."""

import csv
import json

import pytest

from tests.promises.releases import command, read_rows, scripted_models, unpack
from tests.promises.stored_keys import IMPORTS, JUDGE_RUNS, judge_label
from tests.support.commands import query


@pytest.fixture
def database(release, folder):
    return unpack(release / "keys", folder)


@pytest.fixture
def models(database, folder):
    with scripted_models(folder / "arena.toml") as server:
        yield server


def sizes(database):
    tables = ("vote_log", "trial_answers", "judgements")
    return {table: len(query(database, f"SELECT 1 FROM {table}")) for table in tables}


def judged_by(database, judge):
    columns = "battle_id, question_id, model_a, model_b"
    return query(database, f"SELECT {columns} FROM judge_log WHERE voter = ? ORDER BY {columns}", judge)


@pytest.mark.parametrize("file", IMPORTS)
def test_importing_the_same_file_again_adds_nothing(database, file):
    before = sizes(database)
    command(f"arena import {file} --source simulated")
    assert sizes(database) == before


def test_a_grown_file_adds_only_its_new_rows(database, folder):
    before = sizes(database)["vote_log"]
    repeated = read_rows(folder / "votes.csv")[0]
    new_row = repeated | {"voter": "sim-voter-new"}
    with (folder / "votes.csv").open("a", encoding="utf-8", newline="") as file:
        csv.DictWriter(file, list(repeated), lineterminator="\n").writerows([repeated, new_row])

    command("arena import votes.csv --source simulated")

    assert sizes(database)["vote_log"] == before + 2  # one more copy of a repeated vote, and the new voter's
    assert len(query(database, "SELECT 1 FROM vote_log WHERE voter = 'simulated:sim-voter-new'")) == 1


def test_a_file_that_has_gained_a_column_and_a_first_row_adds_only_that_row(database, folder):
    before = sizes(database)["vote_log"]
    old_rows = read_rows(folder / "conversations.jsonl")
    new_row = old_rows[0] | {"category": "newly-labelled"}
    lines = [json.dumps(row) + "\n" for row in [new_row, *old_rows]]
    (folder / "grown.jsonl").write_text("".join(lines))

    command("arena import grown.jsonl --source simulated")

    assert sizes(database)["vote_log"] == before + 1
    assert len(query(database, "SELECT 1 FROM vote_log WHERE category = 'newly-labelled'")) == 1


@pytest.mark.parametrize("line", JUDGE_RUNS)
def test_the_same_judge_run_asks_nothing_stores_nothing_and_has_the_same_label(database, folder, models, line):
    labels = json.loads((folder / "labels.json").read_text())
    before = sizes(database)

    output = command(line)

    assert models.requests == []
    assert sizes(database) == before
    assert judge_label(output) == labels[line]


def test_a_grown_list_of_prompts_plays_only_the_new_one(database, folder, models):
    with (folder / "prompts.txt").open("a") as file:
        file.write("Name a new moss.\n")

    command("arena judge --judge referee --prompts prompts.txt")

    asked = [request["messages"][-1]["content"] for request in models.requests]
    assert asked
    assert [text for text in asked if "Name a new moss." not in text] == []


def test_a_new_rubric_files_its_verdicts_under_the_stored_battle_and_question_ids(database, folder, models):
    stored = judged_by(database, "referee")
    (folder / "new.txt").write_text("A new rubric: $prompt $answer_a $answer_b")

    for prompts in ("", "--prompts prompts.txt", "--prompts prompts.jsonl"):
        output = command(f"arena judge --judge referee --rubric new.txt {prompts}")

    assert judge_label(output) != "referee"
    assert judged_by(database, judge_label(output)) == stored
