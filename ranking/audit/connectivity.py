"""Can every model be compared with every other, and does any comparison hang by a thread?"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components

from ranking.audit.evidence import Evidence
from ranking.audit.results import Finding, Outcome
from ranking.board.standings import POINTS
from ranking.methods.comparisons import Floats, Ints, sums
from ranking.wording import listed, plural

_FEW_VOTES = 30


def audit(evidence: Evidence) -> Outcome:
    votes, groups, m = evidence.votes, evidence.board.groups, evidence.votes.models
    met = sums(votes.a * m + votes.b, votes.count, m * m).reshape(m, m)
    met = met + met.T
    findings = []
    for place, group in enumerate(np.argsort(-sums(groups, evidence.played, 0), kind="stable")):
        members = np.flatnonzero(groups == group)
        if place:
            names = [evidence.names[i] for i in members]
            summary = (
                f"{listed(names)} never met the other {m - len(members)} models, so no gap or rank between them "
                "means anything."
            )
            findings.append(Finding(names[0], summary, True, {"models": len(members), "groups": groups.max() + 1}))
        own = met[np.ix_(members, members)]
        findings += _hinges(evidence, members, own) + _thread(evidence, members, own)
    return Outcome(
        findings,
        f"All {m} models are linked, and no comparison hangs on one model or on under {_FEW_VOTES} votes "
        "between two sets.",
        "Stage more battles across the divide, and until then do not compare scores across it.",
    )


def _hinges(evidence: Evidence, members: Ints, met: Floats) -> list[Finding]:
    """Models without which the others fall apart. Only the inner nodes of a spanning tree can be such."""
    graph = sparse.csr_array(met)
    _, parents = breadth_first_order(graph, int(np.count_nonzero(met, axis=1).argmax()))
    findings = []
    for hinge in np.unique(parents[parents >= 0]):
        rest = np.delete(np.arange(len(members)), hinge)
        parts, part = connected_components(graph[rest][:, rest], directed=False)
        if parts > 1:
            main = sums(part, evidence.played[members[rest]], 0).argmax()
            cut_off, name = members[rest[part != main]], evidence.names[members[hinge]]
            margin = _margin(evidence, cut_off, members[rest[part == main]])
            summary = (
                f"Only {name} links {listed([evidence.names[i] for i in cut_off])} to the other models, so that gap "
                f"(±{margin:.0f} points) holds only if {name} was equally strong against both."
            )
            findings.append(Finding(name, summary, True, {"models_cut_off": len(cut_off), "margin": margin}))
    return findings


def _thread(evidence: Evidence, members: Ints, met: Floats) -> list[Finding]:
    """The thinnest cut between two well-played sets of models, sought along the Fiedler vector."""
    if len(members) < 4:
        return []
    degree = met.sum(axis=1)
    _, vectors = np.linalg.eigh(met / np.sqrt(np.outer(degree, degree)))
    order = np.argsort(vectors[:, -2] / np.sqrt(degree))
    volume = np.cumsum(degree[order])[:-1]
    crossing = volume - 2 * np.cumsum(np.tril(met[np.ix_(order, order)]).sum(axis=1))[:-1]
    conductance = crossing / np.minimum(volume, degree.sum() - volume)
    cut = int(conductance.argmin())
    if crossing[cut] >= _FEW_VOTES or conductance[cut] > 0.1:
        return []
    few, many = sorted(np.split(members[order], [cut + 1]), key=len)
    names, margin = sorted(evidence.names[i] for i in few), _margin(evidence, few, many)
    summary = (
        f"Only {plural(crossing[cut], 'vote')} link {listed(names)} to the other {len(many)} models, which leaves the "
        f"gap between the two sets uncertain by ±{margin:.0f} points."
    )
    return [Finding(names[0], summary, True, {"linking_votes": crossing[cut], "models": len(few), "margin": margin})]


def _margin(evidence: Evidence, some: Ints, others: Ints) -> float:
    """Half the 95% interval of the gap between two sets' mean scores."""
    contrast = np.zeros(evidence.votes.models)
    contrast[some], contrast[others] = 1 / len(some), -1 / len(others)
    return float(1.96 * POINTS * np.sqrt(contrast @ evidence.board.covariance @ contrast))
