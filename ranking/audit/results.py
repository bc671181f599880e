"""What an audit reports."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from types import MappingProxyType
from typing import Any


class Status(StrEnum):
    CLEAR = "clear"
    FLAGGED = "flagged"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Finding:
    subject: str
    summary: str
    flagged: bool = False
    figures: Mapping[str, Any] = field(default_factory=dict)  # numbers; any that is None or NaN is left out

    def __post_init__(self) -> None:
        known = {name: float(n) for name, n in self.figures.items() if n is not None and math.isfinite(n)}
        tidy = {name: int(n) if n.is_integer() else float(f"{n:.8g}") for name, n in known.items()}
        object.__setattr__(self, "figures", MappingProxyType(tidy))
        object.__setattr__(self, "flagged", bool(self.flagged))

    def to_dict(self) -> dict[str, Any]:
        return {
            "subject": self.subject,
            "summary": self.summary,
            "flagged": self.flagged,
            "figures": dict(self.figures),
        }


@dataclass(frozen=True)
class Audit:
    name: str
    status: Status
    summary: str
    findings: tuple[Finding, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        findings = [finding.to_dict() for finding in self.findings]
        return {"name": self.name, "status": self.status.value, "summary": self.summary, "findings": findings}


@dataclass(frozen=True)
class AuditReport:
    audits: tuple[Audit, ...]

    @property
    def flagged(self) -> bool:
        return any(audit.status is Status.FLAGGED for audit in self.audits)

    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints."""
        return {"audits": [audit.to_dict() for audit in self.audits]}


@dataclass(frozen=True)
class Outcome:
    """What an audit's module returns. Its findings come most telling first."""

    findings: list[Finding]
    if_clear: str
    advice: str  # what to do if anything is flagged

    def as_audit(self, name: str) -> Audit:
        findings = tuple(sorted(self.findings, key=lambda finding: not finding.flagged))
        flags = sum(finding.flagged for finding in findings)
        if not flags:
            return Audit(name, Status.CLEAR, self.if_clear, findings)
        more = f" {flags - 1:,} more {'finding is' if flags == 2 else 'findings are'} flagged." if flags > 1 else ""
        return Audit(name, Status.FLAGGED, f"{findings[0].summary}{more} {self.advice}", findings)


class CannotAuditError(Exception):
    """The data cannot answer the audit's question. What could be measured anyway goes in `findings`."""

    def __init__(self, reason: str, findings: Iterable[Finding] = ()) -> None:
        super().__init__(reason)
        self.findings = tuple(findings)


def chance(p_value: float) -> str:
    """How sure a test is, in words that can be quoted."""
    if p_value < 0.001:
        return "chance alone would do this less than once in 1,000 arenas"
    if p_value > 0.2:
        return "this is well within chance"
    return f"chance alone would do this about once in {1 / p_value:,.0f} arenas"
