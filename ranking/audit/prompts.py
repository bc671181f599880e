"""Are prompts repeated, or taken from a test set, so that a model could have been prepared for them?"""

import numpy as np
import scipy

from ranking.audit.evidence import WHOLE_LOG, Evidence
from ranking.audit.overlap import RUN, overlapping, read_runs
from ranking.audit.results import Finding, Outcome, chance
from ranking.board.adjustments import prompt_numbers
from ranking.board.standings import POINTS
from ranking.methods.comparisons import Bools, Floats, sums

_ALPHA = 0.01
_MANY_REPEATS = 0.25
_MATERIAL_POINTS = 2


def audit(evidence: Evidence) -> Outcome:
    text = evidence.column("prompt")
    count, total = evidence.votes.count, evidence.selection.used
    prompt = prompt_numbers(evidence.selection.table)
    uses = np.where(prompt < 0, 1, sums(prompt + 1, count, 0)[prompt + 1])
    repeats = 1 - (count / uses).sum() / total
    once = evidence.refit(count / uses * total / (count / uses).sum())
    movements, clause = evidence.movements(once, "With each prompt counted once")
    summary = (
        f"{repeats:.1%} of the votes repeat an earlier prompt, and the commonest was asked {uses.max():,.0f} times; "
        f"counting each prompt once {clause}."
    )
    figures = {"repeated_share": repeats, "most_repeats": uses.max(), "distinct_prompts": (count / uses).sum()}
    findings = [
        *_prepared(evidence, uses > 1, once),
        Finding(WHOLE_LOG, summary, repeats >= _MANY_REPEATS and total >= 100, figures),
    ]

    if evidence.benchmark:
        numbers, first = np.unique(prompt, return_index=True)
        leaked = overlapping(text.iloc[first].fillna(""), read_runs(evidence.benchmark))[
            np.searchsorted(numbers, prompt)
        ]
        without, clause = evidence.movements(evidence.refit(count * ~leaked), "Without the test set's prompts")
        found = count[leaked].sum()
        overlap = f"{found:,.0f} votes ({found / total:.1%}) share {RUN} words in a row with {evidence.benchmark.name}"
        figures = {"overlapping_votes": found, "overlapping_share": found / total}
        findings.insert(0, Finding("benchmark", f"{overlap}; leaving them out {clause}.", found > 0, figures))
        movements += without if found else []
        summary += "" if found else f" {overlap}."
    return Outcome(
        [*findings, *movements], summary, "Cap how often a prompt may count, and leave out test sets' prompts."
    )


def _prepared(evidence: Evidence, repeated: Bools, once: Floats) -> list[Finding]:
    """Models that do better or worse on the repeated prompts than on the rest."""
    sides, m = evidence.sides(), evidence.votes.models
    cell = 2 * sides.model + repeated[sides.row]
    variance = sides.expected * (1 - sides.expected)
    surplus, information = (
        sums(cell, sides.count * x, 2 * m).reshape(m, 2) for x in (sides.won - sides.expected, variance)
    )
    information = np.maximum(information, 1e-9)
    edge = np.diff(surplus / information)[:, 0]
    p_values = np.minimum(1, 2 * m * scipy.special.ndtr(-np.abs(edge) / np.sqrt((1 / information).sum(axis=1))))
    shift = POINTS * (once - evidence.board.values)
    flagged = (p_values < _ALPHA) & (np.abs(shift) >= _MATERIAL_POINTS) & (information.min(axis=1) >= 2)
    return [
        Finding(
            evidence.names[i],
            f"{evidence.names[i]} plays about {POINTS * edge[i]:+.0f} points differently on repeated prompts, and "
            f"{chance(p_values[i])}; counting each prompt once moves its score by {shift[i]:+.1f}.",
            True,
            {"edge_on_repeats": POINTS * edge[i], "shift": shift[i], "p_value": p_values[i]},
        )
        for i in sorted(np.flatnonzero(flagged), key=lambda i: -abs(shift[i]))
    ]
