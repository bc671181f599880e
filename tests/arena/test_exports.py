"""An export's layouts, its limits, and what it masks and withholds."""

import csv
import json
import re
import sys
import unicodedata
from random import Random

import phonenumbers
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

import ranking
from arena.cli import app
from arena.exchange import counts, personal_details
from arena.exchange.phones import mask_phones
from arena.models.mentions import hints_at_any, mentions_any
from arena.records import Verdict
from arena.store import log_batches
from tests.support.commands import query
from tests.support.history import fill_with_votes
from tests.support.rewriting import make_private
from tests.support.scripted import Script

pytestmark = pytest.mark.usefixtures("empty_database")

LMARENA = ("--layout", "lmarena", "--with-text")
PREFERENCE = ("--layout", "preference", "--with-text")
VOTE = {"model_a": "ash", "model_b": "elm", "winner": "model_a", "count": 1}
EVERY_CHARACTER = "".join(map(chr, [*range(0xD800), *range(0xE000, sys.maxunicode + 1)]))


def command(database, *arguments, status=0):
    result = CliRunner().invoke(app, [*map(str, arguments), "--db", str(database)], catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result.stdout + result.stderr


def imported(folder, *votes):
    """A database with these votes."""
    log = folder / "log.jsonl"
    columns = dict.fromkeys(name for vote in votes for name in vote)
    log.write_text("".join(json.dumps(columns | VOTE | vote) + "\n" for vote in votes))
    command(folder / "arena.db", "import", log, "--source", "old")
    return folder / "arena.db"


def exported(database, *flags):
    out = database.with_name("out.jsonl")
    command(database, "export", out, *flags)
    return [json.loads(line) for line in out.read_text().splitlines()]


def chat(*said):
    """Messages from texts such as "user: Hi"."""
    return [dict(zip(("role", "content"), text.split(": ", 1), strict=True)) for text in said]


def pair(row):
    return row["prompt"], row["chosen"], row["rejected"]


# Preference pairs

HI, YES, NO = "user: Hi", "assistant: Yes", "assistant: No"
WHY, SO, THUS = "user: Why?", "assistant: So", "assistant: Thus"
BRIEF = "system: Be brief"
PAIRS = {
    "one turn": ([HI, YES], [HI, NO], ([HI], [YES], [NO])),
    "they part at once": ([HI, YES, WHY, SO], [HI, NO, WHY, SO], ([HI], [YES, WHY, SO], [NO, WHY, SO])),
    "they part later": ([HI, YES, WHY, SO], [HI, YES, WHY, THUS], ([HI, YES, WHY], [SO], [THUS])),
    "they never part": ([HI, YES], [HI, YES], ([HI], [YES], [YES])),
    "a shared system message": ([BRIEF, HI, YES], [BRIEF, HI, NO], ([BRIEF, HI], [YES], [NO])),
    "one side's system message": ([BRIEF, HI, YES], [HI, NO], ([HI], [YES], [NO])),
    "a last question unanswered": ([HI, YES, WHY], [HI, NO, WHY], ([HI], [YES], [NO])),
}


@pytest.mark.parametrize(("won", "lost", "expected"), PAIRS.values(), ids=PAIRS)
def test_a_pairs_prompt_is_what_the_conversations_share(tmp_path, won, lost, expected):
    vote = {"winner": "model_b", "conversation_a": chat(*lost), "conversation_b": chat(*won)}
    (row,) = exported(imported(tmp_path, vote), *PREFERENCE)
    assert pair(row) == tuple(chat(*part) for part in expected)
    assert (row["chosen_model"], row["chosen_conversation"]) == ("elm", chat(*won))
    assert (row["rejected_model"], row["rejected_conversation"]) == ("ash", chat(*lost))


def test_a_pair_ends_at_the_turn_that_was_voted_on(tmp_path):
    """MT-Bench gives both turns with a vote on the first."""
    vote = {"turn": 1, "conversation_a": chat(HI, YES, WHY, SO), "conversation_b": chat(HI, NO, WHY, THUS)}
    (row,) = exported(imported(tmp_path, vote), *PREFERENCE)
    assert pair(row) == (chat(HI), chat(YES), chat(NO))


def test_a_prompt_and_two_responses_make_a_masked_pair_for_each_vote(tmp_path):
    vote = {"prompt": "Mail ann@example.org", "response_a": "Yes", "response_b": "No", "count": 3}
    rows = exported(imported(tmp_path, vote, vote | {"winner": "tie"}, vote | {"excluded": "spam"}), *PREFERENCE)
    assert list(map(pair, rows)) == [(chat("user: Mail [email]"), chat(YES), chat(NO))] * 3


def test_votes_without_two_answers_to_one_prompt_are_left_out_and_counted(tmp_path):
    sides = [([HI, YES], [WHY, SO]), ([HI, YES], [HI]), ([YES], [NO]), ([], []), ([HI, YES], [HI, NO])]
    votes = [{"conversation_a": chat(*a), "conversation_b": chat(*b)} for a, b in sides]
    database = imported(tmp_path, *votes, {"count": 10**9})
    said = command(database, "export", tmp_path / "out.csv", *PREFERENCE)
    assert "Wrote 1 row " in said and "Left out 5 battles" in said
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert tuple(map(json.loads, pair(row))) == (chat(HI), chat(YES), chat(NO))


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet"])
def test_an_export_of_no_pairs_says_so(tmp_path, ending):
    said = command(imported(tmp_path, {"winner": "tie"}), "export", tmp_path / f"out.{ending}", *PREFERENCE)
    assert "Wrote 0 rows" in said
    assert "has no rows, because --layout preference takes only votes that count, have a winner, and" in said


@pytest.fixture
async def conversed(ring, store, server):
    """Battles of one turn and of two, a reported one, an abandoned one and a failed one."""
    first = await ring.ask('Say "é"\n\\ to ann@example.org')
    await ring.referee.vote("ann", first.ticket, Verdict.A)
    second = await ring.ask("Why?", (await ring.ask("Hi")).ticket)
    await ring.referee.vote("ann", second.ticket, Verdict.B)
    nasty = await ring.ask("Something nasty")
    await ring.referee.vote("ann", nasty.ticket, Verdict.A)
    await ring.volunteers.report("ann", nasty.id)
    await ring.referee.leave("ann", (await ring.ask("Left unvoted")).ticket)
    server.scripts["ash"] = Script(status=400)
    await ring.ask("Fails")
    return store.path


def test_the_arenas_own_battles_make_pairs_unless_their_text_is_withheld(conversed):
    one_turn, two_turns = exported(conversed, *PREFERENCE)
    assert one_turn["prompt"] == chat('user: Say "é"\n\\ to [email]')
    assert two_turns["prompt"] == chat(HI)
    (stored,) = query(conversed, "SELECT * FROM vote_log WHERE turn = 2")
    assert two_turns["prompt"] + two_turns["chosen"] == json.loads(stored["conversation_b"])
    assert two_turns["prompt"] + two_turns["rejected"] == json.loads(stored["conversation_a"])


@pytest.mark.parametrize(("ending", "loader"), [("jsonl", "json"), ("parquet", "parquet")])
def test_trl_takes_the_pairs_as_conversations(conversed, tmp_path, ending, loader):
    trl = pytest.importorskip("trl.data_utils", reason="needs `pip install trl`, which brings PyTorch")
    datasets = pytest.importorskip("datasets")
    imported(tmp_path, *({"conversation_a": chat(*a), "conversation_b": chat(*b)} for a, b, _ in PAIRS.values()))
    out = tmp_path / f"pairs.{ending}"
    command(conversed, "export", out, *PREFERENCE)
    rows = datasets.load_dataset(loader, data_files=str(out), split="train", cache_dir=str(tmp_path / "cache"))
    assert len(rows) == 2 + len(PAIRS)
    for row in rows:
        # It looks at whichever of its keys a set gives first.
        assert all(trl.is_conversational({key: row[key]}) for key in ("prompt", "chosen", "rejected"))
        assert trl.maybe_extract_prompt(row) == row


# LMArena's layout

ONE_TURN = {"prompt": "Hi", "response_a": "Yes", "response_b": "No"}


def test_a_prompt_and_two_responses_make_conversations_that_are_masked_or_withheld(tmp_path):
    fill_with_votes(tmp_path / "arena.db", 1)
    make_private(tmp_path / "arena.db", "past-7")
    expected = [
        (
            ONE_TURN | {"prompt": "Mail ann@example.org"},
            chat("user: Mail [email]", YES),
            chat("user: Mail [email]", NO),
        ),
        (ONE_TURN | {"response_b": "I am past-7"}, None, None),
        (ONE_TURN | {"conversation_a": chat(HI, YES, WHY, SO)}, chat(HI, YES, WHY, SO), chat(HI, NO)),
        (ONE_TURN | {"response_b": None}, chat(HI, YES), None),
        ({"conversation_a": chat(YES)}, chat(YES), None),
        ({}, None, None),
    ]
    _, *rows = exported(imported(tmp_path, *(vote for vote, _, _ in expected)), *LMARENA)
    assert [(row["conversation_a"], row["conversation_b"]) for row in rows] == [(a, b) for _, a, b in expected]


def test_votes_on_one_question_leave_the_export_as_uncertain_as_the_database(tmp_path):
    votes = [{"question_id": f"q{n}", "winner": "model_a" if n % 3 else "model_b", "count": 5} for n in range(60)]
    database = imported(tmp_path, *votes)
    rows = exported(database, "--layout", "lmarena")
    assert [row["question_id"] for row in rows[::5]] == [vote["question_id"] for vote in votes]
    of_export, of_database = (ranking.rank(log, ci="sandwich").table for log in (tmp_path / "out.jsonl", database))
    assert list(of_export["lower"]) == pytest.approx(list(of_database["lower"]))


def test_an_export_of_only_excluded_votes_says_why_it_is_empty(tmp_path):
    said = command(imported(tmp_path, {"excluded": "spam"}), "export", tmp_path / "out.csv", *LMARENA)
    assert "out.csv has no rows, because --layout lmarena takes only votes that count. There are none." in said


# Counts


@pytest.mark.parametrize("flags", [("--layout", "lmarena"), PREFERENCE])
def test_an_absurd_count_is_refused_before_anything_is_written(tmp_path, flags):
    database = imported(tmp_path, ONE_TURN | {"count": 10**9})
    said = command(database, "export", tmp_path / "public" / "out.parquet", *flags, status=2)
    assert "999,999,999 repeated rows" in said and "The limit is 5 GB" in said
    assert not (tmp_path / "public").exists()
    assert [row["count"] for row in exported(database)] == [10**9]


def test_the_limit_is_on_what_would_be_written(tmp_path, monkeypatch):
    monkeypatch.setattr(counts, "_MOST_GIGABYTES", 0.001)
    long = {"count": 100, "conversation_a": chat(HI, YES * 1000), "conversation_b": chat(HI, NO)}
    huge = {"count": 10**9}
    database = imported(tmp_path, long, huge | {"excluded": "spam"}, huge | {"model_a": "oak", "model_b": "fir"})
    flags = ("--layout", "lmarena", "--model", "ash")
    assert len(exported(database, *flags)) == 100
    assert "The limit is" in command(database, "export", tmp_path / "out.csv", *flags, "--with-text", status=2)


@pytest.mark.parametrize(("count", "answer"), [(50_000, "Yes"), (1_000, "word " * 20_000)], ids=["many", "long"])
def test_a_large_count_is_written_a_bounded_batch_at_a_time(tmp_path, count, answer):
    large = {"count": count, "conversation_a": chat(HI, f"assistant: {answer}")}
    database = imported(tmp_path, {"count": 2, "winner": "tie"}, large, {"count": 1, "winner": "model_b"})
    out = tmp_path / "out.parquet"
    command(database, "export", out, *LMARENA)
    winners = pq.read_table(out, columns=["winner"])["winner"].to_pylist()
    assert winners == ["tie"] * 2 + ["model_a"] * count + ["model_b"]
    batches = pq.read_metadata(out).to_dict()["row_groups"]
    assert max(batch["num_rows"] for batch in batches) <= 20_000
    assert max(batch["total_byte_size"] for batch in batches) < 20e6


# Text


def test_exported_text_is_that_of_the_views_in_batches_of_any_size(conversed, tmp_path, monkeypatch):
    imported(tmp_path, {"prompt": "Hi", "turn": 1}, {"conversation_b": chat(BRIEF, HI, NO), "turn": 1})
    columns = "prompt, response_a, response_b, conversation_a, conversation_b"
    expected = []
    for row in query(conversed, f"SELECT {columns} FROM vote_log UNION ALL SELECT {columns} FROM unvoted_log"):
        row = {name: text and text.replace("ann@example.org", "[email]") for name, text in row.items()}
        row |= {name: json.loads(row[name] or "null") for name in ("conversation_a", "conversation_b")}
        expected.append(dict.fromkeys(row) if row["prompt"] == "Something nasty" else row)
    assert len(expected) == 7
    for size in (1, 3, 100):
        monkeypatch.setattr(log_batches, "BATCH_ROWS", size)
        rows = exported(conversed, "--with-text", "--unvoted")
        texts = [{name: row[name] for name in expected[0]} for row in rows]
        assert sorted(texts, key=repr) == sorted(expected, key=repr)


def test_a_clue_in_any_message_withholds_the_text_of_its_own_models_battle(tmp_path):
    fill_with_votes(tmp_path / "arena.db", 1)
    make_private(tmp_path / "arena.db", "past-7")
    clue = {"conversation_a": chat("system: You are by ACORN", HI, YES), "conversation_b": chat(HI, NO)}
    database = imported(tmp_path, clue, clue | {"model_b": "past-7"}, {"conversation_b": chat("tool: filbert")})
    _, elsewhere, own, named = exported(database, "--with-text")
    assert elsewhere["conversation_a"] == clue["conversation_a"]
    assert own["model_b"] == "quiet-otter"
    assert [own["prompt"], own["conversation_a"], own["conversation_b"], named["conversation_b"]] == [None] * 4


def mask(text):
    return personal_details.mask(pa.array([text]))[0].as_py()


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("mail a.b+c@mail.example.org.", "mail [email]."),
        ("call +44 20 7946 0958 or (415) 555-2671", "call [phone] or [phone]"),
        ("020 7946 0958, 030 123456 or 01 23 45 67 89", "[phone], [phone] or [phone]"),
        ("13812345678, 138-1234-5678 or +86 138 1234 5678", "[phone], [phone] or [phone]"),
        ("我的电话是13812345678请回电", "我的电话是[phone]请回电"),
        ("card 4111 1111 1111 1111 12/27", "card [card] 12/27"),
        ("from 203.0.113.9 and 2001:db8::1", "from [ip] and [ip]"),
        ("地址是203.0.113.9的密钥是sk-" + "a1" * 20, "地址是[ip]的密钥是[key]"),
        ("key sk-" + "a1" * 20, "key [key]"),
        ("API_KEY='" + "9f" * 16 + "'", "API_KEY='[key]'"),
        ("On 2026-01-31 at 12:30, 1234.5678 + a[::2] in std::vec v1.2.3 cost 1,000,000", None),
        ("3.13812345678 at 1381234567890, in commit a13812345678f, is 10000000000", None),
    ],
)
def test_masking(text, masked):
    assert mask(text) == (masked or text)


