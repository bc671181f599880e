"""How few votes hold the order at the top?"""

from itertools import pairwise

import numpy as np

from ranking.audit.evidence import Evidence
from ranking.audit.results import CannotAuditError, Finding, Outcome
from ranking.board.standings import POINTS
from ranking.methods.comparisons import sums
from ranking.methods.influence import votes_to_flip
from ranking.methods.paired import fit_paired
from ranking.wording import plural

_TOP = 5


def audit(evidence: Evidence) -> Outcome:
    board, names, total = evidence.board, evidence.names, evidence.selection.used
    ranked = np.flatnonzero(evidence.published & (board.groups == sums(board.groups, evidence.played, 0).argmax()))
    top = ranked[np.argsort(-board.values[ranked], kind="stable")][:_TOP]
    if len(top) < 2:
        raise CannotAuditError("This needs two published models with votes.")
    fit = fit_paired(evidence.votes)
    findings = []
    for rank, (above, below) in enumerate(pairwise(top), 1):
        gap = POINTS * (board.values[above] - board.values[below])
        lead = f"{names[above]}'s lead of {gap:.1f} points over {names[below]} for rank {rank}"
        dropped = votes_to_flip(fit, above, below)
        if dropped is None:
            thin = bool(board.provisional[[above, below]].any())
            summary = f"{lead} is provisional." if thin else f"No set of votes was found whose removal reverses {lead}."
            findings.append(Finding(names[above], summary, thin, {"rank": rank, "gap": gap}))
            continue
        votes = dropped.count.sum()
        summary = (
            f"Dropping {plural(votes, 'vote')} ({100 * votes / total:.3g}% of all) reverses {lead}, as a refit "
            "confirms."
        )
        # Chance alone moves a tally of n votes by about the root of n.
        fragile = votes <= np.sqrt(evidence.played[[above, below]].sum())
        findings.append(
            Finding(names[above], summary, fragile, {"rank": rank, "gap": gap, "votes": votes, "share": votes / total})
        )
    fewest = min(findings, key=lambda finding: finding.figures.get("votes", np.inf))
    return Outcome(
        findings,
        f"No order in the top {len(top)} hangs on fewer votes than chance moves. {fewest.summary}",
        "Report such ranks as a range, and gather more votes on those models.",
    )
