"""Are prompts repeated, or taken from a test set, so that a model could have been prepared for them?"""

from pathlib import Path

import numpy as np

from ranking.audit.evidence import Evidence
from ranking.audit.movement import movement
from ranking.audit.overlap import RUN, overlapping, read_runs
from ranking.audit.results import WHOLE_LOG, Finding, Outcome
from ranking.audit.significance import bonferroni
from ranking.board.prompt_numbers import prompt_numbers
from ranking.board.standings import POINTS
from ranking.logs.values import Column
from ranking.methods.comparisons import Bools, Floats, Ints, sums

_ALPHA = 0.01
_MANY_REPEATS = 0.25  # of the votes
_FEWEST_VOTES = 100  # for a share of repeats to be flagged
_MATERIAL_POINTS = 2
_LEAST_INFORMATION = 2  # on each kind of prompt: about eight even votes


def audit(evidence: Evidence) -> Outcome:
    text = evidence.column("prompt")
    count = evidence.votes.count
    total = evidence.selection.used
    prompt = prompt_numbers(evidence.selection.table)
    uses = np.where(prompt < 0, 1, sums(prompt + 1, count, 0)[prompt + 1])  # of each row's prompt
    distinct = (count / uses).sum()
    counted_once = evidence.refit(count / uses * total / distinct)
    moved = movement(evidence, counted_once, "prompts_once")

    repeated_share = 1 - distinct / total
    figures = {"repeated_share": repeated_share, "most_repeats": uses.max(), "distinct_prompts": distinct}
    many = repeated_share >= _MANY_REPEATS and total >= _FEWEST_VOTES
    repeats = Finding("repeats", WHOLE_LOG, many, figures, moved.totals)
    findings = [*_prepared(evidence, uses > 1, counted_once), repeats, *moved.findings]
    if evidence.benchmark is None:
        return Outcome(findings, highlight=repeats)
    overlap, *without = _overlap(evidence, evidence.benchmark, text, prompt)
    return Outcome([overlap, *findings, *without], overlap.details, highlight=repeats)


def _overlap(evidence: Evidence, test_set: Path, text: Column, prompt: Ints) -> list[Finding]:
    """How many votes are on a test set's prompts, and if any are, how each model moves without them."""
    numbers, first_row = np.unique(prompt, return_index=True)
    leaked_prompts = overlapping(text.iloc[first_row].fillna(""), read_runs(test_set, evidence.encoding))
    leaked = leaked_prompts[np.searchsorted(numbers, prompt)]
    votes = evidence.votes.count[leaked].sum()
    moved = movement(evidence, evidence.refit(evidence.votes.count * ~leaked), "no_test_set")
    figures = {"overlapping_votes": votes, "overlapping_share": votes / evidence.selection.used}
    details = {"test_set": test_set.name, "words": RUN, **moved.totals}
    overlap = Finding("overlap", "benchmark", votes > 0, figures, details)
    return [overlap, *moved.findings] if votes else [overlap]


def _prepared(evidence: Evidence, repeated: Bools, counted_once: Floats) -> list[Finding]:
    """Finds the models that do better or worse on the repeated prompts than on the rest."""
    sides = evidence.sides()
    size = evidence.votes.models
    cell = 2 * sides.model + repeated[sides.row]

    def by_kind(values: Floats) -> Floats:
        """(models, 2): the totals on prompts asked once, and on repeated ones."""
        return sums(cell, sides.count * values, 2 * size).reshape(size, 2)

    surplus = by_kind(sides.won - sides.expected)
    information = np.maximum(by_kind(sides.expected * (1 - sides.expected)), 1e-9)
    edge = np.diff(surplus / information)[:, 0]
    p_values = bonferroni(np.abs(edge) / np.sqrt((1 / information).sum(axis=1)))
    shift = POINTS * (counted_once - evidence.board.values)
    well_measured = information.min(axis=1) >= _LEAST_INFORMATION
    flagged = (p_values < _ALPHA) & (np.abs(shift) >= _MATERIAL_POINTS) & well_measured
    findings = []
    for model in sorted(np.flatnonzero(flagged), key=lambda model: -abs(shift[model])):
        figures = {"edge_on_repeats": POINTS * edge[model], "shift": shift[model], "p_value": p_values[model]}
        findings.append(Finding("edge_on_repeats", evidence.names[model], True, figures))
    return findings
