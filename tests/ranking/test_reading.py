"""Every way of writing down the same four votes must give the same four votes."""

import gzip
import json

import pandas as pd
import pytest

import ranking

VOTES = [("ash", "birch", "model_a"), ("birch", "ash", "model_b"), ("ash", "é b", "tie"), ("é b", "birch", "both_bad")]
CLEAN = "model_a,model_b,winner\n" + "".join(",".join(vote) + "\n" for vote in VOTES)
RECORDS = [dict(zip(("model_a", "model_b", "winner"), vote, strict=True)) for vote in VOTES]


def counted(source, **options):
    """The two models and the winner of each vote that counts."""
    table = ranking.read_votes(source, **options).table
    votes = table.loc[table["excluded"].isna(), ["model_a", "model_b", "winner"]]
    return list(votes.itertuples(index=False, name=None))


def column(source, name):
    return list(ranking.read_votes(source).load(name).table[name])


def with_column(name, *cells, separator=","):
    """A CSV file's text with a tie for each cell, which is in one further column."""
    rows = [["model_a", "model_b", "winner", name]]
    rows += [["ash", "birch", "tie", f'"{cell}"'] for cell in cells]
    return "".join(separator.join(row) + "\n" for row in rows)


SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "letter case": CLEAN.replace("model_", "Model ")
    .replace("winner", "WINNER")
    .replace("tie", "Tie")
    .replace("\nbirch", "\nBirch"),
    "stray spaces": CLEAN.replace(",", " , ").replace("\n", "\xa0\n"),
    "quotes after spaces": CLEAN.replace(",birch", ', "birch"'),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "a title": '[Draft] "Votes, 2026\nsep=;\n,,\n' + CLEAN,
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "a repeated header": CLEAN.replace("ash,é", "model_a,model_b,winner\nash,é"),
    "decomposed accents": CLEAN.replace("é", "e\u0301", 1),
    "gzip": gzip.compress(CLEAN.encode()),
    "JSON": json.dumps(RECORDS, indent=1),
    "JSON Lines": "\ufeff" + "\n\n".join(map(json.dumps, RECORDS)),
    "gzipped JSON": gzip.compress(json.dumps(RECORDS).encode()),
    "Parquet": pd.DataFrame(RECORDS).to_parquet(),
    "gzipped Parquet": gzip.compress(pd.DataFrame(RECORDS).to_parquet()),
}


@pytest.mark.parametrize("way", SAVED)
def test_files_as_people_save_them(save, way):
    log = ranking.read_votes(save(SAVED[way]))
    assert len(log) == 4
    assert counted(save(SAVED[way])) == VOTES


def test_several_sources_at_once(save):
    first = save("left,right,winner,worker\nash,birch,left,7\n")
    sources = [first, save(json.dumps(RECORDS[1:3]), "b.json"), pd.DataFrame(RECORDS[3:])]
    assert counted(sources) == VOTES
    assert column(sources, "voter")[0] == "7"


