"""Simulated votes with a known truth, made without any of the product's code."""

import math

import numpy as np
import pandas as pd

POINTS = 400 / math.log(10)


def simulated_votes(seed, models=8, votes=2000, voters=0, taste=0.0, spread=0.5, ties=0.2, length=None, position=0.0):
    """Returns the votes, and the strengths that a fit to endlessly many voters would find.

    Voters' activity is log-normal with σ = 1.5, and `taste` is the spread of their own views of each model.
    """
    random = np.random.default_rng(seed)
    strength = random.normal(0, spread, models)
    a = random.integers(models, size=votes)
    b = (a + random.integers(1, models, size=votes)) % models
    logit = strength[a] - strength[b] + position
    names = np.array([f"model-{n:04}" for n in range(models)])
    columns = {"model_a": pd.Categorical.from_codes(a, names), "model_b": pd.Categorical.from_codes(b, names)}
    if voters:
        activity = random.lognormal(0, 1.5, voters)
        columns["voter"] = voter = random.choice(voters, votes, p=activity / activity.sum())
        if taste:
            views = random.normal(0, taste, (voters, models))
            logit += views[voter, a] - views[voter, b]
    if length is not None:
        wordiness = random.normal(0, 0.3, models)
        for side, model in (("a", a), ("b", b)):
            columns[f"length_{side}"] = np.exp(random.normal(6.5 + wordiness[model], 0.6)).astype(int)
            for feature, mean in (("headers", 0.7), ("lists", 4), ("bold", 2)):
                columns[f"{feature}_{side}"] = random.poisson(mean * np.exp(wordiness[model]))
        contrast = (columns["length_a"] - columns["length_b"]) / (columns["length_a"] + columns["length_b"] + 1)
        logit += length * contrast / contrast.std()
    win = 1 / (1 + np.exp(-logit))
    tie = 4 * ties * win * (1 - win)  # half comes from each side, so that the expected share of wins stays `win`
    luck = random.random(votes)
    winner = np.where(luck < win - tie / 2, 0, np.where(luck < win + tie / 2, 2, 1))
    columns["winner"] = pd.Categorical.from_codes(winner, ["model_a", "model_b", "tie"])
    truth = _population(strength, taste) if taste else strength
    return pd.DataFrame(columns), pd.Series(1000 + POINTS * (truth - truth.mean()), names)


def _population(strength, taste):
    """Tastes pull every win rate towards a half, so the board that all voters would make is a little narrower."""
    import choix

    nodes, weights = np.polynomial.hermite_e.hermegauss(30)
    logits = (strength[:, None] - strength)[..., None] + nodes * taste * math.sqrt(2)
    wins = (weights / weights.sum() / (1 + np.exp(-logits))).sum(axis=-1)
    np.fill_diagonal(wins, 0)
    return choix.ilsr_pairwise_dense(wins)
