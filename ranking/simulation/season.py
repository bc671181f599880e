"""Plays out a simulated arena, vote by vote.

The order of the random draws is part of what a seed means: changing it changes every simulated arena.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ranking.board.standings import BASE_SCORE, POINTS
from ranking.methods.comparisons import LOSS, TIE, WIN, Bools, Comparisons, Floats, Ints
from ranking.methods.subsets import refit
from ranking.simulation.world import EPOCHS, PUBLICATION_EPOCH, Fault, Plan, World

_START = pd.Timestamp("2026-01-01", tz="UTC")
_EPOCH = pd.Timedelta(days=3)

# Any arena.
_TIES = 0.25  # of the votes between equals
_ATTENUATION = 0.346  # normal noise of variance v flattens a logistic curve by about √(1 + 0.346 v)
_LOG_LENGTH_MEAN = 6.5  # about 665 characters
_LOG_LENGTH_SPREAD = 0.5
_MEAN_LISTS = 3
_LOG_SECONDS_MEAN = 3.2  # about 25 seconds to vote
_LOG_SECONDS_SPREAD = 0.7
_STOCK_PROMPTS = 20  # which many voters ask
_POSSIBLE_PROMPTS = 2**40  # so many that no other is asked twice
_STOCK_SHARE = 0.03  # of the votes
_PRICE_OF_WORDINESS = 2  # against that of strength, in the logarithm of the price

# The faults. Gains are in log-odds.
_OVERSAMPLING = 2.0
_VANISHING_EPOCH = 7
_ISOLATED_MODELS = 3
_POSITION_GAIN = 0.1
_LENGTH_GAIN = 0.1
_RIGGERS = 5
_RIGGER_SHARE = 0.02  # of the votes, for each
_RIGGED_GAIN = 30  # a certain win
_FAULTY_STOCK_SHARE = 0.1
_STOCK_GAIN = 0.8
_FAULTS_ON_TARGET = frozenset({Fault.SAMPLING, Fault.RETIREMENT, Fault.VOTERS, Fault.PROMPTS})


@dataclass(frozen=True, eq=False)
class Season:
    """A simulated arena's vote log and model table, and the truth behind them."""

    votes: pd.DataFrame
    models: pd.DataFrame
    truth: pd.DataFrame  # each model's score, and the faults planted in its favour


def simulate(plan: Plan) -> Season:
    """Draws a world and plays its votes, epoch by epoch. The same plan always gives the same season."""
    random = np.random.default_rng(plan.seed)
    world = World.draw(plan, random)
    leaves = world.leaves.copy()
    chosen = None  # the variant that is published
    epochs: list[pd.DataFrame] = []
    sizes = np.diff(np.linspace(0, plan.votes, EPOCHS + 1).astype(int))
    for epoch, size in enumerate(sizes):
        if epoch == PUBLICATION_EPOCH and len(world.variants):
            chosen = _best_variant(world, pd.concat(epochs))
            leaves[chosen] = EPOCHS if plan.later_votes else epoch
        active = (world.enters <= epoch) & (epoch < leaves)
        if Fault.RETIREMENT in plan.faults and epoch >= _VANISHING_EPOCH:
            active[world.target] = False
        votes = _play(plan, world, active=active, size=size, random=random)
        moments = epoch + (np.arange(size) + 0.5) / size  # evenly spread over the epoch
        epochs.append(votes.assign(time=_dates(moments).round("ms")))
    return Season(
        votes=_vote_log(world, pd.concat(epochs, ignore_index=True)),
        models=_model_table(world, leaves, chosen),
        truth=_truth(plan, world, chosen),
    )


def _play(plan: Plan, world: World, *, active: Bools, size: int, random: np.random.Generator) -> pd.DataFrame:
    """One epoch's `size` votes among the `active` models, with models, voters and prompts as numbers."""
    a, b, probability = _pairs(plan, world, active=active, size=size, random=random)
    honest_voters = len(world.activity)
    voter = random.choice(honest_voters, size, p=world.activity)
    style = _style(world, a, b, random)
    prompt, stock = _prompts(plan, size, random)

    logit = world.strength[a] - world.strength[b] + world.views[voter, a] - world.views[voter, b]
    # Tastes pull win rates towards a half. This undoes that, so that the truth is what endless votes would find.
    taste_variance = 2 * plan.taste**2  # a voter has a view of each side
    logit *= np.sqrt(1 + _ATTENUATION * taste_variance)

    target_side = (a == world.target).astype(float) - (b == world.target)  # 1 for A, -1 for B, 0 for neither
    if Fault.STYLE in plan.faults:
        contrast = (style["length_a"] - style["length_b"]) / (style["length_a"] + style["length_b"] + 1)
        logit += _LENGTH_GAIN * contrast / contrast.std()
    if Fault.POSITION in plan.faults:
        logit += _POSITION_GAIN
    if Fault.PROMPTS in plan.faults:
        logit[stock] += _STOCK_GAIN * target_side[stock]
    if Fault.VOTERS in plan.faults:
        rigged = random.random(size) < _RIGGER_SHARE * _RIGGERS
        rigger = honest_voters + random.integers(_RIGGERS, size=size)
        voter = np.where(rigged, rigger, voter)
        logit[rigged] += _RIGGED_GAIN * target_side[rigged]

    outcome = _outcomes(logit, random)
    seconds = random.lognormal(_LOG_SECONDS_MEAN, _LOG_SECONDS_SPREAD, size).round(1)
    return pd.DataFrame(
        {
            "a": a,
            "b": b,
            "outcome": outcome,
            "voter": voter,
            "prompt": prompt,
            "seconds_to_vote": seconds,
            "draw_probability": probability,
            **style,
        }
    )


