"""Draws the two entrants of a battle."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Draw:
    """Who meets whom, with all that an audit needs to check the draw later."""

    models: tuple[str, str]  # side A, side B
    probability: float  # of this unordered pair
    eligible: tuple[str, ...]
    sampler: str


def draw_uniform(eligible: Collection[str], random: Random) -> Draw:
    """Every pair is equally likely, and so is each way round."""
    names = sorted(eligible)
    a, b = random.sample(names, 2)
    return Draw((a, b), 1 / math.comb(len(names), 2), tuple(names), "uniform")