def test_columns_can_be_named(save):
    path = save("First,Second,Pick,winner\nash,birch,ash,ignored\n")
    assert counted(path, columns={"model_a": "first", "model_b": "Second", "winner": "Pick"}) == VOTES[:1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n\n" + CLEAN + "\nash,birch,maybe\n", 'line 9: winner "maybe" is not'),
        (with_column("note", "two\nlines") + "ash,birch,oak,x\n", 'line 4: winner "oak"'),
        (with_column("count", 2, -1), 'line 3: count "-1" is not a whole number'),
        (with_column("count", 1.5), 'count "1.5"'),
        (with_column("count", "1.000"), 'count "1.000" is not a number, or is not clearly one'),
        (with_column("count", ""), 'count ""'),
        (with_column("anony", "perhaps"), 'anony "perhaps"'),
        (CLEAN + ",birch,tie\n", 'line 6: model_a "" is empty'),
        (CLEAN + "ash,birch\n", 'line 6: "ash,birch" has 2 cells, but the header has 3'),
        (
            with_column("note", "x") + 'ash,birch,tie,"oops\nash,birch,tie,y\n',
            "line 3: a quote is opened and never closed",
        ),
        ("Title\nmodel_a;model_b;result\n", "line 2: there is no winner column among: model_a, model_b, result"),
        ("model_a,model_b,winner,Winner\n", '2 columns named "winner"'),
        ("", "is empty"),
        (CLEAN.encode("cp1252"), "not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (b"PK\x03\x04", "spreadsheet"),
        (gzip.compress(CLEAN.encode())[:-12], "cannot be read"),
        (b"PAR1 and no more", "cannot be read"),
        (json.dumps(RECORDS)[:-30], "cut short"),
        (json.dumps(RECORDS[0]) + "\n{oops}\n", "line 2: not valid JSON"),
        (json.dumps([*RECORDS, {**RECORDS[0], "winner": 1}], indent=1), r'line 22 \(record 5\): winner "1"'),
        ("[" * 100_000 + "]" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_a_fault_is_refused_with_file_line_and_value(save, content, message):
    with pytest.raises(ranking.InputError, match=rf"votes\.csv.*{message}"):
        ranking.read_votes(save(content))


def test_skipped_rows_are_all_counted(save):
    log = ranking.read_votes(save(CLEAN + "ash,birch\nash,birch,oak\n"), skip_invalid=True)
    assert ranking.rank(log, rounds=2).votes == {"read": 6, "used": 4, "excluded": {"invalid": 2}}


def test_numbers_as_spreadsheets_write_them(save):
    counts = save(with_column("count", "1,234", "1 234", "60.0", "60,0", "1e3", "1.234.567"))
    assert column(counts, "count") == [1234, 1234, 60, 60, 1000, 1234567]
    probabilities = save(with_column("draw_probability", "0,125", " 0.5", separator=";"))
    assert column(probabilities, "draw_probability") == [0.125, 0.5]


@pytest.mark.parametrize(
    "cells",
    [
        ("2026-03-04T12:00:00Z", "2026-03-25 14:00+02:00"),
        ("1772625600", "1774440000000.0"),
        ("04/03/2026 12:00", "25/03/2026 12:00"),
        ("3/4/26 12:00 PM", "3/25/26 12:00 PM"),
        ("04.03.2026 12:00", "2026/03/25 12:00"),
        ("4 March 2026 12:00", "Mar 25, 2026 14:00 GMT+2"),
        ("46085.5", "46106.5"),
        ("20260304120000", "202603251200.0"),
    ],
)
def test_dates_in_other_spellings(save, cells):
    expected = [pd.Timestamp("2026-03-04T12:00Z"), pd.Timestamp("2026-03-25T12:00Z")]
    assert column(save(with_column("time", *cells)), "time") == expected


@pytest.mark.parametrize(
    ("cell", "message"), [("03/04/2026", "day or its month"), ("soon", "not a time"), ("12:30", "not a time")]
)
def test_an_unclear_date_is_refused_only_when_it_matters(save, cell, message):
    log = ranking.read_votes(save(with_column("time", cell)))
    assert ranking.rank(log, rounds=2).votes["used"] == 1
    with pytest.raises(ranking.InputError, match=f"line 2.*{message}"):
        ranking.rank(log, since="2026-01-01")


def test_models_may_be_called_a_and_b(save):
    assert counted(save("model_a,model_b,winner\nB,A,A\n")) == [("B", "A", "model_b")]
    assert counted(save("model_a,model_b,winner\nB,A,A\nC,D,A\n"))[0] == ("B", "A", "model_a")


def conversation(answer, parts=False):
    said = [("user", "Hi"), ("assistant", answer)]
    return [{"role": role, "content": [{"type": "text", "text": text}] if parts else text} for role, text in said]


def test_fastchats_cleaned_battles(save):
    base = {"judge": "u1", "tstamp": 1772625600.5, "anony": True, "dedup_tag": {"sampled": True}}
    base |= {"conversation_a": conversation("**Yo**"), "conversation_b": conversation("Hello")}
    rows = [base | record for record in RECORDS]
    rows[3]["winner"] = "tie (bothbad)"
    rows += [rows[0] | {"anony": False}, rows[0] | {"dedup_tag": {"sampled": False}}]
    for path in (save(json.dumps(rows), "a.json"), save(pd.DataFrame(rows).to_parquet(), "a.parquet")):
        assert counted(path) == VOTES
        assert ranking.rank(path, rounds=2).votes["excluded"] == {"duplicate_prompt": 1, "not_blind": 1}
        assert "prompt" not in ranking.read_votes(path).table
        assert [column(path, name)[0] for name in ("voter", "prompt", "bold_a", "length_b")] == ["u1", "Hi", 1, 5]


def test_lmarena_140k_as_parquet_and_as_pandas_saves_it(save):
    metadata = {}
    for side in "ab":
        metadata |= {f"sum_assistant_{side}_tokens": 9, f"header_count_{side}": {"h1": 1, "h2": 2}}
        metadata |= {f"list_count_{side}": {"ordered": 0, "unordered": 4}, f"bold_count_{side}": {"**": 5, "__": 0}}
    base = {"id": "x", "timestamp": "2026-03-04T12:00:00.5", "conv_metadata": metadata}
    base |= {f"conversation_{side}": conversation("long\n" * 40_000, parts=True) for side in "ab"}
    parquet = save(pd.DataFrame([base | record for record in RECORDS]).to_parquet(), "a.parquet")
    for path in (parquet, save(pd.read_parquet(parquet).to_csv())):
        assert counted(path) == VOTES
        assert [column(path, f"{name}_b")[0] for name in ("length", "headers", "lists", "bold")] == [9, 3, 4, 5]
    assert column(parquet, "prompt") == ["Hi"] * 4


def test_kaggles_one_hot_winners(save):
    header = "model_a,model_b,response_a,winner_model_a,winner_model_b,winner_tie\n"
    path = save(header + 'ash,birch,"[""one"",null,""two""]",1,0,0\nbirch,ash,[plain],0,1,0\nash,é b,,0,0,1\n')
    assert counted(path) == VOTES[:3]
    assert column(path, "response_a") == ["one\n\n\n\ntwo", "[plain]", ""]
    with pytest.raises(ranking.InputError, match=r"line 2.*only 1"):
        counted(save(header + "ash,birch,,1,1,0\n"))


def test_fastchats_raw_logs(save):
    def record(kind, a, b, shown=""):
        messages = [["Human", "example"], ["AI", "example"], ["Human", "Hi"], ["AI", "Yo"]]
        states = [{"model_name": name, "offset": 2, "messages": messages} for name in (a, b)]
        return {"type": kind, "models": [shown, shown], "states": states, "ip": "192.0.2.1"}

    kinds = ("leftvote", "rightvote", "tievote", "bothbad_vote")
    rows = [{"type": "chat", "state": {}}, {"type": "upvote", "state": {}}]
    for kind, (model_a, model_b, _) in zip(kinds, VOTES, strict=True):
        rows.append(record(kind, model_a, model_b, shown="Model A" if model_a == "ash" else ""))
    path = save("\n".join(map(json.dumps, [*rows, record("leftvote", "ash", "birch", "ash")])), "day-conv.json")
    assert counted(path) == VOTES
    assert ranking.rank(path, rounds=2).votes["excluded"] == {"not_blind": 1}
    assert column(path, "response_a")[0] == "Yo" and "192" not in column(path, "voter")[0][:3]


def test_comparia_old_and_new(save):
    old = "model_a_name,model_b_name,chosen_model_name,both_equal\n"
    old += "ash,birch,ash,\nbirch,ash,ash,False\nash,é b,,True\nash,birch,,\n"
    assert counted(save(old)) == VOTES[:3]
    new = "model_a,model_b,choice\n"
    new += "ash,birch,a_better\nbirch,ash,b_better\nash,é b,both_good\né b,birch,both_bad\nash,birch,\n"
    assert counted(save(new)) == VOTES


def test_open_webuis_thumbs_on_siblings_are_one_vote(save):
    def thumb(chat, model, rating, *siblings):
        data = {"rating": rating, "model_id": model, "sibling_model_ids": siblings or None}
        return {"data": data, "meta": {"chat_id": chat, "message_index": 2}, "user_id": "u", "created_at": 1772625600}

    rows = [thumb("1", "ash", 1, "birch"), thumb("2", "ash", "-1", "birch"), thumb("5", "ash", 1)]
    for chat, ratings in {"3": (1, 1), "4": (-1, -1), "6": (1, -1)}.items():
        rows += [thumb(chat, "ash", ratings[0], "birch"), thumb(chat, "birch", ratings[1], "ash")]
    path = save(json.dumps(rows), "feedback.json")
    assert [winner for *_, winner in counted(path)] == ["model_a", "model_b", "tie", "both_bad", "model_a"]
    assert ranking.rank(path, rounds=2).votes["excluded"] == {"no_opponent": 1}
    with pytest.raises(ranking.InputError, match="records none"):
        ranking.rank(path, position_control=True)


def test_missing_answers_are_not_empty_ones_and_turns_are_joined():
    votes = pd.DataFrame(RECORDS[:2]).assign(response_a=[["# A\n- b", "- c"], None], response_b='["**d**"]')
    assert [column(votes, name)[0] for name in ("headers_a", "lists_a", "bold_b", "length_b")] == [1, 2, 1, 5]
    assert pd.isna(column(votes, "length_a")[1])


def test_a_log_is_not_changed_by_later_changes_to_its_source(save):
    frame = pd.DataFrame(RECORDS)
    from_frame, from_file = ranking.read_votes(frame), ranking.read_votes(save(CLEAN))
    frame["winner"] = "tie"
    save(CLEAN + "ash,birch,tie\n")
    assert from_frame.load("time").table["winner"][0] == "model_a"
    with pytest.raises(ranking.InputError, match="has changed"):
        from_file.load("time")


def test_a_comma_that_could_mark_thousands_or_decimals_is_refused(save):
    clear = save(with_column("seconds_to_vote", "1,5", "1.234", "1 234", "1,234.5", "1.234,5", "1 234,5"))
    assert column(clear, "seconds_to_vote") == [1.5, 1.234, 1234, 1234.5, 1234.5, 1234.5]
    with pytest.raises(ranking.InputError, match="not clearly one"):
        column(save(with_column("seconds_to_vote", "1,234")), "seconds_to_vote")


def test_half_a_surrogate_pair_is_replaced_wherever_json_carries_one(save):
    half = "Hi \ud83d"
    record = RECORDS[0] | {"prompt": half, "voter": half, "battle_id": half, "conversation_b": conversation(half)}
    path = save(json.dumps([record | {"response_a": [half]}]))
    names = ("prompt", "voter", "battle_id", "response_a", "response_b")
    assert [column(path, name) for name in names] == [["Hi \ufffd"]] * len(names)
    assert column(save(with_column("prompt", r'[""Hi \ud83d""]')), "prompt") == ["Hi \ufffd"]
