"""Everything that the site and the arena's Leaderboard tab show, computed once. It holds no private model's name."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ranking.audit.evidence import Evidence
from ranking.audit.results import Audit, AuditReport
from ranking.audit.runner import AUDITS, audit_evidence, columns_for
from ranking.board.build import build_standings
from ranking.board.disclosure import under_codenames
from ranking.board.selection import has, slices
from ranking.board.settings import Intervals, Method, Settings
from ranking.board.standings import BASE_SCORE, POINTS, Standings
from ranking.errors import InputError
from ranking.logs.models import is_private
from ranking.logs.votelog import VoteLog
from ranking.methods.comparisons import sums

COLUMNS = {*columns_for(list(AUDITS)), "category", "language"}
_MOST_SLICES = 8
_CHECKPOINTS = 12


@dataclass(frozen=True, eq=False)
class Content:
    boards: dict[str, Standings]  # the main one first
    audits: AuditReport
    battles: pd.DataFrame  # models by models
    wins: pd.DataFrame  # of the row over the column, with ties as half
    history: pd.DataFrame  # scores, dates by models
    facts: pd.DataFrame  # the model table

    @property
    def standings(self) -> Standings:
        return next(iter(self.boards.values()))


def gather(standings: Standings, log: VoteLog, settings: Settings, models: pd.DataFrame | None) -> Content:
    """Adds to the main board, which must be a public one, of a log that has `COLUMNS` loaded."""
    assert settings.public
    boards = {"Overall": standings}
    # Further boards are many, so they take the sandwich's intervals, which cost a tenth as much.
    quick = replace(
        settings,
        anchor=None,
        baseline=None,
        verify=False,
        ci=settings.ci if settings.method == Method.ELO else Intervals.SANDWICH,
    )
    for name, change in _further_boards(log.table, settings).items():
        with suppress(InputError):  # the log lacks what that board needs
            boards[name] = build_standings(log, replace(quick, **change), models)

    if models is not None:
        log, models = under_codenames(log, models)
    outside = np.logical_or.reduce([np.zeros(len(log.table), bool), *slices(log.table, settings).values()])
    evidence = Evidence(log.table[~outside].reset_index(drop=True) if outside.any() else log.table, models)
    hidden = set() if models is None else set(models.index[is_private(models)])
    audits = AuditReport(
        tuple(_for_the_public(audit, hidden) for audit in audit_evidence(evidence, list(AUDITS)).audits)
    )
    sides, m = evidence.sides(), len(evidence.names)
    battles, wins = (
        pd.DataFrame(
            sums(sides.model * m + sides.opponent, sides.count * x, m * m).reshape(m, m), evidence.names, evidence.names
        )
        for x in (1, sides.won)
    )
    return Content(boards, audits, battles, wins, _history(evidence), evidence.facts)


def _further_boards(table: pd.DataFrame, settings: Settings) -> dict[str, dict[str, Any]]:
    boards: dict[str, dict[str, Any]] = {} if settings.style_control else {"Style control": {"style_control": True}}
    for column in ("category", "language"):
        if has(table, column) and not getattr(settings, column):
            sizes = table["count"][table["excluded"].isna()].groupby(table[column].astype("str").str.lower()).sum()
            large = sizes[sizes >= settings.min_votes].drop("und", errors="ignore").nlargest(_MOST_SLICES)
            boards |= {f"{column.capitalize()}: {value}": {column: value} for value in large.index if len(sizes) > 1}
    return boards


def _for_the_public(audit: Audit, hidden: set[str]) -> Audit:
    """Without the figures of unpublished models, or voters' ids."""

    def anonymous(text: str) -> str:
        return re.sub(r"^Voter .+? (?=gave|chose|cast)", "A voter ", text)

    findings = tuple(
        replace(finding, subject="a voter", summary=anonymous(finding.summary))
        if finding.summary.startswith("Voter ")
        else finding
        for finding in audit.findings
        if finding.subject not in hidden
    )
    return replace(audit, summary=anonymous(audit.summary), findings=findings)


def _history(evidence: Evidence) -> pd.DataFrame:
    """The plain board as it stood on some evenly spaced dates, on today's scale."""
    table = evidence.selection.table
    if not has(table, "time") or table["time"].max() - table["time"].min() < pd.Timedelta(days=1):
        return pd.DataFrame()
    scores = {}
    for date in pd.date_range(table["time"].min(), table["time"].max() + pd.Timedelta(seconds=1), _CHECKPOINTS + 1)[1:]:
        count = evidence.votes.count * (table["time"] <= date).to_numpy()
        settled = replace(evidence.votes, count=count).votes_by_model() >= Settings.min_votes
        scores[date] = np.where(settled, BASE_SCORE + POINTS * evidence.refit(count), np.nan)
    return pd.DataFrame(scores, evidence.names).T
