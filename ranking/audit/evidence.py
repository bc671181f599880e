"""What the audits work from: the votes, the model table and the main board, each computed once."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ranking.audit.results import CannotAuditError, Finding
from ranking.board.adjustments import Adjusted, adjust
from ranking.board.estimation import Estimate, estimate
from ranking.board.selection import Selection, has, select
from ranking.board.settings import Intervals, Settings
from ranking.board.standings import BASE_SCORE, POINTS
from ranking.logs.models import is_private
from ranking.logs.values import Column
from ranking.methods.comparisons import LOSS, WIN, Bools, Comparisons, Floats, Ints
from ranking.methods.subsets import refit

BOARD = Settings(ci=Intervals.SANDWICH, rounds=2)
WHOLE_LOG = "all votes"  # the subject of a finding that concerns no one model


@dataclass(frozen=True, eq=False)
class Sides:
    """Every row twice, from each model's point of view."""

    row: Ints
    model: Ints
    opponent: Ints
    count: Floats
    won: Floats  # 1, 0.5 or 0
    expected: Floats


@dataclass(frozen=True, eq=False)
class Evidence:
    log: pd.DataFrame  # every row, whether it counts or not
    models: pd.DataFrame | None
    benchmark: Path | None = None

    @cached_property
    def selection(self) -> Selection:
        return select(self.log, BOARD)

    @property
    def names(self) -> list[str]:
        return self.selection.names

    @property
    def votes(self) -> Comparisons:
        return self.selection.votes

    @cached_property
    def adjusted(self) -> Adjusted:
        return adjust(self.selection, BOARD)

    @cached_property
    def board(self) -> Estimate:
        return estimate(self.selection, self.adjusted, BOARD, lambda _: None)

    @cached_property
    def played(self) -> Floats:
        return self.votes.votes_by_model()

    @cached_property
    def published(self) -> Bools:
        private = [] if self.models is None else self.models.index[is_private(self.models)].tolist()
        return ~pd.Index(self.names).isin(private)

    @cached_property
    def facts(self) -> pd.DataFrame:
        """The model table's row for each model with votes, in their order."""
        return (pd.DataFrame() if self.models is None else self.models).reindex(self.names)

    def column(self, name: str) -> Column:
        if not has(self.selection.table, name):
            raise CannotAuditError(f"This needs the column {name}, which the vote log lacks.")
        return self.selection.table[name]

    def sides(self, strengths: Floats | None = None) -> Sides:
        votes, strengths = self.votes, self.board.values if strengths is None else strengths
        won = np.select([votes.outcome == WIN, votes.outcome == LOSS], [1.0, 0.0], 0.5)
        expected = (1 + np.tanh((strengths[votes.a] - strengths[votes.b]) / 2)) / 2
        return Sides(
            row=np.tile(np.arange(len(votes.a), dtype=np.int32), 2),
            model=np.concatenate([votes.a, votes.b]),
            opponent=np.concatenate([votes.b, votes.a]),
            count=np.tile(votes.count, 2),
            won=np.concatenate([won, 1 - won]),
            expected=np.concatenate([expected, 1 - expected]),
        )

    def refit(self, count: Floats) -> Floats:
        """The strengths if each row stood for this many votes."""
        return refit(replace(self.votes, count=count), self.board.values, ~self.board.provisional)

    def ranks(self, strengths: Floats) -> Floats:
        """Among the published models of the same group. A model without a strength has no rank."""
        rivals = self.published & (self.board.groups[:, None] == self.board.groups)
        np.fill_diagonal(rivals, False)
        return np.where(np.isnan(strengths), np.nan, 1 + (rivals & (strengths > strengths[:, None] + 1e-7)).sum(axis=1))

    def movements(self, strengths: Floats, when: str) -> tuple[list[Finding], str]:
        """A finding for each model on another board, largest move first, and a clause that sums them up."""
        before, after = self.ranks(self.board.values), self.ranks(strengths)
        shifts = POINTS * (strengths - self.board.values)
        findings = []
        for i in np.argsort(-np.abs(np.nan_to_num(shifts)), kind="stable"):
            place = (
                f"stays at rank {before[i]:.0f}"
                if before[i] == after[i]
                else f"goes from rank {before[i]:.0f} to {after[i]:.0f}"
            )
            change = f"moves {shifts[i]:+.1f} points and {place}" if np.isfinite(shifts[i]) else "has no votes left"
            figures = {"score": score(self.board.values[i]), "adjusted_score": score(strengths[i]), "shift": shifts[i]}
            figures |= {"rank": before[i], "adjusted_rank": after[i]}
            findings.append(Finding(self.names[i], f"{when}, {self.names[i]} {change}.", False, figures))
        changed = int(((before != after) & self.published).sum())
        largest = np.abs(np.nan_to_num(shifts)[self.published]).max(initial=0)
        return (
            findings,
            f"moves scores by up to {largest:.1f} points and changes {changed} of {self.published.sum()} ranks",
        )


def score(strength: float) -> float:
    return float(BASE_SCORE + POINTS * strength)
