"""A public report as plain data: all that the site and the arena's Leaderboard tab show, and nothing secret."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from ranking.audit.results import Result
from ranking.board.standings import Benchmark, Effect, Standing, Standings, Unpublished


@dataclass(frozen=True)
class Board:
    """`Standings` without their covariance."""

    rows: tuple[Standing, ...]
    method: Mapping[str, Any]
    votes: Mapping[str, Any]
    effects: Mapping[str, Effect]
    warnings: tuple[str, ...]
    unpublished: tuple[Unpublished, ...]
    benchmarks: tuple[Benchmark, ...]

    @classmethod
    def of(cls, standings: Standings) -> Self:
        return cls(
            rows=standings.rows,
            method=dict(standings.method),
            votes=dict(standings.votes),
            effects=dict(standings.effects),
            warnings=standings.warnings,
            unpublished=standings.unpublished,
            benchmarks=standings.benchmarks,
        )


@dataclass(frozen=True)
class Meeting:
    """The votes on one pair. Each pair has two, one from each side."""

    model: str
    opponent: str
    battles: float
    wins: float  # with ties as half


@dataclass(frozen=True)
class PastScore:
    """A model's score from the votes up to some time."""

    time: datetime
    model: str
    score: float


@dataclass(frozen=True)
class Report:
    boards: tuple[Board, ...]  # the main one, and then others that each change one of its settings
    audits: tuple[Result, ...]
    meetings: tuple[Meeting, ...]  # among the leading models
    history: tuple[PastScore, ...]
    speeds: Mapping[str, float]  # tokens a second

    @property
    def main_board(self) -> Board:
        return self.boards[0]


@dataclass(frozen=True)
class Chart:
    """A picture that was drawn from a report."""

    title: str
    caption: str
    svg: str
    audit: str | None = None  # the one that it illustrates
