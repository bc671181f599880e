"""A battle counts once, and votes that only share an id all count."""

import pandas as pd
import pytest

import ranking

WINNERS = ["model_a", "model_b", "tie"] * 4
VOTES = pd.DataFrame({"model_a": "ash", "model_b": "birch", "winner": WINNERS})
NAMED = VOTES.assign(battle_id=[f"b{number}" for number in range(12)])
NUMBERED = VOTES.assign(id=range(12))
TIMES = pd.date_range("2026-03-01T10:00:01.5", periods=12, freq="h")


def repeats(*sources, **options):
    log = ranking.read_votes(sources, **options)
    return int(log.table["count"][log.table["excluded"] == "repeated"].sum())


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        ([NAMED[:8], NAMED[5:]], 3),
        ([pd.concat([NAMED, NAMED[:1], NAMED[:1]])], 2),
        ([NAMED, NAMED.rename(columns={"battle_id": "id"})[:1].assign(model_a="ASH")], 1),
        ([NUMBERED[:11], NUMBERED], 11),
        ([NAMED.assign(voter="x", time=TIMES), NAMED.assign(voter="y", time=TIMES)], 12),
    ],
    ids=["across files", "within a file", "as id", "a grown export", "an export with other pseudonyms"],
)
def test_a_repeated_battle_is_left_out(sources, expected):
    assert repeats(*sources) == expected


@pytest.mark.parametrize(
    "sources",
    [
        [NAMED.assign(voter="x"), NAMED.assign(voter="y")],
        [NAMED.assign(annotator="x", date="2026-03-01"), NAMED.assign(annotator="y", date="2026-03-01")],
        [NAMED.assign(turn=1), NAMED.assign(turn=2)],
        [NAMED, NAMED.assign(model_a="birch", model_b="ash")],
        [NAMED, NAMED.assign(model_b="cedar")],
        [NUMBERED, NUMBERED.assign(winner=WINNERS[::-1])],
        [NUMBERED[:3], NUMBERED[:3]],
        [VOTES.assign(id="a prompt")],
        [pd.concat([NAMED.assign(voter=name, source="crowd", time=TIMES) for name in "xy"])],
        [NAMED.assign(voter=name, time=TIMES[0]) for name in "xy"],
        [NAMED.assign(winner=None), NAMED],
        [VOTES[:3].assign(battle_id="b", count=[30, 70, 5])],
        [NAMED.assign(category="style"), NAMED.assign(category="truth")],
        [NAMED, NAMED.assign(winner=WINNERS[::-1])],
        [NAMED.assign(battle_id=None), VOTES],
    ],
    ids=[
        *("voters", "raters", "turns", "orders", "pairs", "row numbers", "few row numbers", "a prompt's id"),
        *("one instant", "one run", "voted later", "a tally", "criteria", "unnamed people", "no ids"),
    ],
)
def test_other_votes_under_one_id_count(sources):
    assert repeats(*sources) == 0


def test_a_repeat_with_another_verdict_is_warned_of_and_can_be_kept():
    sources = [NAMED, NAMED[:2].assign(winner="model_a")]
    (warning,) = ranking.read_votes(sources).warnings
    assert "another verdict in 1 row," in warning
    assert (repeats(*sources), repeats(*sources, columns={"battle_id": ""})) == (2, 0)


def test_a_panels_votes_on_one_battle_share_its_luck():
    def widths(votes):
        table = ranking.rank(votes, ci="sandwich").table
        return list(table["upper"] - table["lower"])

    panel = pd.concat([NAMED.assign(annotator=number) for number in range(25)])
    assert widths(panel) == pytest.approx(widths(panel.rename(columns={"battle_id": "question_id"})))
    assert widths(panel)[0] > 0.8 * widths(NAMED)[0]  # 25 people who always agree know no more than one


def test_an_instruction_that_never_changes_does_not_hide_the_prompts():
    votes = pd.concat([VOTES] * 9).assign(question_id=list(range(12)) * 9, question="Which is better?")
    assert ranking.rank(votes, rounds=2).method["widened_for"] == {"prompt": 12}


def test_a_battle_that_was_labelled_again_between_two_exports_counts_once():
    earlier = NAMED.assign(category="advice")
    assert repeats(earlier, NAMED.assign(category="billing", category_by="tf-idf:0123abcd")) == 12
    assert repeats(earlier, NAMED.assign(category="billing", category_by="import")) == 0


def test_imported_votes_that_an_arena_exported_twice_count_once():
    def export(*voters, **columns):
        return pd.concat(NAMED.assign(voter=voter, source="lab", **columns) for voter in voters)

    assert repeats(export("a" * 16, "b" * 16), export("c" * 16, "d" * 16, "e" * 16)) == 24
    assert repeats(export("a" * 16), export("lab:ann")) == 12
    assert repeats(export("a" * 16, time="2026-01-01"), export("b" * 16, time="2026-02-01")) == 0
    assert repeats(export("ann"), export("bob")) == 0
