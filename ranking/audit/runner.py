"""Runs the audits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from ranking.audit import connectivity, fragility, position, prompts, retirement, sampling, style, submissions, voters
from ranking.audit.evidence import Evidence
from ranking.audit.results import Audit, AuditReport, CannotAuditError, Outcome, Status
from ranking.errors import InputError
from ranking.logs.columns import STYLE
from ranking.logs.files import Source
from ranking.logs.models import model_table
from ranking.logs.votelog import USUAL, VoteLog, as_log


@dataclass(frozen=True)
class _Entry:
    run: Callable[[Evidence], Outcome]
    columns: tuple[str, ...] = ()  # of the vote log, beyond the usual ones


AUDITS = {
    "submissions": _Entry(submissions.audit, ("time",)),
    "sampling": _Entry(sampling.audit, ("time", "draw_probability")),
    "retirement": _Entry(retirement.audit, ("time",)),
    "connectivity": _Entry(connectivity.audit),
    "position": _Entry(position.audit),
    "style": _Entry(style.audit, STYLE),
    "voters": _Entry(voters.audit, ("seconds_to_vote",)),
    "prompts": _Entry(prompts.audit, ("prompt",)),
    "fragility": _Entry(fragility.audit),
}


def run_audits(
    votes: VoteLog | Source | Sequence[Source],
    models: Source | None = None,
    only: Sequence[str] | None = None,
    *,
    benchmark: str | PathLike[str] | None = None,
) -> AuditReport:
    """Audits a `VoteLog`, or anything that `read_votes` takes.

    `models` is the model table, `only` names the audits to run, and `benchmark` is a test set to look for among the
    prompts. Bad input raises `InputError`.
    """
    names = chosen(only)
    log = as_log(votes, columns_for(names))
    table = model_table(models, log, battle_counts="sampling" in names)
    return audit_evidence(Evidence(log.table, table, None if benchmark is None else Path(benchmark)), names)


def chosen(only: Sequence[str] | None) -> list[str]:
    asked = {
        name.strip().lower() for part in ([only] if isinstance(only, str) else only or ()) for name in part.split(",")
    }
    if unknown := asked - AUDITS.keys():
        raise InputError(f'There is no audit called "{min(unknown)}". There are: {", ".join(AUDITS)}.')
    return [name for name in AUDITS if name in asked or not asked]


def columns_for(names: Sequence[str]) -> set[str]:
    return {*USUAL, *(column for name in names for column in AUDITS[name].columns)}


def audit_evidence(
    evidence: Evidence, names: Sequence[str], advance: Callable[[float], None] = lambda _: None
) -> AuditReport:
    evidence.selection  # noqa: B018  (a log without votes is an error, not nine skipped audits)
    audits = []
    for name in names:
        try:
            audits.append(AUDITS[name].run(evidence).as_audit(name))
        except CannotAuditError as reason:
            audits.append(Audit(name, Status.SKIPPED, str(reason), reason.findings))
        advance(1)
    return AuditReport(tuple(audits))
