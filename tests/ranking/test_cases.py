"""Small logs that trip other rankers. 190.85 points is odds of 3 to 1, and 240.82 is 4 to 1."""

import math
from pathlib import Path

import pytest
from pytest import approx

import ranking

CASES = Path(__file__).parent / "cases"
TREES = ("ash", "birch", "cedar")


def board(name, **settings):
    standings = ranking.rank(CASES / f"{name}.csv", **settings)
    return standings, {row.model: row for row in standings.rows}


def gap(rows, first="ash", second="birch"):
    return rows[first].score - rows[second].score


def width(row):
    return row.upper - row.lower


@pytest.mark.parametrize("ci", ["bootstrap", "sandwich"])
class TestThinData:
    def test_a_newcomer_is_provisional_and_leaves_the_others_alone(self, ci):
        (_, base), (_, rows) = board("three-models", ci=ci), board("newcomer", ci=ci)
        new = rows["newcomer"]
        assert gap(rows, "birch", "newcomer") == approx(240.82, abs=0.01)
        assert new.provisional and new.lower < new.score < new.upper and 400 < width(new) < 2000
        assert [width(rows[name]) for name in TREES] == approx([width(base[name]) for name in TREES], rel=0.15)

    def test_an_undefeated_model_is_finite_provisional_and_warned_of(self, ci):
        (_, base), (standings, rows) = board("three-models"), board("undefeated", ci=ci, min_votes=1)
        assert math.isfinite(rows["unbeaten"].upper) and gap(rows, "unbeaten") > 0
        assert [row.model for row in standings.rows if row.provisional] == ["unbeaten"]
        assert "unbeaten" in standings.warnings[0]
        assert [gap(rows, name) for name in TREES] == approx([gap(base, name) for name in TREES], abs=2)

    def test_groups_that_never_met_are_ranked_apart(self, ci):
        standings, rows = board("two-groups", ci=ci)
        assert [(row.group, row.rank) for row in standings.rows] == [(1, 1), (1, 2), (1, 3), (2, 1), (2, 2)]
        assert gap(rows, "oak", "pine") == approx(190.85, abs=0.01)
        assert "never met" in standings.warnings[0]
        with pytest.raises(ranking.InputError, match="cannot be compared"):
            standings.win_probability("oak", "ash")

    def test_one_vote_settles_nothing(self, ci):
        for row in board("one-vote", ci=ci)[0].rows:
            assert 200 < width(row) < 1000
            assert (row.rank_best, row.rank_worst) == (1, 2)

    def test_only_ties_leave_some_doubt(self, ci):
        assert [(row.score, row.rank, width(row) > 10) for row in board("only-ties", ci=ci)[0].rows] == [
            (1000, 1, True)
        ] * 3


def test_an_anchor_moves_no_gap_and_no_rank_range():
    (_, base), (_, rows) = board("three-models"), board("three-models", anchor="cedar=1200")
    assert rows["cedar"].score == rows["cedar"].lower == rows["cedar"].upper == 1200
    for name in TREES:
        assert gap(rows, name) == approx(gap(base, name), abs=1e-5)
        assert (rows[name].rank_best, rows[name].rank_worst) == (base[name].rank_best, base[name].rank_worst)


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("both-bad", {}, 88.74),
        ("both-bad", {"both_bad": "drop"}, 190.85),
        ("winner-by-name", {}, 190.85),
        ("unusable-rows", {}, 190.85),
        ("longer-wins", {}, 107.54),
        ("longer-wins", {"style_control": True}, 0),
    ],
)
def test_gaps(name, settings, expected):
    assert gap(board(name, **settings)[1]) == approx(expected, abs=0.01)


def test_every_vote_left_out_is_counted_under_its_reason():
    excluded = {"self_battle": 1, "unvoted": 1, "not_blind": 1}
    assert board("unusable-rows")[0].votes == {"read": 7, "used": 4, "excluded": excluded}


def test_a_misspelt_winner_is_refused_or_counted():
    with pytest.raises(ranking.InputError, match=r'misspelt-winner\.csv, line 4: winner "modle_a"'):
        board("misspelt-winner")
    votes = ranking.read_votes(CASES / "misspelt-winner.csv", skip_invalid=True)
    assert ranking.rank(votes).votes == {"read": 4, "used": 3, "excluded": {"invalid": 1}}


def test_names_are_always_text():
    table = board("odd-names")[0].table
    assert list(table["model"]) == ["NA", "007", "7", "None"]
    assert list(table["score"].diff()[1:]) == approx([-190.85] * 3, abs=0.01)


@pytest.mark.parametrize("method", ["bradley-terry", "davidson", "elo"])
@pytest.mark.parametrize("name", ["one-vote", "only-ties", "undefeated", "two-groups", "both-bad"])
def test_every_method_is_finite_on_thin_data(name, method):
    for row in board(name, method=method, rounds=100)[0].rows:
        assert -3000 < row.lower <= row.score <= row.upper < 5000 and width(row) > 10
        assert row.rank_best <= row.rank <= row.rank_worst
