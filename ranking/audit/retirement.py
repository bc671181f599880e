"""Did any model stop being drawn without a word, and whose score has gone stale?"""

import numpy as np

from ranking.audit.evidence import Evidence, score
from ranking.audit.results import Finding, Outcome
from ranking.audit.timeline import DAY, Timeline, day

# Even a sampler that gave the model a fifth of its share would miss it this long only once in 20,000 times.
_MISSED_BATTLES = 50


def audit(evidence: Evidence) -> Outcome:
    timeline, names = Timeline.of(evidence), evidence.names
    order = np.argsort(timeline.time)[: np.isfinite(timeline.time).sum()]
    times, running = timeline.time[order], np.concatenate([[0], np.cumsum(evidence.votes.count[order])])
    first = running[np.searchsorted(times, timeline.first_vote)]
    last, leaving = (
        running[np.searchsorted(times, t, side="right")]
        for t in (timeline.last_vote, np.fmin(timeline.retired, np.inf))
    )
    fair, _ = timeline.fair_battles(timeline.active.astype(float))
    rate = np.minimum(evidence.played, fair) / np.maximum(last - first, 1)
    # A model seen only for a moment has no rate of its own to speak of.
    rate = np.minimum(rate, 2 / np.median(timeline.field[timeline.epoch]))
    missed, absent = rate * (leaving - last), rate * (running[-1] - last) >= _MISSED_BATTLES
    current, ranks = ~absent & np.isfinite(timeline.last_vote), evidence.ranks(evidence.board.values)

    findings = []
    for i in sorted(
        np.flatnonzero(absent & evidence.published & np.isfinite(timeline.last_vote)), key=lambda i: ranks[i]
    ):
        silent, days = missed[i] >= _MISSED_BATTLES, (times[-1] - timeline.last_vote[i]) / DAY
        newer = int((timeline.first_vote[current] > timeline.last_vote[i]).sum())
        stale = (
            f"its score of {score(evidence.board.values[i]):.0f} at rank {ranks[i]:.0f} is {days:.0f} days old, and "
            f"predates {newer} of the {current.sum()} models still drawn"
        )
        summary = (
            f"{names[i]} stopped being drawn on {day(timeline.last_vote[i])} with no declared retirement, missing "
            f"about {missed[i]:,.0f} battles, far too many for chance; {stale}."
            if silent
            else f"{names[i]} was openly retired on {day(timeline.retired[i])}; {stale}."
        )
        figures = {"days_since_last_vote": days, "missed_battles": missed[i], "newer_models": newer, "rank": ranks[i]}
        findings.append(Finding(names[i], summary, silent, figures | {"score": score(evidence.board.values[i])}))
    stale_count = f" Scores of openly retired models, which are going stale: {len(findings)}." if findings else ""
    return Outcome(
        findings,
        f"No model stopped being drawn without a declared retirement.{stale_count}",
        "Declare each retirement in the model table, or put the model back in the draw.",
    )
