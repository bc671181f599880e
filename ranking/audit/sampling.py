"""Were the models drawn fairly, did their battles reach a vote alike, and does it matter to the board?"""

import numpy as np
import pandas as pd
import scipy

from ranking.audit.evidence import WHOLE_LOG, Evidence
from ranking.audit.exposure import ALPHA, exposure
from ranking.audit.results import CannotAuditError, Finding, Outcome, chance
from ranking.audit.timeline import Timeline
from ranking.board.adjustments import adjust
from ranking.board.selection import has
from ranking.board.settings import Cluster, Settings

_MATERIAL_RATE = 0.03
_LOST = {"failures": ("failed",), "unvoted": ("unvoted", "stopped", "abandoned")}


def audit(evidence: Evidence) -> Outcome:
    weighted = adjust(evidence.selection, Settings(reweight=True, cluster=Cluster.NONE))
    movements, effect = evidence.movements(evidence.refit(weighted.votes.weighted_count), "Reweighted to even sampling")
    size = weighted.method["effective_sample_size"]
    reweighting = f"Reweighting to even sampling {effect}."
    overall = Finding(
        WHOLE_LOG, f"{reweighting} The effective sample size is {size:,.0f}.", False, {"effective_sample_size": size}
    )
    losses = _losses(evidence)
    if not has(evidence.selection.table, "time") and not any(finding.flagged for finding in losses):
        raise CannotAuditError(
            f"This needs the column time, without which a late entrant looks like an undersampled model. {reweighting}",
            [overall, *losses, *movements],
        )
    shares = exposure(evidence, Timeline.of(evidence)) if has(evidence.selection.table, "time") else []
    return Outcome(
        [*shares, *losses, overall, *movements],
        "No model, provider or licence was drawn more than its time in the arena and the declared sampler "
        f"explain. {reweighting}",
        f"{reweighting} Log every draw's true probability, mend what loses battles, and publish the "
        "--reweight board too.",
    )


def _losses(evidence: Evidence) -> list[Finding]:
    """Battles that never reach a vote hide a model's worst answers, if it has more of them than others do."""
    counts = _battle_counts(evidence)
    findings = []
    for column, verb in (("failures", "failed in"), ("unvoted", "got no vote in")):
        lost, battles = counts[column].to_numpy(), counts["battles"].to_numpy()
        if not lost.any():
            continue
        rate, others = lost / battles, (lost.sum() - lost) / np.maximum(battles.sum() - battles, 1)
        p_values = np.minimum(1, 2 * len(lost) * scipy.stats.hypergeom.sf(lost - 1, battles.sum(), lost.sum(), battles))
        for i in np.argsort(others - rate, kind="stable"):
            name = str(counts.index[i])
            summary = (
                f"{name} {verb} {rate[i]:.1%} of its {battles[i]:,} battles, against {others[i]:.1%} for the other "
                f"models; {chance(p_values[i])}."
            )
            figures = {f"{column}_rate": rate[i], "others_rate": others[i], "p_value": p_values[i]}
            findings.append(
                Finding(name, summary, p_values[i] < ALPHA and rate[i] - others[i] >= _MATERIAL_RATE, figures)
            )
    return findings


def _battle_counts(evidence: Evidence) -> pd.DataFrame:
    """From the model table if it has them, else from the log's rows without a vote."""
    if evidence.models is not None and has(evidence.models, "battles"):
        counts = evidence.models.reindex(columns=["battles", *_LOST]).fillna(0)
    else:
        log = evidence.log
        rows = pd.DataFrame(
            {"battles": log["count"]} | {k: log["count"] * log["excluded"].isin(v) for k, v in _LOST.items()}
        )
        a, b = (rows.groupby(log[side], observed=False).sum() for side in ("model_a", "model_b"))
        counts = a + b
    return counts[counts["battles"] > 0].astype(int)
