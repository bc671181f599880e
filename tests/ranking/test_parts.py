"""A source that is read in parts gives what it would whole, in every format."""

import io
import json
import zipfile
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

import ranking
from ranking.logs import batches
from ranking.logs.tables import records

COLUMNS = ("time", "prompt", "battle_id")
# Only the first row shows that "A" is a side, and only the last that the day comes first.
ROWS = [("C", "D", "A", "01/02/2026", "Hi", "b0")]
ROWS += [("B", "A", "A", "03/02/2026", '["a", "list"]', f"b{number}") for number in range(1, 9)]
ROWS += [("b", "A", "B", "25/02/2026", "Hi", "b9"), ROWS[1]]
VOTES = pd.DataFrame(ROWS, columns=["model_a", "model_b", "winner", *COLUMNS])


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(list(row))
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


FORMATS = {
    "CSV": VOTES.to_csv,
    "JSON": lambda: VOTES.to_json(orient="records", indent=1),
    "JSON Lines": lambda: VOTES.to_json(orient="records", lines=True),
    "Parquet": VOTES.to_parquet,
    "xlsx": lambda: workbook(Votes=[VOTES.columns, *ROWS]),
}


@pytest.mark.parametrize("form", FORMATS)
def test_batches_are_slices_of_the_whole_log(save, monkeypatch, form):
    monkeypatch.setattr(batches, "_BATCH_ROWS", 3)
    monkeypatch.setattr(records, "_CHUNK_CHARS", 7)
    parts = list(batches.Batches(ranking.read_votes(save(FORMATS[form]())), COLUMNS))
    table = pd.concat(parts)
    assert [len(part) for part in parts] == [3, 3, 3, 2]
    assert list(table["winner"]) == ["model_a"] * 9 + ["model_b", "model_a"]
    assert list(table["model_a"]) == ["C"] + ["B"] * 10
    assert list(table["time"].dt.day) == [1] + [3] * 8 + [25, 3]
    assert list(table["prompt"]) == list(VOTES["prompt"])
    assert list(table["excluded"].dropna().items()) == [(10, "repeated")]


def test_faults_are_counted_over_all_parts_and_the_first_is_named(save, monkeypatch):
    monkeypatch.setattr(batches, "_BATCH_ROWS", 3)
    times = ["2026-01-01"] * 4 + ["soon"] + ["2026-01-01"] * 5 + ["later"]
    log = ranking.read_votes(save(VOTES.assign(time=times).to_csv()))
    with pytest.raises(ranking.InputError, match=r'line 6: time "soon".*Fix it and 1 more'):
        list(batches.Batches(log, COLUMNS))


def test_a_field_that_only_later_records_have_is_read(save, monkeypatch):
    monkeypatch.setattr(records, "_PART_ROWS", 2)
    rows = [{"model_a": "ash", "model_b": "birch", "winner": "tie"}] * 3
    path = save(json.dumps([*rows, rows[0] | {"voter": "v", "count": 5}]), "votes.json")
    with pytest.raises(ranking.InputError, match=r'record 3\): count ""'):
        ranking.read_votes(path)
    path = save(json.dumps([*rows, rows[0] | {"voter": "v"}]), "votes.json")
    assert ranking.read_votes(path).table["voter"].isna().tolist() == [True, True, True, False]


def test_a_spreadsheet_as_people_keep_one(save):
    when = datetime(2026, 3, 4, 12)  # noqa: DTZ001
    votes = [["Our tasting"], [], [None, "Model A", "Model B", "Winner", "Date"], [None, 7, "007", 7, when], []]
    path = save(workbook(Notes=[["Read me", "first"]], Votes=[*votes, [None, 7, "007", "tie"]]), "votes.xlsx")
    table = ranking.read_votes(path).load("time").table
    assert table[["model_a", "model_b", "winner"]].to_numpy().tolist() == [["7", "007", "model_a"], ["7", "007", "tie"]]
    assert table["time"][0] == pd.Timestamp("2026-03-04T12:00Z")
    with pytest.raises(ranking.InputError, match='sheet "Votes", row 6: winner "8"'):
        ranking.read_votes(save(workbook(Votes=[*votes, [None, 7, "007", 8]]), "votes.xlsx"))


def test_two_sheets_of_votes_are_refused_by_name(save):
    with pytest.raises(ranking.InputError, match='"May" and "June" could each be'):
        ranking.read_votes(save(workbook(May=[VOTES.columns, *ROWS], June=[VOTES.columns, *ROWS])))


@pytest.mark.parametrize(("member", "message"), [("votes.csv", "zip archive"), ("xl/workbook.xml", "cannot be read")])
def test_an_archive_that_is_no_spreadsheet_is_refused(save, member, message):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(member, "<broken")
    with pytest.raises(ranking.InputError, match=message):
        ranking.read_votes(save(content.getvalue()))


@pytest.mark.parametrize("form", ["CSV", "JSON"])
@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "gb18030", "utf-8-sig"])
def test_the_encoding_that_is_named_is_used(save, form, encoding):
    votes = VOTES.assign(model_b="café")
    text = votes.to_csv() if form == "CSV" else votes.to_json(orient="records", force_ascii=False)
    assert set(ranking.read_votes(save(text.encode(encoding)), encoding=encoding).table["model_b"]) == {"café"}


def test_rows_with_no_vote_shift_no_batch(save, monkeypatch):
    monkeypatch.setattr(batches, "_BATCH_ROWS", 2)
    rows = [json.dumps({"model_a": name, "model_b": "oak", "winner": "tie", "prompt": name}) for name in "abcde"]
    path = save("\n".join([json.dumps({"category": "round one"}), "{broken", *rows]), "votes.jsonl")
    table = pd.concat(batches.Batches(ranking.read_votes(path, skip_invalid=True), ["prompt", "category"]))
    assert list(table["model_a"][:5]) == list(table["prompt"][:5]) == list("abcde")
    assert list(table["excluded"].dropna().items()) == [(5, "invalid")]


@pytest.mark.parametrize("form", [list, json.dumps, repr])
def test_conversations_that_begin_alike_are_on_one_prompt(save, form):
    def talk(prompt, answer):
        said = [("system", "Be brief."), ("user", prompt), ("assistant", answer)]
        return form([{"content": content, "role": role} for role, content in said])

    talks = [talk("Hi", "Yo"), talk("Hi", "Hello"), talk("Bye", "Yo")]
    table = ranking.read_votes(VOTES.iloc[:3, :3].assign(conversation_a=talks)).table
    assert list(pd.factorize(table["prompt_digest"])[0]) == [0, 0, 1]


def test_a_row_can_be_longer_than_a_block_up_to_the_limit(save):
    def with_answer(megabytes):
        return save(VOTES.assign(response_a=["Short"] * 10 + ['"A",\n' * (megabytes * 2**20 // 7)]).to_csv())

    assert len(ranking.read_votes(with_answer(3))) == 11
    with pytest.raises(ranking.InputError, match="a row is over 4 MB"):
        ranking.read_votes(with_answer(9))
