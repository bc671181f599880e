"""The result of ranking a vote log."""

import copy
import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from difflib import get_close_matches
from typing import Any

import pandas as pd

from ranking.board.disclosure import Profile, Unpublished
from ranking.errors import InputError
from ranking.methods.comparisons import Floats

BASE_SCORE = 1000.0
POINTS = 400 / math.log(10)  # to a unit of log-odds


@dataclass(frozen=True)
class Standing:
    """One model's place. Ranks are within its group: the models that a chain of battles links it to."""

    model: str
    score: float
    lower: float
    upper: float
    rank: int
    rank_best: int
    rank_worst: int
    votes: int
    group: int
    provisional: bool
    profile: Profile | None = None  # with a model table

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self)
        profile = fields.pop("profile")
        return fields | (profile or {})


@dataclass(frozen=True)
class Effect:
    """In log-odds."""

    estimate: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Benchmark:
    """Spearman's correlation with the scores, signed so that positive is agreement; None if either never varies."""

    name: str
    models: int
    higher_is_better: bool
    correlation: float | None
    lower: float | None
    upper: float | None
    disagreements: tuple[tuple[str, str], ...]  # the arena clearly prefers the first, and the benchmark the second


@dataclass(frozen=True, eq=False)
class Standings:
    """Scores, best first, with their uncertainty and all that went into them."""

    rows: tuple[Standing, ...]
    method: Mapping[str, Any]
    votes: Mapping[str, Any]
    effects: Mapping[str, Effect]
    warnings: tuple[str, ...]
    unpublished: tuple[Unpublished, ...]  # on a public board
    _covariance: Floats = field(repr=False)
    benchmarks: tuple[Benchmark, ...] = ()

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.to_dict()["standings"])

    @property
    def covariance(self) -> pd.DataFrame:
        """Of the scores, in points squared, with models for rows and columns."""
        models = [row.model for row in self.rows]
        return pd.DataFrame(self._covariance, models, models, copy=True)

    def win_probability(self, model: str, opponent: str) -> float:
        """The chance that `model` is preferred, counting a tie as half, with style and side held equal."""
        names = [row.model for row in self.rows]
        first, second = (self.rows[find_model(name, names)] for name in (model, opponent))
        if first.group != second.group:
            raise InputError(f"No chain of battles links {model} to {opponent}, so their scores cannot be compared.")
        half = (first.score - second.score) / POINTS / 2
        tie = math.exp(self.effects["tie"].estimate) if "tie" in self.effects else 0.0
        return 0.5 + math.sinh(half) / (2 * math.cosh(half) + tie)

    def _against_baseline(self, row: Standing) -> dict[str, float | None]:
        if not (baseline := self.method["baseline"]):
            return {}
        linked = self.rows[find_model(baseline, [own.model for own in self.rows])].group == row.group
        return {"win_rate": round(self.win_probability(row.model, baseline), 6) if linked else None}

    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints."""
        return {
            "method": copy.deepcopy(dict(self.method)),
            "votes": copy.deepcopy(dict(self.votes)),
            "standings": [row.to_dict() | self._against_baseline(row) for row in self.rows],
            "effects": {name: asdict(effect) for name, effect in self.effects.items()},
            "warnings": list(self.warnings),
        } | {
            name: json.loads(json.dumps([asdict(item) for item in items]))  # which makes lists of tuples
            for name, items in (("unpublished", self.unpublished), ("benchmarks", self.benchmarks))
            if items
        }


def find_model(name: str, names: list[str]) -> int:
    folded = [other.casefold() for other in names]
    if name.casefold() in folded:
        return folded.index(name.casefold())
    close = get_close_matches(name, names, n=1)
    raise InputError(
        f'No model called "{name}" has votes that count.' + (f' Did you mean "{close[0]}"?' if close else "")
    )
