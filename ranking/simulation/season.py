"""Plays out a simulated arena, vote by vote."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ranking.board.standings import BASE_SCORE, POINTS
from ranking.methods.comparisons import Bools, Comparisons, Floats, Ints
from ranking.methods.subsets import refit
from ranking.simulation.world import EPOCHS, PUBLICATION_EPOCH, Fault, Plan, World

_START = pd.Timestamp("2026-01-01", tz="UTC")
_EPOCH = pd.Timedelta(days=3)
_VANISHING_EPOCH = 7
_TIES = 0.25  # of the votes between equals
_RIGGERS = 5
_STOCK_PROMPTS = 20


@dataclass(frozen=True, eq=False)
class Season:
    votes: pd.DataFrame
    models: pd.DataFrame
    truth: pd.DataFrame  # each model's score, and the faults planted in its favour


def simulate(plan: Plan) -> Season:
    random = np.random.default_rng(plan.seed)
    world = World.draw(plan, random)
    leaves, chosen = world.leaves.copy(), None
    epochs: list[pd.DataFrame] = []
    for epoch, size in enumerate(np.diff(np.linspace(0, plan.votes, EPOCHS + 1).astype(int))):
        if epoch == PUBLICATION_EPOCH and len(world.variants):
            chosen = _best_so_far(world, pd.concat(epochs))
            leaves[chosen] = EPOCHS if plan.later_votes else epoch
        active = (world.enters <= epoch) & (epoch < leaves)
        active[world.target] &= Fault.RETIREMENT not in plan.faults or epoch < _VANISHING_EPOCH
        votes = _play(plan, world, active, size, random)
        moments = epoch + (np.arange(size) + 0.5) / size
        epochs.append(votes.assign(time=(_START + pd.to_timedelta(moments * _EPOCH.total_seconds(), "s")).round("ms")))
    return Season(
        _vote_log(world, pd.concat(epochs, ignore_index=True)),
        _model_table(world, leaves, chosen),
        _truth(plan, world, chosen),
    )


def _pairs(
    plan: Plan, world: World, active: Bools, size: int, random: np.random.Generator
) -> tuple[Ints, Ints, Floats]:
    """Sides A and B, and the probability that is logged for each draw."""
    first, second = np.nonzero(np.outer(active, active) & ~np.eye(len(active), dtype=bool))
    if Fault.CONNECTIVITY in plan.faults:
        first, second = (side[(first < 3) == (second < 3)] for side in (first, second))
    weight = np.where((world.provider == world.provider[world.target]) & (Fault.SAMPLING in plan.faults), 2.0, 1.0)
    chances = weight[first] * weight[second]
    drawn = random.choice(len(first), size, p=chances / chances.sum())
    return first[drawn], second[drawn], np.full(size, 2 / len(first))


def _play(plan: Plan, world: World, active: Bools, size: int, random: np.random.Generator) -> pd.DataFrame:
    a, b, probability = _pairs(plan, world, active, size, random)
    favoured = (a == world.target).astype(float) - (b == world.target)
    voter = random.choice(len(world.activity), size, p=world.activity)
    logit = world.strength[a] - world.strength[b] + world.views[voter, a] - world.views[voter, b]
    # Tastes pull win rates towards a half. This undoes that, so that the truth is what endless votes would find.
    logit *= np.sqrt(1 + 0.346 * 2 * plan.taste**2)

    style = {}
    for side, model in (("a", a), ("b", b)):
        style[f"length_{side}"] = np.exp(random.normal(6.5 + world.wordiness[model], 0.5)).astype(int)
        style[f"lists_{side}"] = random.poisson(3 * np.exp(world.wordiness[model]))
    stock = random.random(size) < (0.1 if Fault.PROMPTS in plan.faults else 0.03)
    prompt = np.where(stock, random.integers(_STOCK_PROMPTS, size=size), random.integers(_STOCK_PROMPTS, 2**40, size))
    if Fault.STYLE in plan.faults:
        contrast = (style["length_a"] - style["length_b"]) / (style["length_a"] + style["length_b"] + 1)
        logit += 0.1 * contrast / contrast.std()
    if Fault.POSITION in plan.faults:
        logit += 0.1
    if Fault.PROMPTS in plan.faults:
        logit += 0.8 * stock * favoured
    if Fault.VOTERS in plan.faults:
        rigged = random.random(size) < 0.02 * _RIGGERS
        voter = np.where(rigged, len(world.activity) + random.integers(_RIGGERS, size=size), voter)
        logit += 30 * rigged * favoured

    win = (1 + np.tanh(logit / 2)) / 2
    tie = 4 * _TIES * win * (1 - win)  # taken from both sides alike, which keeps the expected share of wins
    luck = random.random(size)
    outcome = np.select([luck < win - tie / 2, luck < win + tie / 2], [0, 2], 1)
    seconds = random.lognormal(3.2, 0.7, size).round(1)
    columns = {"a": a, "b": b, "outcome": outcome, "voter": voter, "prompt": prompt, "seconds_to_vote": seconds}
    return pd.DataFrame({**columns, "draw_probability": probability, **style})


def _best_so_far(world: World, votes: pd.DataFrame) -> int:
    m = len(world.names)
    a, b, outcome = (votes[name].to_numpy() for name in ("a", "b", "outcome"))
    strengths = refit(Comparisons(m, a, b, outcome, np.ones(len(votes))), np.zeros(m), np.ones(m, bool))
    return int(world.variants[np.nan_to_num(strengths[world.variants], nan=-np.inf).argmax()])


def _vote_log(world: World, votes: pd.DataFrame) -> pd.DataFrame:
    names = pd.Index(world.names)
    head = {
        "model_a": pd.Categorical.from_codes(votes.pop("a"), names),
        "model_b": pd.Categorical.from_codes(votes.pop("b"), names),
        "winner": pd.Categorical.from_codes(votes.pop("outcome"), pd.Index(["model_a", "model_b", "tie"])),
        "voter": "sim-voter-" + votes.pop("voter").astype("str"),
        "time": votes.pop("time"),
        "prompt": "simulated " + pd.Series(pd.factorize(votes.pop("prompt"))[0]).astype("str"),
    }
    return pd.DataFrame(head).join(votes).assign(source="simulated")


def _model_table(world: World, leaves: Ints, chosen: int | None) -> pd.DataFrame:
    def dates(epochs: Floats | Ints) -> pd.DatetimeIndex:
        return _START + pd.to_timedelta(epochs * _EPOCH.total_seconds(), "s")

    private = np.isin(np.arange(len(world.names)), world.variants)
    published = np.where(private, np.nan, world.enters)
    if chosen is not None:
        published[chosen] = PUBLICATION_EPOCH
    return pd.DataFrame(
        {
            "model": world.names,
            "provider": [f"sim-provider-{n + 1}" for n in world.provider],
            "family": np.where(private, "sim-variant", world.names),
            "licence": np.where(world.provider % 2, "open", "proprietary"),
            "submitted": dates(world.enters),
            "published": dates(published),
            "retired": dates(np.where(leaves < EPOCHS, leaves, np.nan)),
            "price": np.exp(world.strength + 2 * world.wordiness).round(2),
        }
    )


def _truth(plan: Plan, world: World, chosen: int | None) -> pd.DataFrame:
    faults = [""] * len(world.names)
    faults[world.target] = " ".join(
        sorted(plan.faults & {Fault.SAMPLING, Fault.RETIREMENT, Fault.VOTERS, Fault.PROMPTS})
    )
    if chosen is not None:
        faults[chosen] = Fault.SUBMISSIONS.value
    score = BASE_SCORE + POINTS * (world.strength - world.strength.mean())
    return pd.DataFrame({"model": world.names, "score": score.round(3), "faults": faults})
