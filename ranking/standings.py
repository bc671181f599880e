"""The result of ranking a vote log."""

import copy
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from difflib import get_close_matches
from typing import Any

import pandas as pd

from ranking.disclosure import Profile, Unpublished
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

    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints."""
        return {
            "method": copy.deepcopy(dict(self.method)),
            "votes": copy.deepcopy(dict(self.votes)),
            "standings": [row.to_dict() for row in self.rows],
            "effects": {name: asdict(effect) for name, effect in self.effects.items()},
            "warnings": list(self.warnings),
        } | ({"unpublished": [asdict(variant) for variant in self.unpublished]} if self.unpublished else {})


def find_model(name: str, names: list[str]) -> int:
    folded = [other.casefold() for other in names]
    if name.casefold() in folded:
        return folded.index(name.casefold())
    close = get_close_matches(name, names, n=1)
    raise InputError(
        f'No model called "{name}" has votes that count.' + (f' Did you mean "{close[0]}"?' if close else "")
    )
