"""Every choice that goes into a set of standings."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import date
from enum import StrEnum
from typing import Any

import numpy as np

from ranking.errors import InputError
from ranking.logs.columns import STYLE

MAX_ROUNDS = 100_000


class Method(StrEnum):
    BRADLEY_TERRY = "bradley-terry"
    DAVIDSON = "davidson"
    ELO = "elo"


class Intervals(StrEnum):
    BOOTSTRAP = "bootstrap"
    SANDWICH = "sandwich"


class Cluster(StrEnum):
    VOTER = "voter"
    PROMPT = "prompt"
    NONE = "none"


class BothBad(StrEnum):
    TIE = "tie"
    DROP = "drop"


@dataclass(frozen=True)
class Settings:
    method: str = Method.BRADLEY_TERRY
    ci: str = Intervals.BOOTSTRAP
    rounds: int = 1000
    seed: int = 0
    confidence: float = 0.95
    cluster: str | None = None  # by voter if there are enough, else by vote
    anchor: tuple[str, float] | None = None
    both_bad: str = BothBad.TIE
    style_control: bool = False
    position_control: bool = False
    reweight: bool = False
    min_votes: int = 30
    category: str | None = None
    language: str | None = None
    since: str | date | None = None
    until: str | date | None = None
    verify: bool = False
    public: bool = False
    baseline: str | None = None

    def __post_init__(self) -> None:
        for name, choices in {"method": Method, "ci": Intervals, "cluster": Cluster, "both_bad": BothBad}.items():
            value = getattr(self, name)
            if value not in list(choices) and not (name == "cluster" and value is None):
                raise InputError(f'{_flag(name)} must be one of {", ".join(choices)}, not "{value}".')
        if not 2 <= self.rounds <= MAX_ROUNDS:
            raise InputError(f"--rounds must be from 2 to {MAX_ROUNDS:,}, not {self.rounds}.")
        if not 0 < self.confidence < 1:
            raise InputError(f"--confidence must be between 0 and 1, such as 0.95, not {self.confidence:g}.")
        for name in ("seed", "min_votes"):
            if getattr(self, name) < 0:
                raise InputError(f"{_flag(name)} cannot be negative.")
        self._check_combination()

    def _check_combination(self) -> None:
        chosen = {_flag(name): getattr(self, name) for name in ("style_control", "position_control")}
        if self.verify:
            _refuse("--verify", chosen | {f"--method {self.method}": self.method != Method.BRADLEY_TERRY})
        if self.method == Method.ELO:
            _refuse(
                "--method elo", chosen | {"--reweight": self.reweight, "--ci sandwich": self.ci == Intervals.SANDWICH}
            )

    def check_takes_a_judge(self) -> None:
        others = {
            _flag(name): getattr(self, name) for name in ("style_control", "position_control", "reweight", "verify")
        }
        _refuse("--judge", others | {f"--method {self.method}": self.method != Method.BRADLEY_TERRY})

    @property
    def is_main_board(self) -> bool:
        """Whether this is the board on which providers choose their variants, so that its luck can be removed."""
        changes = (self.style_control, self.position_control, self.reweight, self.category, self.language, self.since)
        return self.method == Method.BRADLEY_TERRY and not any(changes)

    def columns(self) -> set[str]:
        """The optional columns of the log that these settings use."""
        uses = {
            ("voter",): self.cluster in {None, Cluster.VOTER},
            ("source",): True,
            ("question_id", "prompt"): self.cluster == Cluster.PROMPT,
            ("time",): self.method == Method.ELO or self.since or self.until,
            ("category",): self.category,
            ("language",): self.language,
            ("draw_probability",): self.reweight,
            STYLE: self.style_control,
        }
        return {name for names, used in uses.items() if used for name in names}

    def to_dict(self) -> dict[str, Any]:
        plain = {name: str(value) if isinstance(value, str | date) else value for name, value in asdict(self).items()}
        plain = {name: value.item() if isinstance(value, np.generic) else value for name, value in plain.items()}
        return plain | {"anchor": self.anchor and {"model": self.anchor[0], "score": self.anchor[1]}}


def parse_anchor(anchor: str | tuple[str, float] | Mapping[str, float] | None) -> tuple[str, float] | None:
    if anchor is None:
        return None
    try:
        ((model, score),) = (
            [anchor.rsplit("=", 1)]
            if isinstance(anchor, str)
            else anchor.items()
            if isinstance(anchor, Mapping)
            else [anchor]
        )
        if math.isfinite(float(score)):
            return model.strip(), float(score)
    except ValueError:
        pass
    raise InputError(f'--anchor must be a model and a score, such as house-8b=1000, not "{anchor}".')


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _refuse(flag: str, others: Mapping[str, bool]) -> None:
    if clashes := [other for other, given in others.items() if given]:
        raise InputError(f"{flag} cannot be combined with {' or '.join(clashes)}.")
