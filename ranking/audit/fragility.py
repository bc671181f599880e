"""How few votes hold the order at the top?"""

from itertools import pairwise

import numpy as np

from ranking.audit.evidence import Evidence
from ranking.audit.results import CannotAuditError, Finding, Outcome
from ranking.board.standings import POINTS
from ranking.methods.comparisons import sums
from ranking.methods.influence import votes_to_flip
from ranking.methods.paired import Fit, fit_paired

_TOP = 5


def audit(evidence: Evidence) -> Outcome:
    board = evidence.board
    main_group = sums(board.groups, evidence.played, 0).argmax()
    ranked = np.flatnonzero(evidence.published & (board.groups == main_group))
    top = ranked[np.argsort(-board.values[ranked], kind="stable")][:_TOP]
    if len(top) < 2:
        raise CannotAuditError("too_few_models")
    fit = fit_paired(evidence.votes)
    findings = [_lead(evidence, fit, rank, above, below) for rank, (above, below) in enumerate(pairwise(top), 1)]
    weakest = min(findings, key=lambda finding: finding.figures.get("votes", np.inf))
    return Outcome(findings, {"top": len(top)}, highlight=weakest)


def _lead(evidence: Evidence, fit: Fit, rank: int, above: int, below: int) -> Finding:
    """How many votes would have to go for the model `below` to pass the one `above`."""
    board = evidence.board
    name = evidence.names[above]
    figures = {"rank": rank, "gap": POINTS * (board.values[above] - board.values[below])}
    details = {"rival": evidence.names[below]}
    dropped = votes_to_flip(fit, above, below)
    if dropped is None:
        provisional = bool(board.provisional[[above, below]].any())
        return Finding("provisional_lead" if provisional else "firm_lead", name, provisional, figures, details)
    votes = dropped.count.sum()
    # Chance alone moves a tally of n votes by about the root of n.
    fragile = votes <= np.sqrt(evidence.played[[above, below]].sum())
    figures |= {"votes": votes, "share": votes / evidence.selection.used}
    return Finding("reversible_lead", name, fragile, figures, details)
