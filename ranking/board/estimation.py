"""Runs the chosen method, and gives every method's result one shape."""

from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any

import numpy as np

from ranking.board.adjustments import Adjusted
from ranking.board.selection import Selection, has
from ranking.board.settings import Intervals, Method, Settings
from ranking.board.standings import POINTS, find_model
from ranking.errors import InputError
from ranking.methods import elo
from ranking.methods.bootstrap import bootstrap, normal_draws, sandwich
from ranking.methods.cells import linked
from ranking.methods.comparisons import Bools, Floats, Ints, sums
from ranking.methods.few_clusters import widening
from ranking.methods.paired import ConfoundedError, Fit, centred, fit_paired
from ranking.methods.resampling import Resampler
from ranking.methods.verify import difference_from_choix
from ranking.wording import listed, plural

Advance = Callable[[float], None]
"""Is told how many more rounds are done."""

MAX_ELO_VOTES = 20_000_000


@dataclass(frozen=True, eq=False)
class Estimate:
    """Strengths and then effects, in log-odds."""

    values: Floats  # (size,)
    draws: Floats  # (size, rounds)
    covariance: Floats  # (size, size)
    limits: Floats  # (2, size)
    groups: Ints  # (models,)
    provisional: Bools  # (models,)
    effects: list[str] = field(default_factory=list)
    method: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def estimate(selection: Selection, adjusted: Adjusted, settings: Settings, advance: Advance) -> Estimate:
    run = _elo if settings.method == Method.ELO else _paired
    return run(selection, adjusted, settings, advance)


def fit_adjusted(adjusted: Adjusted, ties: bool = False) -> Fit:
    try:
        return fit_paired(adjusted.votes, ties)
    except ConfoundedError as error:
        names = [adjusted.features[index] for index in error.features]
        flag = "--position-control" if names == ["position"] else "--style-control"
        raise InputError(
            f"{flag} cannot tell the effect of {listed(names)} from the models' strengths and the other effects, "
            "because in this log they always go together."
        ) from None


def _paired(selection: Selection, adjusted: Adjusted, settings: Settings, advance: Advance) -> Estimate:
    fit = fit_adjusted(adjusted, ties=settings.method == Method.DAVIDSON)
    m, groups = fit.design.models, fit.design.groups
    provisional = (fit.votes.votes_by_model() < settings.min_votes) | fit.prior.unbounded
    # Centred on all models, one newcomer's noise would widen every interval.
    settled = ~provisional | (sums(groups, ~provisional, 0)[groups] < 2)  # one alone would get no interval
    reference = or_anchor(settled, groups, selection, settings)
    random = np.random.default_rng(settings.seed)
    method: dict[str, Any] = {"converged": fit.converged}
    warnings = _fit_warnings(fit, selection.names)

    resampler = Resampler.of(fit)
    factor = widening(fit, resampler, settings.confidence, refitted=settings.ci == Intervals.BOOTSTRAP)

    def centre(parameters: Floats, on: Bools = reference) -> Floats:
        return np.concatenate([centred(parameters[:m], groups, on), parameters[m:]])

    def widen(deviations: Floats) -> Floats:
        return centre(factor * centre(deviations, settled))

    values = centre(fit.parameters)[:, 0]
    draws: Floats
    limits: Floats
    if settings.ci == Intervals.SANDWICH:
        covariance = widen(widen(sandwich(fit, resampler)).T)
        draws = values[:, None] + normal_draws(covariance, settings.rounds, random)
        margin = NormalDist().inv_cdf((1 + settings.confidence) / 2) * np.sqrt(np.diag(covariance))
        limits = np.array([values - margin, values + margin])
    else:
        rounds = bootstrap(fit, resampler, settings.rounds, random, advance)
        draws = values[:, None] + widen(rounds.parameters - fit.parameters)
        covariance, limits = np.cov(draws), _percentiles(values, draws, settings.confidence)
        method["linearised"] = rounds.linearised
        if rounds.unconverged and fit.converged:
            warnings.append(
                f"{plural(rounds.unconverged, 'bootstrap round')} did not converge: the intervals are rough."
            )
    if settings.verify:
        method["verify_difference"] = difference_from_choix(fit) * POINTS
    effects = [*adjusted.features, *(["tie"] if fit.design.ties else [])]
    return Estimate(values, draws, covariance, limits, groups, provisional, effects, method, warnings)


def _fit_warnings(fit: Fit, names: list[str]) -> list[str]:
    warnings = []
    if unbounded := [names[model] for model in np.flatnonzero(fit.prior.unbounded)]:
        warnings.append(
            f"The votes give no finite score for {listed(unbounded)}: against the rest there are only wins, or only "
            "losses. One virtual tie was added, and the score is provisional."
        )
    if fit.smoothed:
        warnings.append("The votes give no finite rate of ties, so each model was given one virtual vote.")
    if not fit.converged:
        warnings.append(
            "The fit did not converge, so its scores should not be published. "
            "This happens when an effect, such as length or side, alone predicts some votes perfectly."
        )
    return warnings


def _elo(selection: Selection, adjusted: Adjusted, settings: Settings, advance: Advance) -> Estimate:
    votes, table = adjusted.votes, selection.table
    if selection.used > MAX_ELO_VOTES:
        raise InputError(f"--method elo takes at most {MAX_ELO_VOTES:,} votes, one at a time.")
    timed = has(table, "time") and table["time"].notna().all()
    ordered = elo.in_order(votes, table["time"].astype("int64").to_numpy() if timed else np.zeros(len(table), int))
    groups = linked(votes.models, votes.a, votes.b)
    reference = or_anchor(np.ones(votes.models, bool), groups, selection, settings)
    values = centred(elo.elo(ordered)[:, None], groups, reference)[:, 0]
    random = np.random.default_rng(settings.seed)
    draws = centred(elo.elo_rounds(ordered, settings.rounds, random, advance), groups, reference)
    warnings = [] if timed else ["Not every vote has a time, so Elo takes them in the order of the rows."]
    provisional = votes.votes_by_model() < settings.min_votes
    limits = _percentiles(values, draws, settings.confidence)
    return Estimate(values, draws, np.cov(draws), limits, groups, provisional, [], {"k": elo.K}, warnings)


def or_anchor(reference: Bools, groups: Ints, selection: Selection, settings: Settings) -> Bools:
    """An anchor is fixed in every round, so the intervals in its group are those of the gaps to it."""
    if settings.anchor is None:
        return reference
    anchor = find_model(settings.anchor[0], selection.names)
    return np.where(groups == groups[anchor], np.arange(len(groups)) == anchor, reference)


def _percentiles(values: Floats, draws: Floats, confidence: float) -> Floats:
    """The Weibull rule covers the stated share on average, however few the rounds."""
    lower, upper = np.quantile(draws, [(1 - confidence) / 2, (1 + confidence) / 2], axis=1, method="weibull")
    return np.array([np.minimum(lower, values), np.maximum(upper, values)])
