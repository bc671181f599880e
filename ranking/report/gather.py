"""Computes a public report from masked inputs."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from ranking.audit.anchoring import anchored
from ranking.audit.evidence import Evidence
from ranking.audit.results import TELL_A_SCORE, Result
from ranking.audit.robust import Screening
from ranking.audit.runner import AUDITS, audit_evidence, columns_for
from ranking.audit.submissions import has_corrections, quoting_table
from ranking.board.disclosure import Disclosure
from ranking.board.selection import slices
from ranking.board.settings import Settings
from ranking.board.standings import Standings
from ranking.board.topics import topics_in
from ranking.methods.comparisons import Bools
from ranking.report.boards import SLICED_BY, gather_boards
from ranking.report.command import Files
from ranking.report.data import Report

REPORT_COLUMNS = {*columns_for(list(AUDITS)), *SLICED_BY, "topic"}
_FLAGGING_VOTES = ("voters", "rings")


def gather_report(standings: Standings, screening: Screening, settings: Settings, files: Files) -> Report:
    """Adds to the main board, which must be a public one, of a log that has `REPORT_COLUMNS` loaded."""
    assert settings.public
    selection = screening.counted(settings).prepared.under(settings).selection
    topics = topics_in(selection, shown={row.model for row in standings.rows})
    boards, omitted = gather_boards(standings, screening, settings, files)
    evidence = _within_slice(screening.evidence, settings)
    unpublished = set(Disclosure.of(screening.inputs.models).codenames)
    audits = [
        quoting_table(result, standings.rows) if has_corrections(result) else result
        for result in _audits(evidence, screening.evidence, settings)
    ]
    speeds = evidence.facts.reindex([row.model for row in standings.rows], columns=["speed"])["speed"].dropna()
    return Report(
        boards=tuple(boards),
        omitted=tuple(omitted),
        audits=tuple(_without(unpublished, result) for result in audits),
        speeds={str(model): float(speed) for model, speed in speeds.items()},
        last_vote=evidence.column("time").max().date() if evidence.has("time") else None,
        made=datetime.now(UTC).date(),
        topics=topics,
    )


def _audits(sliced: Evidence, whole_log: Evidence, settings: Settings) -> list[Result]:
    """Votes are flagged in the whole log, even for a slice of it, so that the audits agree with the boards' marks."""
    results = []
    for name in AUDITS:
        evidence = whole_log if name in _FLAGGING_VOTES else sliced
        found = audit_evidence(evidence, [name])
        results += anchored(found, evidence, *settings.anchor) if settings.anchor else found
    return results


def _within_slice(evidence: Evidence, settings: Settings) -> Evidence:
    outside = list(slices(evidence.log, settings).values())
    if not outside:
        return evidence
    within: Bools = ~np.logical_or.reduce(outside)
    return Evidence(evidence.log[within].reset_index(drop=True), evidence.models)


def _without(models: set[str], result: Result) -> Result:
    """Drops the routine findings on unpublished models, since they give scores. A flag is kept, without those."""
    findings = []
    for finding in result.findings:
        if finding.subject not in models:
            findings.append(finding)
        elif finding.flagged:
            figures = {name: number for name, number in finding.figures.items() if name not in TELL_A_SCORE}
            findings.append(replace(finding, figures=figures))
    return replace(result, findings=tuple(findings))
