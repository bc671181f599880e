"""Counts, battle by battle, how often a judge agrees with people, keeps its verdict, and leans one way."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ranking.board.selection import Selection, has
from ranking.logs.values import Column, lookup
from ranking.methods.comparisons import Bools, Floats, sums
from ranking.opinions.matching import Match, Side

# A tally is a (3, battles) array of the votes for each battle's first model, for its second, and for a tie.
_FIRST, _SECOND, _TIE = range(3)
_LEADS = (1, -1, 0)  # in that order
_DECISIVE = slice(_TIE)
_LEAD_BY_WINNER = {"model_a": 1, "model_b": -1}


class Share(NamedTuple):
    """A measure that is the sum of `hits` over the sum of `chances`."""

    hits: Floats  # (battles,)
    chances: Floats  # (battles,)


def tally_votes(people: Selection, matched: Match) -> Floats:
    """The (3, battles) tally of the human votes on the judged battles."""
    is_judged = matched.people.is_judged
    battle = matched.people.battle[is_judged]
    lead = matched.people.lead[is_judged]
    count = people.votes.count[is_judged]
    return np.array([sums(battle, count * (lead == wanted), matched.battles) for wanted in _LEADS])


def tally_verdicts(matched: Match) -> Floats:
    """The (3, battles) tally of the judge's verdicts, which has a single 1 for each battle."""
    return np.array([matched.verdict == wanted for wanted in _LEADS], float)


def agreement_shares(votes: Floats, verdicts: Floats) -> dict[str, Share]:
    """How often the judge agrees with a human vote, and people with each other, from the two tallies."""
    agreeing = votes * verdicts
    judge_decided = 1 - verdicts[_TIE]
    return {
        "agreement": Share(hits=agreeing.sum(axis=0), chances=votes.sum(axis=0)),
        "agreement_without_ties": Share(
            hits=agreeing[_DECISIVE].sum(axis=0), chances=votes[_DECISIVE].sum(axis=0) * judge_decided
        ),
        "human_agreement": _among_people(votes),
        "human_agreement_without_ties": _among_people(votes[_DECISIVE]),
    }


def _among_people(votes: Floats) -> Share:
    """Of all the pairs of votes on one battle, those that agree."""
    total = votes.sum(axis=0)
    return Share(hits=(votes * (votes - 1)).sum(axis=0), chances=total * (total - 1))


def swap_shares(judge: Selection, matched: Match) -> dict[str, Share]:
    """How often the judge keeps its verdict after a swap of sides, and picks the answer that it is shown first."""
    table = judge.table
    if has(table, "winner_forward") and has(table, "winner_swapped"):
        return _from_both_orders(table, matched)
    if has(table, "inconsistent") and table["inconsistent"].any():
        rows = _rows_by_battle(matched)
        inconsistent = _by_battle(matched, table["inconsistent"].to_numpy())
        return {"consistency": Share(hits=rows - inconsistent, chances=rows)}
    return _from_a_row_an_order(matched)


def _from_both_orders(table: pd.DataFrame, matched: Match) -> dict[str, Share]:
    """For a log in which each row has the verdicts from before and after the swap."""
    forward = _lead_of_a(table["winner_forward"])
    swapped = _lead_of_a(table["winner_swapped"])
    picked_first = (forward > 0).astype(float) + (swapped < 0)  # after the swap, B's answer comes first
    decisive = abs(forward) + abs(swapped)
    return {
        "consistency": Share(hits=_by_battle(matched, forward == swapped), chances=_rows_by_battle(matched)),
        "prefers_first": Share(hits=_by_battle(matched, picked_first), chances=_by_battle(matched, decisive)),
    }


def _from_a_row_an_order(matched: Match) -> dict[str, Share]:
    """For a log in which a battle that was judged in both orders has a row for each."""
    judge = matched.judge
    rows = _rows_by_battle(matched)
    in_both_orders = np.abs(_by_battle(matched, judge.turned)) < rows
    unanimous = _by_battle(matched, judge.lead == matched.verdict[judge.battle]) == rows
    kept = unanimous & in_both_orders
    picked_first = judge.lead * judge.turned > 0
    return {
        "consistency": Share(hits=kept.astype(float), chances=in_both_orders.astype(float)),
        "prefers_first": Share(hits=_by_battle(matched, picked_first), chances=_by_battle(matched, judge.lead != 0)),
    }


def _lead_of_a(winners: Column) -> Floats:
    return lookup(pd.Categorical(winners), lambda winner: _LEAD_BY_WINNER.get(winner, 0), missing=0)


def _by_battle(matched: Match, values: Floats | Bools) -> Floats:
    """Each battle's total of a value that each of the judge's rows has."""
    return sums(matched.judge.battle, values, matched.battles)


def _rows_by_battle(matched: Match) -> Floats:
    return np.bincount(matched.judge.battle).astype(float)


def traits(people: Selection, judge: Selection, matched: Match, own_model: str | None) -> dict[str, Floats]:
    """Which answer in each battle is the `longer`, and which the judge's `own`, as far as the logs tell.

    Each (battles,) array is 1 for the first model, -1 for the second, and 0 where neither or both have the trait.
    """
    found = {}
    for selection, side in ((people, matched.people), (judge, matched.judge)):  # the judge's lengths prevail
        table = selection.table
        if has(table, "length_a") and has(table, "length_b"):
            excess = (table["length_a"] - table["length_b"]).to_numpy()
            found["longer"] = _who_has_more(excess, side, matched.battles)
    own = (own_model or _judge_name(judge)).casefold()
    is_own = np.array([name.casefold() == own for name in judge.names], float)
    if is_own.any():
        excess = is_own[judge.votes.a] - is_own[judge.votes.b]
        found["own"] = _who_has_more(excess, matched.judge, matched.battles)
    return found


def _judge_name(judge: Selection) -> str:
    if not has(judge.table, "voter"):
        return ""
    return str(judge.table["voter"].dropna().iloc[0])


def _who_has_more(excess_of_a: Floats, side: Side, battles: int) -> Floats:
    """1, -1 or 0 for each battle, from how much more of a trait side A has than side B in each row."""
    excess_of_first = excess_of_a * side.turned
    known = side.is_judged & ~np.isnan(excess_of_first)
    return np.sign(sums(side.battle[known], excess_of_first[known], battles))


def preference(tally: Floats, trait: Floats) -> Share:
    """Of a tally's decisive votes where only one answer has a trait (see `traits`), those for that answer."""
    return Share(
        hits=tally[_FIRST] * (trait > 0) + tally[_SECOND] * (trait < 0),
        chances=tally[_DECISIVE].sum(axis=0) * (trait != 0),
    )
