"""Part of the sampling audit: who was drawn more than a fair share, and was that declared?"""

import numpy as np
import pandas as pd

from ranking.audit.epochs import Epochs
from ranking.audit.evidence import Evidence
from ranking.audit.results import WHOLE_LOG, Finding
from ranking.audit.sensitivity import POWER_MARGIN, Sensitivity
from ranking.audit.significance import bonferroni, critical_z
from ranking.audit.timeline import DAY, LONG_PAUSE_DAYS, TELLING_BATTLES, Timeline
from ranking.board.families import draw_groups
from ranking.board.selection import has
from ranking.methods.comparisons import TINY, Bools, Floats, Ints, sums

ALPHA = 0.005  # for each of the sampling audit's four families of tests
_OVER = 1.25  # times the fair share
_UNDER = 0.5
_LARGEST_RATIO = 2  # a log that could hide more says nothing
# A declared sampler is still catching up until it knows this many times more of a model than of its typical rival.
_CATCH_UP = 2
_NEWCOMERS_CATCH_UP = 4
_FOUNDING_SHARE = 0.05  # a model that enters after this share of the votes is a newcomer
_BUSY_DAY_VOTES = 30
_DATING_VOTES = 2  # where votes set a model's dates, its first and last are there by construction


def exposure(evidence: Evidence, epochs: Epochs) -> list[Finding]:
    """Each model's, provider's and licence's share of the battles, the least fair first; then the logged draws.

    Without times, one model's share says little, since it may only have entered late.
    """
    played = evidence.played
    fair, _ = epochs.fair_battles(epochs.active.astype(float))
    draws, declared = _logged_draws(evidence, epochs)
    catching_up = declared & _is_catching_up(evidence, epochs) if declared.any() else declared
    findings = []
    if isinstance(epochs, Timeline):
        findings = _model_shares(evidence, epochs, declared, catching_up) + _pause_shares(evidence, epochs, fair)
    unexplained = np.where(catching_up, np.minimum(played, fair), played)
    for column in groupings(evidence):
        findings += _group_shares(evidence, epochs, column, unexplained)
    findings.sort(key=lambda finding: -abs(np.log(finding.figures["ratio"])))
    return findings + draws


def groupings(evidence: Evidence) -> list[str]:
    """The columns of the model table by which shares are added up."""
    return [column for column in ("provider", "licence") if has(evidence.facts, column)]


def share_sensitivity(evidence: Evidence, epochs: Epochs) -> Sensitivity:
    """The least fault is a multiple of the fair share: a model's, or without times a provider's or else a licence's."""
    if isinstance(epochs, Timeline):
        names = evidence.names
        sizes = np.ones(len(names))
        active = epochs.active.astype(float)
    elif groupings(evidence):
        _, names, members = _groups(evidence, groupings(evidence)[0])
        sizes = members.sum(axis=0)
        active = epochs.active @ members
    else:
        return Sensitivity.of([], np.zeros(0), _LARGEST_RATIO)

    fair, variance = epochs.fair_battles(active)
    fair = np.maximum(fair, TINY)
    if isinstance(epochs, Timeline):
        yardstick = fair
        material = _OVER * fair * max(1.0, float(np.median(evidence.played / fair)))
    else:  # extra battles can pass for a busier epoch, up to the group's share in its best one
        yardstick = 2 * evidence.selection.used * (active / epochs.field[:, None]).max(axis=0)
        material = _OVER * yardstick
    significant = yardstick + _DATING_VOTES * sizes + critical_z(ALPHA, len(names)) * np.sqrt(variance)
    threshold = np.maximum(significant, material)
    battles = threshold + POWER_MARGIN * np.sqrt(threshold)
    possible = epochs.epoch_votes @ np.minimum(active, 2)
    return Sensitivity.of(names, battles / fair, limit=np.minimum(possible / fair, _LARGEST_RATIO))


