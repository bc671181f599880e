"""Prediction-powered standings (Angelopoulos, Duchi and Zrnic 2023): a judge narrows the intervals, and adds no bias.

For each pair, the judge's mean verdict on all battles less its mean on the human-voted ones estimates how lucky
those battles were. A bias of the judge's cancels in that difference. A share λ of it is added to the human votes,
with λ chosen to minimise the variance, so that a useless judge gets none.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from ranking.board.adjustments import Adjusted
from ranking.board.estimation import Estimate, or_anchor
from ranking.board.selection import Selection
from ranking.board.settings import Settings
from ranking.methods.comparisons import ALONE, Floats, Ints, sums
from ranking.methods.paired import centred, fit_paired
from ranking.opinions.matching import match

_CAVEAT = (
    "The judge's verdicts leave these standings unbiased only if the battles that people voted on resemble the rest."
)


def with_judge(
    board: Estimate, people: Selection, adjusted: Adjusted, judge: Selection, settings: Settings
) -> Estimate:
    found, votes = match(people, judge), people.votes
    battles, on = len(found.verdict), found.people.battle >= 0
    battle = np.where(on, found.people.battle, 0)
    pair = np.zeros(battles, int)
    pair[found.judge.battle] = pd.factorize(found.judge.pair)[0]
    judged = np.bincount(pair)
    voted = sums(battle, votes.count * on, battles)
    deviation = (found.verdict - (sums(pair, found.verdict, 0) / judged)[pair]) / 2
    pull = deviation * ((sums(pair, voted, 0) / judged)[pair] - voted)  # each battle's part of the correction

    # Gradients have one column for each human row, and then one for each judged battle that has no vote.
    example = np.zeros(pair.max() + 1, int)  # a human row of each pair, which says which models it is between
    example[pair[battle[on]]] = np.flatnonzero(on)
    spare = np.flatnonzero((voted == 0) & (pull != 0))
    row = np.concatenate([np.arange(len(on)), example[pair[spare]]])
    turned, column = found.people.turned[row], np.arange(len(row))
    ends = (np.concatenate([votes.a[row], votes.b[row]]), np.tile(column, 2))
    incidence = sparse.csr_array((np.concatenate([turned, -turned]), ends), (votes.models, len(row)))
    expected = found.people.turned * np.tanh((board.values[votes.a] - board.values[votes.b]) / 2)
    human = np.concatenate([(found.people.lead - expected) / 2, np.zeros(len(spare))])
    correction = np.concatenate([on * pull[battle] / np.maximum(voted[battle], 1), pull[spare]])
    count = np.concatenate([votes.count, np.ones(len(spare))])

    fit = fit_paired(votes)
    reference = or_anchor(
        ~board.provisional | (board.provisional.sum() >= votes.models - 1), board.groups, people, settings
    )
    bread = centred(np.linalg.inv(fit.design.pinned(fit.information)), board.groups, reference)
    cluster = adjusted.votes.cluster if adjusted.votes.cluster is not None else np.full(len(on), ALONE)
    by_voter = np.concatenate([cluster, np.full(len(spare), ALONE)])
    by_battle = np.concatenate([found.people.battle, spare])

    def variance(weight: float) -> Floats:
        """Votes go together by voter and by battle, so both count (Cameron, Gelbach and Miller 2011)."""
        score = human + weight * correction
        voters, same, alone = (
            _meat(incidence, score, count, unit) for unit in (by_voter, by_battle, np.full(len(row), ALONE))
        )
        two_way, least = (np.einsum("ij,ij->i", bread @ meat, bread) for meat in (voters + same - alone, voters))
        variances: Floats = np.maximum(two_way, least / 2) + 1e-12
        return variances

    base, half, full = variance(0), variance(0.5), variance(1)
    curve = np.polyfit([0, 0.5, 1], np.mean([base, half, full] / base, axis=1), 2)
    weight = float(np.clip(-curve[1] / (2 * curve[0]), 0, 1)) if curve[0] > 1e-9 else 0.0
    ratio = variance(weight) / base
    values, scale = board.values + weight * bread @ (incidence @ (correction * count)), np.sqrt(ratio)
    saved = round(people.used * max(0.0, 1 / float(ratio.mean()) - 1))
    facts = {
        "verdicts": judge.used,
        "matched_votes": int(voted.sum()),
        "weight": round(weight, 3),
        "votes_saved": saved,
    }
    return replace(
        board,
        values=values,
        draws=values[:, None] + scale[:, None] * (board.draws - board.values[:, None]),
        covariance=board.covariance * np.outer(scale, scale),
        limits=values + scale * (board.limits - board.values),
        method=board.method | {"judge": facts},
        warnings=[*board.warnings, _CAVEAT],
    )


def _meat(incidence: "sparse.csr_array[np.float64]", score: Floats, count: Floats, unit: Ints) -> Floats:
    """The variance of the gradient if the columns of one unit move together."""
    alone = unit == ALONE
    unit = np.where(alone, unit.max() + 1 + np.arange(len(unit)), unit)
    members = sparse.csr_array((score * np.where(alone, np.sqrt(count), count), (np.arange(len(unit)), unit)))
    gradients = incidence @ members
    covariance: Floats = (gradients @ gradients.T).toarray()
    return covariance
