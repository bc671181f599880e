"""How far a model judge agrees with people, and where it leans."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ranking.board.adjustments import adjust
from ranking.board.estimation import estimate
from ranking.board.selection import Selection, has, select
from ranking.board.settings import Intervals, Settings
from ranking.logs.values import lookup
from ranking.logs.votelog import VoteLog
from ranking.methods.comparisons import Floats, Ints, sums
from ranking.opinions.matching import KEYS, Match, match

COLUMNS = {*KEYS, "voter", "length_a", "length_b"}
JUDGE_COLUMNS = {*COLUMNS, "winner_forward", "winner_swapped", "inconsistent"}
_BLOCKS = 2000  # battles are pooled into so many units for resampling

Ratio = tuple[Floats, Floats]
"""A numerator and a denominator for each judged battle."""


@dataclass(frozen=True)
class Agreement:
    key: str
    counts: dict[str, int]
    figures: dict[str, tuple[float, float, float]]  # an estimate and its limits; absent where it cannot be measured

    def to_dict(self) -> dict[str, Any]:
        always = dict.fromkeys(("agreement", "agreement_without_ties", "kappa", "rank_correlation"))
        estimates = {name: value for name, (value, _, _) in self.figures.items()}
        limits = {name: {"lower": lower, "upper": upper} for name, (_, lower, upper) in self.figures.items()}
        return {**self.counts, **always, **estimates, "intervals": limits, "matched_by": self.key}


def agreement(votes: VoteLog, verdicts: VoteLog, settings: Settings, own_model: str | None = None) -> Agreement:
    people = select(votes.table, settings)
    if (verdicts.table["excluded"] == "unparsed").all():
        counts = {"pairs": 0, "battles": 0, "votes": people.used, "verdicts": 0, "unparsed": len(verdicts)}
        return Agreement("nothing", counts, {})
    judge = select(verdicts.table, settings)
    found = match(people, judge)
    size, on = len(found.verdict), found.people.battle >= 0
    # Human votes on each judged battle: for its first model, against it, and ties.
    human = np.array(
        [sums(found.people.battle[on], (people.votes.count * (found.people.lead == x))[on], size) for x in (1, -1, 0)]
    )
    said, voted = np.array([found.verdict == x for x in (1, -1, 0)], float), human.sum(axis=0)
    ratios: dict[str, Ratio] = {
        "agreement": ((human * said).sum(axis=0), voted),
        "agreement_without_ties": ((human * said)[:2].sum(axis=0), human[:2].sum(axis=0) * (1 - said[2])),
        "human_agreement": _among(human),
        "human_agreement_without_ties": _among(human[:2]),
    }
    ratios |= _after_a_swap(judge, found)
    for name, favoured in _favoured(people, judge, found, own_model).items():
        if f"prefers_{name}" not in ratios:
            ratios[f"prefers_{name}"] = _preference(said, favoured)
            ratios[f"people_prefer_{name}"] = _preference(human, favoured)

    random = np.random.default_rng(settings.seed)
    blocks = min(size, _BLOCKS)
    weights = np.column_stack([np.ones(blocks), random.standard_exponential((blocks, settings.rounds))])

    def totals(values: Floats) -> Floats:
        """As observed, and then in each round."""
        weighted: Floats = sums(np.arange(size) % blocks, values, blocks) @ weights
        return weighted

    # Half a virtual battle each way, in the rounds alone, keeps a few unanimous ones from looking certain.
    yes, no = np.pad(random.standard_gamma(0.5, (2, settings.rounds)), ((0, 0), (1, 0)))
    draws: dict[str, Floats] = {
        name: (totals(top) + yes) / (totals(bottom) + yes + no)
        for name, (top, bottom) in ratios.items()
        if bottom.any()
    }
    by_chance = sum(totals(human[k]) * totals(said[k] * voted) for k in range(3)) / totals(voted) ** 2
    if by_chance[0] < 1 - 1e-9:
        draws["kappa"] = (draws["agreement"] - by_chance) / (1 - by_chance)
    draws["rank_correlation"] = _rank_correlation(people, judge, settings)
    tails = [(1 - settings.confidence) / 2, (1 + settings.confidence) / 2]
    figures = {}
    for name, values in draws.items():
        if np.isfinite(values[0]):
            lower, upper = np.nanquantile(values, tails)
            figures[name] = (float(values[0]), float(min(lower, values[0])), float(max(upper, values[0])))
    unparsed = judge.excluded.get("unparsed", 0)
    counts = {"pairs": int(voted.sum()), "battles": int(np.count_nonzero(voted)), "votes": people.used}
    return Agreement(found.key, counts | {"verdicts": judge.used, "unparsed": unparsed}, figures)


def _among(human: Floats) -> Ratio:
    """Of all the pairs of votes on one battle, those that agree."""
    total = human.sum(axis=0)
    return (human * (human - 1)).sum(axis=0), total * (total - 1)


def _preference(choices: Floats, favoured: Floats) -> Ratio:
    """`favoured` is 1 or -1 for the model that has the trait, and 0 where neither or both do."""
    return choices[0] * (favoured > 0) + choices[1] * (favoured < 0), choices[:2].sum(axis=0) * (favoured != 0)


def _after_a_swap(judge: Selection, found: Match) -> dict[str, Ratio]:
    table, battle, size = judge.table, found.judge.battle, len(found.verdict)
    rows = np.bincount(battle).astype(float)
    if has(table, "winner_forward") and has(table, "winner_swapped"):
        forward, swapped = (
            lookup(pd.Categorical(table[name]), lambda word: {"model_a": 1, "model_b": -1}.get(word, 0), 0)
            for name in ("winner_forward", "winner_swapped")
        )
        first = (
            sums(battle, 1.0 * (forward > 0) + (swapped < 0), size),
            sums(battle, abs(forward) + abs(swapped), size),
        )
        return {"consistency": (sums(battle, forward == swapped, size), rows), "prefers_first": first}
    if has(table, "inconsistent") and table["inconsistent"].any():
        return {"consistency": (rows - sums(battle, table["inconsistent"].to_numpy(), size), rows)}
    both_ways = np.abs(sums(battle, found.judge.turned, size)) < rows  # a log may give each order a row
    same = sums(battle, found.judge.lead == found.verdict[battle], size) == rows
    chose_left = (
        sums(battle, found.judge.lead * found.judge.turned > 0, size),
        sums(battle, found.judge.lead != 0, size),
    )
    return {"consistency": (1.0 * (same & both_ways), 1.0 * both_ways), "prefers_first": chose_left}


def _favoured(people: Selection, judge: Selection, found: Match, own_model: str | None) -> dict[str, Floats]:
    def by_battle(battle: Ints, values: Floats) -> Floats:
        known = (battle >= 0) & ~np.isnan(values)
        return np.sign(sums(battle[known], values[known], len(found.verdict)))

    traits = {}
    for selection, side in ((people, found.people), (judge, found.judge)):
        if has(selection.table, "length_a") and has(selection.table, "length_b"):
            longer = (selection.table["length_a"] - selection.table["length_b"]).to_numpy()
            traits["longer"] = by_battle(side.battle, longer * side.turned)
    own = own_model or (str(judge.table["voter"].dropna().iloc[0]) if has(judge.table, "voter") else "")
    is_own = np.array([name.casefold() == own.casefold() for name in judge.names], float)
    if is_own.any():
        traits["own"] = by_battle(
            found.judge.battle, (is_own[judge.votes.a] - is_own[judge.votes.b]) * found.judge.turned
        )
    return traits


def _rank_correlation(people: Selection, judge: Selection, settings: Settings) -> Floats:
    """Spearman's, between the two boards' scores of the models on both; then the same for draws of each board."""
    boards = []
    for number, selection in enumerate((people, judge)):
        own = replace(settings, ci=Intervals.SANDWICH, seed=settings.seed + number)
        board = estimate(selection, adjust(selection, own), own, lambda _: None)
        scores = np.column_stack([board.values.round(7), board.draws])
        boards.append(pd.DataFrame(scores, [name.casefold() for name in selection.names]))
    first, second = (board.rank() for board in boards[0].align(boards[1], join="inner"))
    first, second = first - first.mean(), second - second.mean()
    return ((first * second).sum() / ((first**2).sum() * (second**2).sum()) ** 0.5).to_numpy(float)
