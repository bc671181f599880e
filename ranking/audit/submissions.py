"""How much of a published model's score is the luck of having been picked from several variants?"""

import numpy as np

from ranking.audit.evidence import BOARD, Evidence, score
from ranking.audit.results import CannotAuditError, Finding, Outcome
from ranking.board.selection import has
from ranking.board.standings import POINTS
from ranking.board.variants import Correction, choices, correct
from ranking.logs.models import is_private
from ranking.wording import plural

_MATERIAL_POINTS = 1


def audit(evidence: Evidence) -> Outcome:
    models = evidence.models
    if models is None or not (
        has(models, "variants_tested") or ("published" in models and (has(models, "family") or has(models, "provider")))
    ):
        raise CannotAuditError(
            "This needs a model table (--models) with family and published, or with variants_tested."
        )
    board = evidence.board
    corrections = [
        correct(choice, evidence.selection, board.values, board.covariance, ~board.provisional, BOARD.confidence)
        for choice in choices(models, evidence.names)
    ]
    fair = board.values.copy()
    for correction in corrections:
        fair[correction.choice.model] = correction.corrected.estimate
    before, after = evidence.ranks(board.values), evidence.ranks(fair)
    findings = [_finding(evidence, c, int(before[c.choice.model]), int(after[c.choice.model])) for c in corrections]
    findings.sort(key=lambda finding: -finding.figures["luck"])
    return Outcome(
        findings + _providers(evidence, corrections),
        "No published model owes a point of its score to being picked from several variants.",
        "Quote the corrected score, and cap how many variants a provider may test at once.",
    )


def _finding(evidence: Evidence, correction: Correction, rank: int, corrected_rank: int) -> Finding:
    choice, fair = correction.choice, correction.corrected
    name, raw = evidence.names[choice.model], score(evidence.board.values[choice.model])
    luck, if_identical = raw - score(fair.estimate), POINTS * correction.luck_if_identical
    result = f"{score(fair.estimate):.0f} (95% interval {score(fair.lower):.0f} to {score(fair.upper):.0f}), " + (
        f"still rank {rank}" if rank == corrected_rank else f"rank {corrected_rank} instead of {rank}"
    )
    if choice.rivals:
        summary = (
            f"{name} was picked from {choice.variants} variants, and about {max(luck, 0):.0f} points of its "
            f"{raw:.0f} are luck: without it the score is {result}."
        )
    else:
        summary = (
            f"{name} was picked from {choice.variants} declared variants whose votes are not in the log. If they were "
            f"identical, the luck to expect is {luck:.0f} points of its {raw:.0f}, which would leave {result}."
        )
    figures: dict[str, float] = {
        "variants": choice.variants,
        "score": raw,
        "corrected": score(fair.estimate),
        "corrected_lower": score(fair.lower),
        "corrected_upper": score(fair.upper),
        "luck": luck,
        "luck_if_identical": if_identical,
        "variants_with_votes": len(choice.rivals) + 1,
        "rank": rank,
        "corrected_rank": corrected_rank,
    }
    if correction.fresh is not None:
        figures |= {"fresh_score": score(correction.fresh), "fresh_votes": correction.fresh_votes}
        summary += (
            f" On its {plural(correction.fresh_votes, 'vote')} since publication it scores "
            f"{score(correction.fresh):.0f}."
        )
    # One arena's estimate of the luck is noisy, so the flag also asks whether the choice was open to luck at all.
    flagged = luck >= _MATERIAL_POINTS or (if_identical >= _MATERIAL_POINTS and not correction.clear_winner)
    return Finding(name, summary, flagged, figures)


def _providers(evidence: Evidence, corrections: list[Correction]) -> list[Finding]:
    models = evidence.models
    if models is None or not has(models, "provider"):
        return []
    table = models.assign(tested=1, shown=~is_private(models))
    for choice in (correction.choice for correction in corrections):
        table.loc[evidence.names[choice.model], "tested"] = choice.variants - len(choice.rivals)
    totals = table.groupby("provider")[["tested", "shown"]].sum()
    return [
        Finding(
            str(provider),
            f"{provider} tested {plural(tested, 'model')} and published {shown}.",
            False,
            {"variants_tested": tested, "variants_published": shown},
        )
        for provider, tested, shown in totals.iloc[
            np.argsort(totals["shown"] - totals["tested"], kind="stable")
        ].itertuples()
    ]
