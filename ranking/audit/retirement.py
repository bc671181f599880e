"""Did any model stop being drawn without a word, and whose score has gone stale?"""

import numpy as np

from ranking.audit.evidence import Evidence, score
from ranking.audit.results import Finding, Outcome
from ranking.audit.timeline import DAY, Timeline
from ranking.methods.comparisons import Floats

# Even a sampler that gave the model a fifth of its share would miss it this long only once in 20,000 times.
_MISSED_BATTLES = 50


def audit(evidence: Evidence) -> Outcome:
    timeline = Timeline.of(evidence)
    missed_undeclared, missed_in_all = _missed_battles(evidence, timeline)
    dated = np.isfinite(timeline.last_vote)
    gone = dated & (missed_in_all >= _MISSED_BATTLES)
    still_drawn = dated & ~gone
    ranks = evidence.ranks(evidence.board.values)

    findings = []
    for model in sorted(np.flatnonzero(gone & evidence.published), key=lambda model: ranks[model]):
        last_vote = timeline.last_vote[model]
        silent = missed_undeclared[model] >= _MISSED_BATTLES
        figures = {
            "days_since_last_vote": (np.nanmax(timeline.time) - last_vote) / DAY,
            "missed_battles": missed_undeclared[model],
            "newer_models": (timeline.first_vote[still_drawn] > last_vote).sum(),
            "rank": ranks[model],
            "score": score(evidence.board.values[model]),
        }
        details = {"left": last_vote if silent else timeline.retired[model], "still_drawn": still_drawn.sum()}
        kind = "silent_retirement" if silent else "open_retirement"
        findings.append(Finding(kind, evidence.names[model], silent, figures, details))
    return Outcome(findings, {"stale": len(findings)} if findings else {})


def _missed_battles(evidence: Evidence, timeline: Timeline) -> tuple[Floats, Floats]:
    """The battles that each model would have had since its last vote: until it was declared retired, and until now."""
    order = np.argsort(timeline.time)[: np.isfinite(timeline.time).sum()]
    times = timeline.time[order]
    votes_so_far = np.concatenate([[0], np.cumsum(evidence.votes.count[order])])
    at_first_vote = votes_so_far[np.searchsorted(times, timeline.first_vote)]
    at_last_vote = votes_so_far[np.searchsorted(times, timeline.last_vote, side="right")]
    at_retirement = votes_so_far[np.searchsorted(times, np.fmin(timeline.retired, np.inf), side="right")]

    fair, _ = timeline.fair_battles(timeline.active.astype(float))
    rate = np.minimum(evidence.played, fair) / np.maximum(at_last_vote - at_first_vote, 1)
    # A model seen only for a moment has no rate of its own to speak of.
    rate = np.minimum(rate, 2 / np.median(timeline.field[timeline.epoch]))
    return rate * (at_retirement - at_last_vote), rate * (votes_so_far[-1] - at_last_vote)
