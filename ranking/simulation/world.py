"""The truth of a simulated arena: its models, its voters and its planted faults."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np

from ranking.board.standings import POINTS
from ranking.errors import InputError
from ranking.methods.comparisons import Floats, Ints

EPOCHS = 10
PUBLICATION_EPOCH = 5
MAX_VOTES = 20_000_000


class Fault(StrEnum):
    SUBMISSIONS = "submissions"  # one provider tests private variants, and publishes the best
    SAMPLING = "sampling"  # one provider's models are drawn with twice the weight that is logged
    RETIREMENT = "retirement"  # one model vanishes unannounced
    CONNECTIVITY = "connectivity"  # three models meet only one another
    POSITION = "position"  # the left side gains 0.1 log-odds
    STYLE = "style"  # a typical lead in length gains 0.1 log-odds
    VOTERS = "voters"  # five voters, with 2% of the votes each, always back one model
    PROMPTS = "prompts"  # a tenth of the votes are on 20 prompts, on which one model gains 0.8 log-odds
    FRAGILITY = "fragility"  # the two best models are equal


@dataclass(frozen=True)
class Plan:
    models: int = 10
    votes: int = 20_000
    voters: int = 2000
    faults: frozenset[Fault] = frozenset()
    variants: int = 27
    variant_spread: float = 0  # points
    later_votes: bool = True  # whether the published variant stays in the draw
    taste: float = 0.3  # log-odds
    seed: int = 0

    def __post_init__(self) -> None:
        ranges = {"models": (6, 1000), "votes": (100, MAX_VOTES), "voters": (10, 100_000), "variants": (2, 200)}
        ranges |= {"variant_spread": (0, 1000), "seed": (0, 2**63)}
        for name, (low, high) in ranges.items():
            if not low <= getattr(self, name) <= high:
                raise InputError(f"--{name.replace('_', '-')} must be from {low} to {high:,}.")


@dataclass(frozen=True, eq=False)
class World:
    """Even a fair one has a late entrant, an open retirement, and unevenly active voters with tastes."""

    names: list[str]
    provider: Ints
    strength: Floats
    wordiness: Floats
    enters: Ints  # epoch
    leaves: Ints
    variants: Ints  # which models are private variants
    target: int  # the model that a fault favours
    activity: Floats  # of each voter
    views: Floats  # (voters, models)

    @classmethod
    def draw(cls, plan: Plan, random: np.random.Generator) -> Self:
        count = plan.variants if Fault.SUBMISSIONS in plan.faults else 0
        size = plan.models + count
        strength = np.linspace(-180, 180, plan.models)
        if Fault.FRAGILITY in plan.faults:
            strength[-2] = strength[-1]
        strength = (
            np.concatenate([random.permutation(strength), random.normal(100, plan.variant_spread, count)]) / POINTS
        )
        enters, leaves = np.zeros(size, int), np.full(size, EPOCHS)
        enters[plan.models - 1], leaves[plan.models - 2] = 3, 8
        leaves[plan.models :] = PUBLICATION_EPOCH
        providers = max(3, plan.models // 3)
        activity = random.lognormal(0, 1.2, plan.voters)
        return cls(
            names=[f"sim-model-{n + 1:02}" for n in range(plan.models)]
            + [f"sim-variant-{n + 1:02}" for n in range(count)],
            provider=np.concatenate([np.arange(plan.models) % providers, np.zeros(count, int)]),
            strength=strength,
            wordiness=random.normal(0, 0.4, size),
            enters=enters,
            leaves=leaves,
            variants=np.arange(plan.models, size),
            target=0,
            activity=activity / activity.sum(),
            views=random.standard_normal((plan.voters, size), np.float32) * plan.taste,
        )
