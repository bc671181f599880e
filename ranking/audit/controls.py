"""What the position and style audits share: a fit that controls for something, set against the main board."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np

from ranking.audit.evidence import Evidence
from ranking.audit.results import CannotAuditError, Finding, chance
from ranking.board.adjustments import adjust
from ranking.board.estimation import estimate
from ranking.board.selection import select
from ranking.board.settings import Settings
from ranking.board.standings import POINTS
from ranking.errors import InputError

_ALPHA = 0.025


def controlled(evidence: Evidence, settings: Settings, causes: dict[str, str], when: str) -> tuple[list[Finding], str]:
    """A finding for each effect, named in `causes`, and for each model; and a clause on how far the board moves."""
    try:
        selection = select(evidence.selection.table, settings) if settings.style_control else evidence.selection
        result = estimate(selection, adjust(selection, settings), replace(settings, rounds=2), lambda _: None)
    except InputError as error:
        raise CannotAuditError("This " + str(error).partition(" ")[2]) from error  # in place of the flag
    if not result.effects:
        raise CannotAuditError("The answers never differ in style, so its effect cannot be measured.")
    m = len(selection.names)
    strengths = np.full(len(evidence.names), np.nan)
    strengths[np.isin(evidence.names, selection.names)] = result.values[:m]
    movements, clause = evidence.movements(strengths, when)

    findings = []
    for index, name in enumerate(result.effects, m):
        effect, (lower, upper) = result.values[index], result.limits[:, index]
        z = abs(effect) / np.sqrt(result.covariance[index, index])
        p_value = min(1, 2 * len(result.effects) * NormalDist().cdf(-z))
        summary = (
            f"{causes[name]} is worth {POINTS * effect:+z.0f} points (95% interval {POINTS * lower:+z.0f} to "
            f"{POINTS * upper:+z.0f}), and {chance(p_value)}."
        )
        figures = {"effect": effect, "lower": lower, "upper": upper, "points": POINTS * effect, "p_value": p_value}
        findings.append(Finding(name, summary, p_value < _ALPHA, figures))
    if not result.method["converged"]:
        if selection.used < settings.min_votes:
            raise CannotAuditError("There are too few votes to measure this.")
        findings = [
            Finding(result.effects[0], "This alone predicts some votes perfectly, so its effect has no limit.", True)
        ]
    return sorted(findings, key=lambda finding: -abs(finding.figures.get("effect", 0))) + movements, clause
