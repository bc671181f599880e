"""From a vote log to standings."""

from collections.abc import Mapping, Sequence
from datetime import date
from types import MappingProxyType

import numpy as np

from ranking.adjustments import adjust
from ranking.estimation import Advance, Estimate, estimate
from ranking.logs.files import Source
from ranking.logs.votelog import VoteLog, as_log
from ranking.methods.comparisons import Floats, Ints, sums
from ranking.methods.ranks import rank_ranges, ranks
from ranking.selection import Selection, select
from ranking.settings import Settings, parse_anchor
from ranking.standings import BASE_SCORE, POINTS, Effect, Standing, Standings, find_model

_STEADY_ROUNDS = 100


def rank(
    votes: VoteLog | Source | Sequence[Source],
    *,
    method: str = "bradley-terry",
    ci: str = "bootstrap",
    rounds: int = 1000,
    seed: int = 0,
    confidence: float = 0.95,
    cluster: str | None = None,
    anchor: str | tuple[str, float] | Mapping[str, float] | None = None,
    both_bad: str = "tie",
    style_control: bool = False,
    position_control: bool = False,
    reweight: bool = False,
    min_votes: int = 30,
    category: str | None = None,
    language: str | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    verify: bool = False,
) -> Standings:
    """Standings from a `VoteLog`, or from anything that `read_votes` takes.

    Each setting is the flag of that name of `python -m ranking.fit`. Bad input raises `InputError`.
    """
    settings = Settings(
        method=method,
        ci=ci,
        rounds=rounds,
        seed=seed,
        confidence=confidence,
        cluster=cluster,
        anchor=parse_anchor(anchor),
        both_bad=both_bad,
        style_control=style_control,
        position_control=position_control,
        reweight=reweight,
        min_votes=min_votes,
        category=category,
        language=language,
        since=since,
        until=until,
        verify=verify,
    )
    return build_standings(as_log(votes, settings.columns()), settings)


def build_standings(log: VoteLog, settings: Settings, advance: Advance = lambda _: None) -> Standings:
    selection = select(log.table, settings)
    anchor = settings.anchor and (find_model(settings.anchor[0], selection.names), settings.anchor[1])
    adjusted = adjust(selection, settings)
    result = estimate(selection, adjusted, settings, advance)
    rows = _rows(selection, result, anchor, settings.confidence)
    order = sorted(range(len(rows)), key=lambda model: (rows[model].group, rows[model].rank, rows[model].model))

    warnings = [*log.warnings, *adjusted.warnings, *result.warnings]
    if (groups := max(row.group for row in rows)) > 1:
        warnings.append(
            f"The models form {groups} groups that never met. Each is ranked apart, and scores from different groups "
            "cannot be compared."
        )
    if settings.rounds < _STEADY_ROUNDS:
        warnings.append(f"With fewer than {_STEADY_ROUNDS} rounds, the intervals and rank ranges are rough.")
    figures = np.vstack([result.values, result.limits]).T[len(rows) :]
    return Standings(
        rows=tuple(rows[model] for model in order),
        method=MappingProxyType(settings.to_dict() | adjusted.method | result.method),
        votes=MappingProxyType({"read": len(log), "used": selection.used, "excluded": selection.excluded}),
        effects=MappingProxyType({name: Effect(*_tidy(f)) for name, f in zip(result.effects, figures, strict=True)}),
        warnings=tuple(warnings),
        _covariance=result.covariance[np.ix_(order, order)] * POINTS**2,
    )


def _rows(
    selection: Selection, result: Estimate, anchor: tuple[int, float] | None, confidence: float
) -> list[Standing]:
    m = len(selection.names)
    strengths, played = result.values[:m], selection.votes.votes_by_model()
    groups = _numbered_by_size(result.groups, played)
    scores = BASE_SCORE + POINTS * np.vstack([strengths, result.limits[:, :m]]).T
    if anchor:
        scores[groups == groups[anchor[0]]] += anchor[1] - scores[anchor[0], 0]
    places = np.empty((m, 3), int)
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        own = strengths[members]
        places[members] = np.column_stack([ranks(own), *rank_ranges(own, result.draws[members], confidence)])
    return [
        Standing(
            name, *_tidy(scores[i]), rank, best, worst, int(played[i]), int(groups[i]), bool(result.provisional[i])
        )
        for i, (name, (rank, best, worst)) in enumerate(zip(selection.names, places.tolist(), strict=True))
    ]


def _numbered_by_size(groups: Ints, played: Floats) -> Ints:
    """Group 1 has the most votes."""
    order = np.argsort(-sums(groups, played, 0), kind="stable")
    return np.argsort(order)[groups] + 1


def _tidy(figures: Floats) -> tuple[float, float, float]:
    """Without the last digits, which depend on the order of sums."""
    value, lower, upper = (round(float(figure), 6) + 0.0 for figure in figures)
    return value, lower, upper
