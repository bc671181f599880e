"""Audits as text."""

import textwrap

from ranking.audit.results import Audit, AuditReport, Finding
from ranking.report.text import Format, as_csv, as_json, escape

_MOST_FINDINGS = 8
_WIDTH = 110


def format_audits(report: AuditReport, form: Format, everything: bool = False) -> str:
    if form is Format.JSON:
        return as_json(report.to_dict())
    if form is Format.CSV:
        return as_csv([row for audit in report.audits for row in _rows(audit)])
    sections = []
    for audit in report.audits:
        summary, *details = map(
            escape(form), [audit.summary, *(f.summary for f in further_findings(audit, everything))]
        )
        if form is Format.MARKDOWN:
            lines = [f"## {audit.name}: {audit.status}", "", summary, "", *(f"- {detail}" for detail in details)]
        else:
            lines = [
                f"{audit.name}: {audit.status.upper()}",
                _wrap(summary, "  "),
                *(_wrap(d, "  - ") for d in details),
            ]
        sections.append("\n".join(lines).rstrip())
    return "\n\n".join(sections)


def further_findings(audit: Audit, everything: bool = False) -> list[Finding]:
    """Those that the summary leaves out: all, or else the first few that are flagged or change a rank."""
    rest = [finding for finding in audit.findings if finding.summary not in audit.summary]
    if everything:
        return rest
    moved = any(finding.flagged for finding in audit.findings)
    return [
        f for f in rest if f.flagged or (moved and f.figures.get("adjusted_rank", 0) not in (0, f.figures.get("rank")))
    ][:_MOST_FINDINGS]


def _rows(audit: Audit) -> list[dict[str, object]]:
    head = {"audit": audit.name, "status": audit.status.value}
    rows: list[dict[str, object]] = [{**head, "subject": "", "flagged": "", "summary": audit.summary}]
    return rows + [
        {**head, "subject": f.subject, "flagged": f.flagged, "summary": f.summary, **f.figures} for f in audit.findings
    ]


def _wrap(text: str, indent: str) -> str:
    return textwrap.fill(
        text, _WIDTH, initial_indent=indent, subsequent_indent=" " * len(indent), break_on_hyphens=False
    )
