"""From a vote log to standings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from types import MappingProxyType

import numpy as np
import pandas as pd

from ranking.board.adjustments import adjust
from ranking.board.disclosure import Profile, Unpublished, profiles, published_siblings, under_codenames
from ranking.board.estimation import Advance, Estimate, estimate
from ranking.board.selection import NoVotesError, Selection, select
from ranking.board.settings import Settings, parse_anchor
from ranking.board.standings import BASE_SCORE, POINTS, Effect, Standing, Standings, find_model
from ranking.board.variants import choices, correct
from ranking.logs.files import Source
from ranking.logs.models import model_table
from ranking.logs.votelog import VoteLog, as_log
from ranking.methods.comparisons import Bools, Floats, Ints, sums
from ranking.methods.ranks import rank_ranges, ranks
from ranking.opinions.benchmark_files import read_benchmarks
from ranking.opinions.benchmarks import with_benchmarks
from ranking.opinions.matching import KEYS, read_verdicts
from ranking.opinions.powered import with_judge

_STEADY_ROUNDS = 100


def rank(
    votes: VoteLog | Source | Sequence[Source],
    *,
    models: Source | None = None,
    judge: Source | None = None,
    judge_name: str | None = None,
    benchmarks: Sequence[str | Path] = (),
    baseline: str | None = None,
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
    public: bool = False,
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
        public=public,
        baseline=baseline,
    )
    log = as_log(votes, settings.columns() | set(KEYS if judge is not None else ()))
    verdicts = None if judge is None else read_verdicts(judge, settings.columns(), judge_name)
    standings = build_standings(log, settings, model_table(models, log), verdicts=verdicts)
    return with_benchmarks(standings, read_benchmarks(benchmarks)) if benchmarks else standings


def build_standings(
    log: VoteLog,
    settings: Settings,
    models: pd.DataFrame | None = None,
    advance: Advance = lambda _: None,
    verdicts: VoteLog | None = None,
) -> Standings:
    if models is not None and settings.is_main_board and choices(models, list(models.index)):
        log = log.load("time")
    if models is not None and settings.public:
        verdicts = None if verdicts is None else under_codenames(verdicts, models)[0]
        log, models = under_codenames(log, models)
    selection = select(log.table, settings)
    adjusted = adjust(selection, settings)
    result = estimate(selection, adjusted, settings, advance)

    m = len(selection.names)
    origin = _origin(selection, result, settings)
    described = [None] * m if models is None else _described(selection, result, origin, settings, models)
    if verdicts is not None:  # after the corrections, since variants were chosen on the human votes
        settings.check_takes_a_judge()
        result = with_judge(result, selection, adjusted, select(verdicts.table, settings), settings)
    shown = np.array([not (settings.public and profile and profile.private) for profile in described])
    if not shown.any():
        raise NoVotesError("No published model has votes yet.")
    if settings.baseline:
        find_model(settings.baseline, [selection.names[model] for model in np.flatnonzero(shown)])
    rows = _rows(selection, result, origin, shown, described, settings.confidence)
    order = sorted(np.flatnonzero(shown), key=lambda model: (rows[model].group, rows[model].rank, rows[model].model))

    warnings = [*log.warnings, *adjusted.warnings, *result.warnings]
    if (groups := max(row.group for row in rows)) > 1:
        warnings.append(
            f"The models form {groups} groups that never met. Each is ranked apart, and scores from different groups "
            "cannot be compared."
        )
    if settings.rounds < _STEADY_ROUNDS:
        warnings.append(f"With fewer than {_STEADY_ROUNDS} rounds, the intervals and rank ranges are rough.")
    figures = np.vstack([result.values, result.limits]).T[m:]
    return Standings(
        rows=tuple(rows[model] for model in order),
        method=MappingProxyType(settings.to_dict() | adjusted.method | result.method),
        votes=MappingProxyType({"read": len(log), "used": selection.used, "excluded": selection.excluded}),
        effects=MappingProxyType({name: Effect(*_tidy(f)) for name, f in zip(result.effects, figures, strict=True)}),
        warnings=tuple(warnings),
        unpublished=() if models is None else _unpublished([rows[i] for i in np.flatnonzero(~shown)], models),
        _covariance=result.covariance[np.ix_(order, order)] * POINTS**2,
    )


def _origin(selection: Selection, result: Estimate, settings: Settings) -> Floats:
    """For each model, the score that a strength of zero stands for."""
    if settings.anchor is None:
        return np.full(len(selection.names), BASE_SCORE)
    anchor = find_model(settings.anchor[0], selection.names)
    return np.where(result.groups == result.groups[anchor], settings.anchor[1], BASE_SCORE)


def _described(
    selection: Selection, result: Estimate, origin: Floats, settings: Settings, models: pd.DataFrame
) -> list[Profile]:
    m, described = len(selection.names), profiles(models, selection.names)
    for choice in choices(models, selection.names):
        profile = replace(described[choice.model], variants=choice.variants)
        if settings.is_main_board:
            strengths, covariance = result.values[:m], result.covariance[:m, :m]
            fair = correct(choice, selection, strengths, covariance, ~result.provisional, settings.confidence).corrected
            score, lower, upper = _tidy(
                origin[choice.model] + POINTS * np.array([fair.estimate, fair.lower, fair.upper])
            )
            profile = replace(profile, corrected=score, corrected_lower=lower, corrected_upper=upper)
        described[choice.model] = profile
    return described


def _rows(
    selection: Selection,
    result: Estimate,
    origin: Floats,
    ranked: Bools,
    described: Sequence[Profile | None],
    confidence: float,
) -> list[Standing]:
    m = len(selection.names)
    strengths, played = result.values[:m], selection.votes.votes_by_model()
    groups = _numbered_by_size(result.groups, played)
    scores = (origin + POINTS * np.vstack([strengths, result.limits[:, :m]])).T
    places = np.zeros((m, 3), int)
    for group in np.unique(groups[ranked]):
        members = np.flatnonzero((groups == group) & ranked)
        own = strengths[members]
        places[members] = np.column_stack([ranks(own), *rank_ranges(own, result.draws[members], confidence)])
    rows = []
    for i, (rank, best, worst) in enumerate(places.tolist()):
        value, lower, upper = _tidy(scores[i])
        facts = (int(played[i]), int(groups[i]), bool(result.provisional[i]), described[i])
        rows.append(Standing(selection.names[i], value, lower, upper, rank, best, worst, *facts))
    return rows


def _unpublished(rows: list[Standing], models: pd.DataFrame) -> tuple[Unpublished, ...]:
    siblings = published_siblings(models) if rows else {}
    variants = []
    for row in sorted(rows, key=lambda row: row.model):
        provider = row.profile.provider if row.profile else None
        disclosed = (siblings[row.model], row.score, row.lower, row.upper, row.votes) if row.model in siblings else None
        # A codename is shown at the reveal, so its maker stays unnamed until a sibling is published.
        variants.append(Unpublished(row.model, provider, *disclosed) if disclosed else Unpublished(row.model, None))
    return tuple(variants)


def _numbered_by_size(groups: Ints, played: Floats) -> Ints:
    """Group 1 has the most votes."""
    order = np.argsort(-sums(groups, played, 0), kind="stable")
    return np.argsort(order)[groups] + 1


def _tidy(figures: Floats) -> tuple[float, float, float]:
    """Without the last digits, which depend on the order of sums."""
    value, lower, upper = (round(float(figure), 6) + 0.0 for figure in figures)
    return value, lower, upper
