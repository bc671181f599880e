"""Simulated votes with a known truth, made without any of the product's code."""

import math

import numpy as np
import pandas as pd

POINTS = 400 / math.log(10)
STRONG_MARGIN = 2  # log-odds


def simulated_votes(
    seed,
    models=8,
    votes=2000,
    *,
    voters=0,
    taste=0.0,
    unevenness=1.5,
    prompts=0,
    luck=0.0,
    repeated=1.0,
    spread=0.5,
    ties=0.2,
    length=None,
    position=0.0,
):
    """Returns the votes, and the strengths that a fit to endlessly many voters and prompts would find.

    Voters' activity is log-normal with σ = `unevenness`, and `taste` is the spread of their own views of each model.
    The share `repeated` of the votes is on one of `prompts` prompts, and each other vote has a prompt of its own.
    `luck` is the spread of a model's strength from prompt to prompt.
    """
    random = np.random.default_rng(seed)
    strength = random.normal(0, spread, models)
    a = random.integers(models, size=votes)
    b = (a + random.integers(1, models, size=votes)) % models
    logit = strength[a] - strength[b] + position
    names = np.array([f"model-{n:04}" for n in range(models)])
    columns = {"model_a": pd.Categorical.from_codes(a, names), "model_b": pd.Categorical.from_codes(b, names)}
    if voters:
        activity = random.lognormal(0, unevenness, voters)
        columns["voter"] = voter = random.choice(voters, votes, p=activity / activity.sum())
        if taste:
            views = random.normal(0, taste, (voters, models))
            logit += views[voter, a] - views[voter, b]
    if prompts:
        own_prompt = prompts + np.arange(votes)
        prompt = np.where(random.random(votes) < repeated, random.integers(prompts, size=votes), own_prompt)
        columns["question_id"] = prompt
        form = random.normal(0, luck, (prompts + votes, models))
        logit += form[prompt, a] - form[prompt, b]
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
    draw = random.random(votes)
    winner = np.where(draw < win - tie / 2, 0, np.where(draw < win + tie / 2, 2, 1))
    columns["winner"] = pd.Categorical.from_codes(winner, ["model_a", "model_b", "tie"])
    truth = _population(strength, math.hypot(taste, luck)) if taste or luck else strength
    return pd.DataFrame(columns), pd.Series(1000 + POINTS * (truth - truth.mean()), names)


def judged_against_baseline(seed, models=8, prompts=250, luck=0.7, strong_rows=3):
    """A judge's verdicts on every model against the first, laid out as in Arena-Hard, and the truth behind them.

    Each prompt is judged twice, and a strong win is written as `strong_rows` rows.
    """
    random = np.random.default_rng(seed)
    strength = random.normal(0, 0.5, models)
    form = strength + random.normal(0, luck, (prompts, models))
    prompt, model, _ = np.indices((prompts, models - 1, 2)).reshape(3, -1)
    model += 1
    margin = form[prompt, model] - form[prompt, 0] + random.logistic(size=len(model))
    names = np.array([f"model-{n:04}" for n in range(models)])
    winner = np.where(margin > 0, "model_a", "model_b")
    games = pd.DataFrame({"question_id": prompt, "model_a": names[model], "model_b": names[0], "winner": winner})
    rows = games.index.repeat(np.where(abs(margin) > STRONG_MARGIN, strong_rows, 1))

    def rows_won(lead):
        return _mean_chance(lead, luck) + (strong_rows - 1) * _mean_chance(lead - STRONG_MARGIN, luck)

    truth = np.log(rows_won(strength - strength[0]) / rows_won(strength[0] - strength))
    return games.loc[rows].reset_index(drop=True), pd.Series(1000 + POINTS * (truth - truth.mean()), names)


def _mean_chance(lead, spread):
    """The chance of a win with this lead in log-odds, when each side's strength varies by `spread`."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(30)
    logits = lead[..., None] + nodes * spread * math.sqrt(2)
    return (weights / weights.sum() / (1 + np.exp(-logits))).sum(axis=-1)


def _population(strength, spread):
    """Taste and luck pull every win rate towards a half, so the board of endless votes is a little narrower."""
    import choix

    wins = _mean_chance(strength[:, None] - strength, spread)
    np.fill_diagonal(wins, 0)
    return choix.ilsr_pairwise_dense(wins)