# Each shortcut against the same work without it


def plainly_masked(text):
    for rule in personal_details.RULES:
        text = rule.pattern.sub(rule.replacement, text)
    return text


DETAILS = [
    *["4111 1111 1111 1111", "378282246310005", "4222222222222", "203.0.113.9", "2001:db8::1", "fe80::", "é@ü.中"],
    *["13812345678", "(415) 555-2671", "030 1234", "٠٢٠ ٧٩٤٦ ٠٩٥٨", "sk-" + "é" * 16, "hf_" + "a" * 16],
    *["AKIA" + "A" * 16, "ASIA" + "7" * 16, "eyJ" + ".".join(["a" * 8] * 3), "-----BEGIN PRIVATE KEY-----"],
    *[label + "é1" * 10 for label in ("\u017fecret='", "Bearer ", 'TOKEN": "', "ap\u0131_\u212aey\n")],
]


def test_masking_is_the_same_as_trying_every_rule_on_every_text():
    random = Random(0)
    pieces = [*DETAILS, "token", "9f" * 10, *" \n:=.-@7a是"]
    texts = [*DETAILS, *("".join(random.choices(pieces, k=random.randrange(5))) for _ in range(1000))]
    assert all(plainly_masked(detail) != detail for detail in DETAILS)
    assert personal_details.mask(pa.array(texts, pa.string())).to_pylist() == list(map(plainly_masked, texts))


