"""What the position and style audits share: a fit that controls for something, set against the main board."""

from statistics import NormalDist

import numpy as np

from ranking.audit.evidence import Evidence
from ranking.audit.movement import movement
from ranking.audit.results import CannotAuditError, Finding, Outcome
from ranking.board.adjustments import adjust
from ranking.board.estimation import Estimate, estimate
from ranking.board.selection import select
from ranking.board.settings import Settings
from ranking.board.standings import POINTS
from ranking.errors import InputError

_ALPHA = 0.025


def controlled(evidence: Evidence, settings: Settings, condition: str, if_absent: str) -> Outcome:
    """Finds the size of each effect, and how each model moves without them.

    `if_absent` is the reason for skipping the audit when the log lacks what is to be controlled for.
    """
    try:
        selection = select(evidence.selection.table, settings) if settings.style_control else evidence.selection
        adjusted = adjust(selection, settings)
    except InputError as error:
        raise CannotAuditError(if_absent) from error
    if not adjusted.features:
        raise CannotAuditError("style_never_varies")
    try:
        result = estimate(selection, adjusted, settings, lambda _: None)
    except InputError as error:
        raise CannotAuditError("confounded", {"features": adjusted.features}) from error

    size = len(selection.names)
    if result.method["converged"]:
        effects = [_effect(result, name, index) for index, name in enumerate(result.effects, size)]
        effects.sort(key=lambda finding: -abs(finding.figures["effect"]))
    elif selection.used < settings.min_votes:
        raise CannotAuditError("too_few_votes")
    else:
        effects = [Finding("unlimited_effect", result.effects[0], flagged=True)]

    strengths = np.full(len(evidence.names), np.nan)
    strengths[np.isin(evidence.names, selection.names)] = result.values[:size]
    moved = movement(evidence, strengths, condition)
    return Outcome([*effects, *moved.findings], moved.totals)


def _effect(result: Estimate, name: str, index: int) -> Finding:
    """The effect at `index` among the parameters. Its p-value allows for testing all of them (Bonferroni)."""
    effect = result.values[index]
    lower, upper = result.limits[:, index]
    error = np.sqrt(result.covariance[index, index])
    z = abs(effect) / error if error > 0 else 0.0  # too few votes to vary show nothing
    p_value = min(1, 2 * len(result.effects) * NormalDist().cdf(-z))
    figures = {"effect": effect, "lower": lower, "upper": upper, "points": POINTS * effect, "p_value": p_value}
    details = {"lower_points": POINTS * lower, "upper_points": POINTS * upper}
    return Finding("effect", name, p_value < _ALPHA, figures, details)
