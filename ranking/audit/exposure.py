"""Part of the sampling audit: who was drawn more than a fair share, and was that declared?"""

import numpy as np
import pandas as pd
import scipy

from ranking.audit.evidence import WHOLE_LOG, Evidence
from ranking.audit.results import Finding, chance
from ranking.audit.timeline import DAY, Timeline
from ranking.board.selection import has
from ranking.board.variants import kinship
from ranking.methods.comparisons import Bools, Floats, Ints, sums

ALPHA = 0.005  # for each of the sampling audit's four families of tests
_OVER, _UNDER = 1.25, 0.5  # times the fair share
# A declared sampler is still catching up until it knows this many times more of a model than of its typical rival.
_CATCH_UP, _NEWCOMERS_CATCH_UP = 2, 4
_BUSY_DAY_VOTES = 30


def exposure(evidence: Evidence, timeline: Timeline) -> list[Finding]:
    played = evidence.played
    fair, variance = timeline.fair_battles(timeline.active.astype(float))
    draws, declared = _draws(evidence, timeline)
    ratio = played / np.maximum(fair, 1e-9)
    relative = ratio / np.median(ratio)  # one model's excess lowers every other's share
    # Where votes set a model's dates, its first and last are there by construction.
    p_values = _p_values(np.maximum(np.abs(played - fair) - 2, 0), variance)
    uneven = p_values < ALPHA
    catching_up = declared & _is_catching_up(evidence, timeline)
    over = uneven & (np.minimum(ratio, relative) >= _OVER)
    flagged = (over & ~catching_up) | (uneven & (relative <= _UNDER) & ~declared)
    everyone = np.arange(len(played))
    peaks = _peaks(evidence, timeline, everyone)

    findings = []
    for i, name in enumerate(evidence.names):
        verdict = (
            "the logged probabilities declare this, and it is only catching up"
            if over[i] and catching_up[i]
            else chance(p_values[i])
        )
        findings.append(_share(evidence, name, name, (played[i], fair[i], *peaks[i]), p_values[i], verdict, flagged[i]))
    unexplained = np.where(catching_up, np.minimum(played, fair), played)
    for column in ("provider", "licence"):
        if has(evidence.facts, column):
            findings += _groups(evidence, timeline, column, unexplained)
    return sorted(findings, key=lambda finding: -abs(np.log(finding.figures["ratio"]))) + draws


def _groups(evidence: Evidence, timeline: Timeline, column: str, unexplained: Floats) -> list[Finding]:
    group, names = pd.factorize(evidence.facts[column])
    members = (group[:, None] == np.arange(len(names))).astype(float)
    fair, variance = timeline.fair_battles(timeline.active @ members)
    played, suspect = evidence.played @ members, unexplained @ members
    p_values = _p_values(np.maximum(np.abs(played - fair) - 2 * members.sum(axis=0), 0), variance)
    peaks = _peaks(evidence, timeline, np.where(group < 0, len(names), group))
    findings = []
    for i, name in enumerate(names):
        flagged = p_values[i] < ALPHA and suspect[i] >= _OVER * fair[i]
        who = f"{name}'s models" if column == "provider" else f"Models under the licence {name}"
        findings.append(
            _share(evidence, name, who, (played[i], fair[i], *peaks[i]), p_values[i], chance(p_values[i]), flagged)
        )
    return findings


def _share(
    evidence: Evidence, subject: str, who: str, counts: tuple[float, ...], p_value: float, verdict: str, flagged: bool
) -> Finding:
    (battles, fair, peak_battles, peak_share), places = counts, 2 * evidence.selection.used
    summary = (
        f"{who} took {battles / places:.1%} of the places in battles, {battles / fair:.2f} times the fair share of "
        f"{fair / places:.1%} for the time active; {verdict}."
    )
    figures = {"battles": battles, "share": battles / places, "fair_share": fair / places, "ratio": battles / fair}
    figures |= {"peak_daily_battles": peak_battles, "peak_daily_share": peak_share, "p_value": p_value}
    return Finding(subject, summary, flagged, figures)


