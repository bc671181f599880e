"""A public report as plain data: all that the site and the arena's Leaderboard tab show, and nothing secret."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import cached_property
from typing import Any

from ranking.audit.results import Result
from ranking.board.history import PastScore
from ranking.board.meetings import Meetings
from ranking.board.standings import Benchmark, Effect, Standing, Unpublished
from ranking.board.topics import Topic
from ranking.wording import Sentence

MAIN_KEY = "overall"
STYLE_KEY = "style"


@dataclass(frozen=True)
class Board:
    """One set of `Standings`, with the record behind them."""

    key: str  # names it in an address: `MAIN_KEY`, `STYLE_KEY`, or as in "category:coding"
    command: str  # that gives the same figures
    rows: tuple[Standing, ...]
    method: Mapping[str, Any]
    votes: Mapping[str, Any]
    effects: Mapping[str, Effect]
    warnings: tuple[Sentence, ...]
    unpublished: tuple[Unpublished, ...]
    benchmarks: tuple[Benchmark, ...]
    sources: Mapping[str, int]  # votes that count, by the source that they name
    is_an_arenas: bool  # so that those were imported
    gap_errors: tuple[int, ...]  # in hundredths of a point, of each row against each row above it, row by row
    meetings: Meetings  # among the rows
    history: tuple[PastScore, ...]

    @property
    def anchor(self) -> str | None:
        """The model whose score is fixed."""
        return self.method["anchor"]["model"] if self.method["anchor"] else None

    @cached_property
    def group_sizes(self) -> Counter[int]:
        """How many models each group ranks."""
        return Counter(row.group for row in self.rows)


class Omission(StrEnum):
    """Why a board is not shown."""

    FEW_VOTES = "few_votes"
    TOO_MANY = "too_many"
    NO_ESTIMATE = "no_estimate"


@dataclass(frozen=True)
class Omitted:
    """The boards of one kind that are left out for one reason."""

    kind: str  # `STYLE_KEY`, "category" or "language"
    reason: Omission
    values: tuple[str, ...] = ()  # the categories or languages


@dataclass(frozen=True)
class Report:
    boards: tuple[Board, ...]  # the main one, and then others that each change one of its settings
    omitted: tuple[Omitted, ...]
    audits: tuple[Result, ...]  # of the main board's votes
    speeds: Mapping[str, float]  # tokens a second
    last_vote: date | None  # if the votes are dated
    made: date
    topics: tuple[Topic, ...] = ()  # of the main board's votes

    @property
    def main_board(self) -> Board:
        return self.boards[0]

    def departures_of(self, model: str) -> list[tuple[str, float]]:
        """The topics in which it clearly differs from its overall score, and by how much, its best first."""
        own = [(topic.name, each.points) for topic in self.topics for each in topic.departures if each.model == model]
        return sorted(own, key=lambda pair: -pair[1])