def test_masking_is_the_same_for_every_digit_and_space_that_python_knows():
    texts = [digit * 16 for digit in re.findall(r"\d", EVERY_CHARACTER)]
    texts += [f"token{space}{'é1' * 10}" for space in re.findall(r"\s", EVERY_CHARACTER)]
    assert personal_details.mask(pa.array(texts)).to_pylist() == list(map(plainly_masked, texts))


def asking_every_region(run):
    for region in ("US", "GB", "DE", "FR"):
        leniency = phonenumbers.Leniency.POSSIBLE if run.startswith("+") else phonenumbers.Leniency.VALID
        for number in reversed(list(phonenumbers.PhoneNumberMatcher(run, region, leniency))):
            run = f"{run[: number.start]}[phone]{run[number.end :]}"
    return re.sub(r"\(?\b\d{3}\)?[ .-]\d{3}[.-]\d{4}\b", "[phone]", run)


def test_phones_are_those_that_libphonenumber_finds_when_asked_of_every_region():
    random = Random(0)
    openings = ["", "", "0", "00", "011", "1", "44", "440", "33", "49", "310", "1310", "180020", "+", "7 0", "\uff10"]
    runs = []
    for _ in range(1200):
        digits = random.choice(openings) + str(random.randrange(10 ** random.randrange(4, 13)))
        runs.append("".join(digit + random.choice([""] * 20 + [" ", "-", ".", ") "]) for digit in digits))
    expected = list(map(asking_every_region, runs))
    assert list(map(mask_phones, runs)) == expected
    assert sum("[phone]" in run for run in expected) > 100


def test_a_name_is_found_in_each_irregular_spelling_that_re_takes_for_the_same():
    cased = [char for char in EVERY_CHARACTER[:0x20000] if char.swapcase() != char]
    letters = "".join(char for char in cased if unicodedata.is_normalized("NFKC", char))
    same = [(letter, other) for letter in letters for other in re.findall(letter, letters, re.IGNORECASE)]
    irregular = [(letter, other) for letter, other in same if letter.lower() != other.lower()]
    assert ("i", "İ") in irregular and ("σ", "ς") in irregular
    for letter, other in irregular:
        assert hints_at_any(f"a\nname{other}7.", [f"name{letter}7"]), (letter, other)


@pytest.mark.parametrize(
    "text", ["HAZEL-CAFÉ", "**hazel**\ncafe\u0301", "我是\uff28\uff41zel_caf\u00e9的", "hazelcafé", "\u210cazel café"]
)
def test_a_name_is_found_in_any_form_and_across_lines(text):
    assert mentions_any(text, ["Hazel Café"]) and hints_at_any(f"x{text}x", ["Hazel Café"])
    assert not mentions_any(text, ["Café Hazel", "Hazel Bar"])
