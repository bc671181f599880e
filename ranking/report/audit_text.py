"""Audits as text for a maintainer: for the terminal, JSON, CSV or Markdown."""

import textwrap
from collections.abc import Sequence

from ranking.audit.results import Result
from ranking.report.audits import Audit, further_findings, summarise, word_audits
from ranking.report.messages import Audience
from ranking.report.text import Format, as_csv, as_json, escape

_WIDTH = 110


def format_audits(results: Sequence[Result], form: Format, everything: bool = False) -> str:
    """JSON and CSV have every finding; the other forms only if `everything` is set."""
    if form is Format.JSON:
        return as_json(word_audits(results, Audience.MAINTAINER).to_dict())
    if form is Format.CSV:
        audits = word_audits(results, Audience.MAINTAINER).audits
        return as_csv([row for audit in audits for row in _rows(audit)])
    return "\n\n".join(_section(result, form, everything) for result in results)


def _section(result: Result, form: Format, everything: bool) -> str:
    summary = escape(summarise(result, Audience.MAINTAINER), form)
    details = [escape(finding, form) for finding in further_findings(result, Audience.MAINTAINER, everything)]
    if form is Format.MARKDOWN:
        lines = [f"## {result.name}: {result.status}", "", summary, ""]
        lines += [f"- {detail}" for detail in details]
    else:
        lines = [f"{result.name}: {result.status.upper()}", _wrap(summary, "  ")]
        lines += [_wrap(detail, "  - ") for detail in details]
    return "\n".join(lines).rstrip()


def _rows(audit: Audit) -> list[dict[str, object]]:
    """A row for the audit itself, and then one for each finding."""
    head: dict[str, object] = {"audit": audit.name, "status": audit.status.value}
    rows = [head | {"subject": "", "flagged": "", "summary": audit.summary}]
    for finding in audit.findings:
        own = {"subject": finding.subject, "flagged": finding.flagged, "summary": finding.summary}
        rows.append({**head, **own, **finding.figures})
    return rows


def _wrap(text: str, indent: str) -> str:
    return textwrap.fill(
        text, _WIDTH, initial_indent=indent, subsequent_indent=" " * len(indent), break_on_hyphens=False
    )