def _pairs(
    plan: Plan, world: World, *, active: Bools, size: int, random: np.random.Generator
) -> tuple[Ints, Ints, Floats]:
    """Draws sides A and B, and gives the probability that is logged for each draw. All are (size,)."""
    allowed = np.outer(active, active) & ~np.eye(len(active), dtype=bool)
    if Fault.CONNECTIVITY in plan.faults:
        isolated = np.arange(len(active)) < _ISOLATED_MODELS
        allowed &= isolated[:, None] == isolated
    first, second = np.nonzero(allowed)

    weight = np.ones(len(active))
    if Fault.SAMPLING in plan.faults:
        weight[world.provider == world.provider[world.target]] = _OVERSAMPLING
    chances = weight[first] * weight[second]
    drawn = random.choice(len(first), size, p=chances / chances.sum())
    logged = 2 / len(first)  # as if the draw were even; each pair is listed in both orders
    return first[drawn], second[drawn], np.full(size, logged)


def _style(world: World, a: Ints, b: Ints, random: np.random.Generator) -> dict[str, Ints]:
    """Draws the length of each answer and its number of list items, as columns of the log."""
    style: dict[str, Ints] = {}
    for side, model in (("a", a), ("b", b)):
        wordiness = world.wordiness[model]
        log_length = random.normal(_LOG_LENGTH_MEAN + wordiness, _LOG_LENGTH_SPREAD)
        style[f"length_{side}"] = np.exp(log_length).astype(int)
        style[f"lists_{side}"] = random.poisson(_MEAN_LISTS * np.exp(wordiness))
    return style


def _prompts(plan: Plan, size: int, random: np.random.Generator) -> tuple[Ints, Bools]:
    """Draws each vote's prompt, and marks the stock ones. Both are (size,)."""
    stock_share = _FAULTY_STOCK_SHARE if Fault.PROMPTS in plan.faults else _STOCK_SHARE
    stock = random.random(size) < stock_share
    stock_prompt = random.integers(_STOCK_PROMPTS, size=size)
    own_prompt = random.integers(_STOCK_PROMPTS, _POSSIBLE_PROMPTS, size)
    return np.where(stock, stock_prompt, own_prompt), stock


def _outcomes(logit: Floats, random: np.random.Generator) -> Ints:
    """Draws a WIN, LOSS or TIE for side A from each logit."""
    win = (1 + np.tanh(logit / 2)) / 2
    tie = 4 * _TIES * win * (1 - win)  # taken from both sides alike, which keeps the expected share of wins
    luck = random.random(len(logit))
    return np.select([luck < win - tie / 2, luck < win + tie / 2], [WIN, TIE], default=LOSS)


def _best_variant(world: World, votes: pd.DataFrame) -> int:
    """The private variant that scores highest on these votes."""
    models = len(world.names)
    comparisons = Comparisons(
        models=models,
        a=votes["a"].to_numpy(),
        b=votes["b"].to_numpy(),
        outcome=votes["outcome"].to_numpy(),
        count=np.ones(len(votes)),
    )
    strengths = refit(comparisons, strengths=np.zeros(models), reference=np.ones(models, bool))
    scores = np.nan_to_num(strengths[world.variants], nan=-np.inf)  # one without votes comes last
    return int(world.variants[scores.argmax()])


def _dates(epochs: Floats | Ints) -> pd.DatetimeIndex:
    return _START + pd.to_timedelta(epochs * _EPOCH.total_seconds(), "s")


def _vote_log(world: World, votes: pd.DataFrame) -> pd.DataFrame:
    """The votes as a log, with names in place of numbers. It takes columns out of `votes`, to spare a copy."""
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
    """What the arena would declare of its models. A model that vanishes is not shown as retired."""
    private = np.isin(np.arange(len(world.names)), world.variants)
    published = np.where(private, np.nan, world.enters)
    if chosen is not None:
        published[chosen] = PUBLICATION_EPOCH
    retired = np.where(leaves < EPOCHS, leaves, np.nan)
    return pd.DataFrame(
        {
            "model": world.names,
            "provider": [f"sim-provider-{number + 1}" for number in world.provider],
            "family": np.where(private, "sim-variant", world.names),
            "licence": np.where(world.provider % 2, "open", "proprietary"),
            "submitted": _dates(world.enters),
            "published": _dates(published),
            "retired": _dates(retired),
            "price": np.exp(world.strength + _PRICE_OF_WORDINESS * world.wordiness).round(2),
        }
    )


def _truth(plan: Plan, world: World, chosen: int | None) -> pd.DataFrame:
    faults = [""] * len(world.names)
    faults[world.target] = " ".join(sorted(plan.faults & _FAULTS_ON_TARGET))
    if chosen is not None:
        faults[chosen] = Fault.SUBMISSIONS.value
    score = BASE_SCORE + POINTS * (world.strength - world.strength.mean())
    return pd.DataFrame({"model": world.names, "score": score.round(3), "faults": faults})