def _peaks(evidence: Evidence, timeline: Timeline, group: Ints) -> Floats:
    """(groups, 2): the most battles in one day, and the largest share of a busy day's battles."""
    dated = np.isfinite(timeline.time)
    votes, size = evidence.votes.take(dated), int(group.max()) + 1
    day = pd.factorize(timeline.time[dated] // DAY)[0]
    totals = sums(day, votes.count, 0)
    a, b, cells = group[votes.a], group[votes.b], len(totals) * size
    daily = (sums(day * size + a, votes.count, cells) + sums(day * size + b, votes.count * (a != b), cells)).reshape(
        -1, size
    )
    busy = totals >= min(_BUSY_DAY_VOTES, totals.max())
    return np.column_stack([daily.max(axis=0), (daily[busy] / totals[busy, None]).max(axis=0)])


def _is_catching_up(evidence: Evidence, timeline: Timeline) -> Bools:
    earlier_votes = np.cumsum(timeline.epoch_votes) - timeline.epoch_votes
    late = earlier_votes[timeline.active.argmax(axis=0)] > 0.05 * evidence.selection.used
    sides = evidence.sides()
    known = pd.Series(sums(sides.model, sides.count * sides.expected * (1 - sides.expected), 0), evidence.names)
    family = kinship(evidence.facts).where(evidence.facts.reindex(columns=["family"])["family"].notna())
    # A sampler may treat a family as one model, so the yardstick is what is known of a founding family.
    family = family.fillna(known.index.to_series())
    founding = ~pd.Series(late, known.index).groupby(family).all()
    limit = known.groupby(family).sum()[founding].median() * np.where(late, _NEWCOMERS_CATCH_UP, _CATCH_UP)
    catching_up: Bools = known.to_numpy() <= limit
    return catching_up


def _draws(evidence: Evidence, timeline: Timeline) -> tuple[list[Finding], Bools]:
    """Tests the logged probabilities, and says for which models they account for the draws.

    If they are true, weighting each battle by 1/p counts every possible pair once (Horvitz and Thompson 1952).
    """
    table, votes, m = evidence.selection.table, evidence.votes, evidence.votes.models
    if not has(table, "draw_probability"):
        return [], np.zeros(m, bool)
    logged = table["draw_probability"].notna().to_numpy()
    weight, count = np.nan_to_num(1 / table["draw_probability"].to_numpy()), votes.count * logged
    expected = (sums(timeline.epoch, count, len(timeline.active)) * (timeline.field - 1)) @ timeline.active
    total, squares = (sums(votes.a, count * w, m) + sums(votes.b, count * w, m) for w in (weight, weight**2))
    testable = total > 0
    ratio = np.where(testable, total / np.maximum(expected, 1e-9), 1)
    # The sum is like a count of this many equal draws, whose square root is near normal even when they are few.
    draws = total**2 / np.maximum(squares, 1e-9)
    p_values = _p_values(np.abs(np.sqrt(draws) - np.sqrt(draws / ratio)), np.full(m, 0.25))
    wrong = (p_values < ALPHA) & (np.abs(np.log(ratio)) >= np.log(_OVER))
    findings = [
        Finding(
            evidence.names[i],
            f"{evidence.names[i]} was drawn {ratio[i]:.2f} times as often as the logged probabilities say; "
            f"{chance(p_values[i])}.",
            True,
            {"drawn_over_logged": ratio[i], "p_value": p_values[i]},
        )
        for i in np.flatnonzero(wrong)
    ]
    agreed = Finding(WHOLE_LOG, "The draws agree with their logged probabilities.", False, {"p_value": p_values.min()})
    return findings or [agreed], testable & ~wrong & (ratio < _OVER * np.median(ratio))


def _p_values(deviation: Floats, variance: Floats) -> Floats:
    """Two-sided, with Bonferroni's allowance for testing all of them."""
    p_values: Floats = np.minimum(1, 2 * len(deviation) * scipy.special.ndtr(-deviation / np.sqrt(variance + 1e-9)))
    return p_values