def _model_shares(evidence: Evidence, timeline: Timeline, declared: Bools, catching_up: Bools) -> list[Finding]:
    played = evidence.played
    fair, variance = timeline.fair_battles(timeline.active.astype(float))
    ratio = played / np.maximum(fair, TINY)
    relative = ratio / np.median(ratio)  # one model's excess lowers every other's share
    p_values = _p_values(played - fair, variance, allowance=_DATING_VOTES)
    uneven = p_values < ALPHA
    over = uneven & (np.minimum(ratio, relative) >= _OVER)
    under = uneven & (relative <= _UNDER)
    flagged = (over & ~catching_up) | (under & ~declared)

    figures = _figures(evidence, timeline, np.arange(len(played)), played, fair, p_values)
    findings = []
    for model, name in enumerate(evidence.names):
        kind = "catching_up" if over[model] and catching_up[model] else "model_share"
        findings.append(Finding(kind, name, flagged[model], figures[model]))
    return findings


def _pause_shares(evidence: Evidence, timeline: Timeline, fair: Floats) -> list[Finding]:
    """What pauses did to each model's share, which is held to the same bounds as the draw once they have been long."""
    if not timeline.paused.any():
        return []
    unpaused = Epochs(timeline.present, timeline.epoch_votes)
    due, _ = unpaused.fair_battles(timeline.present.astype(float))
    ratio = np.maximum(fair, TINY) / np.maximum(due, TINY)
    relative = ratio / np.median(ratio)
    lengths = np.diff(np.fmin(timeline.edges, np.nanmax(timeline.time)), append=np.nanmax(timeline.time))
    days = lengths @ (timeline.paused & timeline.present)[:-1] / DAY
    over = (np.minimum(ratio, relative) >= _OVER) & (days.max() >= LONG_PAUSE_DAYS)
    under = (np.maximum(ratio, relative) <= _UNDER) & (days >= LONG_PAUSE_DAYS)
    flagged = (over | under) & (np.abs(fair - due) >= TELLING_BATTLES)

    findings = []
    for model in np.flatnonzero(flagged | (days > 0)):
        kind = "spared_by_pauses" if over[model] else "paused_share"
        figures = {"ratio": ratio[model], "paused_days": days[model]}
        findings.append(Finding(kind, evidence.names[model], flagged[model], figures))
    return findings


def _groups(evidence: Evidence, column: str) -> tuple[Ints, list[str], Floats]:
    """Each model's group or -1, the groups' names, and their members, (models, groups)."""
    group, names = pd.factorize(evidence.facts[column])
    return group, list(names), (group[:, None] == np.arange(len(names))).astype(float)


def _group_shares(evidence: Evidence, epochs: Epochs, column: str, unexplained: Floats) -> list[Finding]:
    """The share of each provider or licence. `unexplained` is each model's battles, less any that were catching up."""
    group, names, members = _groups(evidence, column)
    fair, variance = epochs.fair_battles(epochs.active @ members)
    played = evidence.played @ members
    p_values = _p_values(played - fair, variance, allowance=_DATING_VOTES * members.sum(axis=0))
    flagged = (p_values < ALPHA) & (unexplained @ members >= _OVER * fair)
    figures = _figures(evidence, epochs, np.where(group < 0, len(names), group), played, fair, p_values)
    kind = f"{column}_share" if isinstance(epochs, Timeline) else f"untimed_{column}_share"
    details = {} if isinstance(epochs, Timeline) or epochs.active.all() else {"dated": True}
    return [Finding(kind, name, flagged[number], figures[number], details) for number, name in enumerate(names)]


def _figures(
    evidence: Evidence, epochs: Epochs, group: Ints, played: Floats, fair: Floats, p_values: Floats
) -> list[dict[str, float]]:
    """What a finding gives for each group. `group` is each model's."""
    places = 2 * evidence.selection.used
    unknown = np.full(len(played), np.nan)
    peak_battles, peak_share = _peaks(evidence, epochs, group) if isinstance(epochs, Timeline) else (unknown, unknown)
    return [
        {
            "battles": played[number],
            "share": played[number] / places,
            "fair_share": fair[number] / places,
            "ratio": played[number] / max(fair[number], TINY),
            "peak_daily_battles": peak_battles[number],
            "peak_daily_share": peak_share[number],
            "p_value": p_values[number],
        }
        for number in range(len(played))
    ]


def _peaks(evidence: Evidence, timeline: Timeline, group: Ints) -> tuple[Floats, Floats]:
    """Each group's most battles in one day, and its largest share of a busy day's battles."""
    dated = np.isfinite(timeline.time)
    votes = evidence.votes.take(dated)
    groups = int(group.max()) + 1
    day, _ = pd.factorize(timeline.time[dated] // DAY)
    day_totals = sums(day, votes.count, 0)
    cells = len(day_totals) * groups
    a = group[votes.a]
    b = group[votes.b]
    as_a = sums(day * groups + a, votes.count, cells)
    as_b_alone = sums(day * groups + b, np.where(a == b, 0, votes.count), cells)
    daily = (as_a + as_b_alone).reshape(-1, groups)
    busy = day_totals >= min(_BUSY_DAY_VOTES, day_totals.max())
    return daily.max(axis=0), (daily[busy] / day_totals[busy, None]).max(axis=0)


def _is_catching_up(evidence: Evidence, epochs: Epochs) -> Bools:
    """The models of which so little is known that a sampler has reason to favour them."""
    earlier_votes = np.cumsum(epochs.epoch_votes) - epochs.epoch_votes
    late = earlier_votes[epochs.active.argmax(axis=0)] > _FOUNDING_SHARE * evidence.selection.used
    votes = evidence.votes
    strengths = evidence.board.values
    by_row = votes.count / (2 * np.cosh((strengths[votes.a] - strengths[votes.b]) / 2)) ** 2
    information = votes.by_model(by_row)
    # A sampler may treat a group as one model, so the yardstick is what is known of a founding group.
    group = draw_groups(evidence.facts).to_numpy()
    founding = ~pd.Series(late).groupby(group).all()
    yardstick = pd.Series(information).groupby(group).sum()[founding].median()
    catching_up: Bools = information <= yardstick * np.where(late, _NEWCOMERS_CATCH_UP, _CATCH_UP)
    return catching_up


def _logged_draws(evidence: Evidence, epochs: Epochs) -> tuple[list[Finding], Bools]:
    """Tests the logged probabilities, and says for which models they account for the draws.

    If they are true, weighting each battle by 1/p counts every possible pair once (Horvitz and Thompson 1952).
    """
    votes = evidence.votes
    if not evidence.has("draw_probability"):
        return [], np.zeros(votes.models, bool)
    probability = evidence.column("draw_probability").to_numpy()
    weight = np.nan_to_num(1 / probability)
    count = np.where(np.isnan(probability), 0, votes.count)

    def by_model(values: Floats) -> Floats:
        return votes.by_model(count * values)

    total = by_model(weight)
    expected = (epochs.by_epoch(count) * (epochs.field - 1)) @ epochs.active
    testable = total > 0
    ratio = np.where(testable, total / np.maximum(expected, TINY), 1)
    # The sum is like a count of this many equal draws, whose square root is near normal, with a variance of a quarter.
    draws = total**2 / np.maximum(by_model(weight**2), TINY)
    p_values = _p_values(np.sqrt(draws) - np.sqrt(draws / ratio), np.full(votes.models, 0.25))
    timed = isinstance(epochs, Timeline)
    too_seldom = timed & (ratio <= 1 / _OVER)  # without times, that is how a late entrant looks
    wrong = (p_values < ALPHA) & ((ratio >= _OVER) | too_seldom)
    declared = testable & ~wrong & (ratio < _OVER * np.median(ratio))

    findings = []
    for model in np.flatnonzero(wrong):
        figures = {"drawn_over_logged": ratio[model], "p_value": p_values[model]}
        findings.append(Finding("draws_belie_log", evidence.names[model], True, figures))
    if timed and not findings:
        findings.append(Finding("draws_match_log", WHOLE_LOG, figures={"p_value": p_values.min()}))
    return findings, declared


def _p_values(deviation: Floats, variance: Floats, allowance: Floats | float = 0) -> Floats:
    """Tests how far each deviation, either way, goes past its `allowance`."""
    return bonferroni(np.maximum(np.abs(deviation) - allowance, 0) / np.sqrt(variance + TINY))
