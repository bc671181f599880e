"""Simulated arenas whose votes have topics, with a known truth."""

import numpy as np
import pandas as pd
from scipy.special import expit

import ranking
from ranking.board.selection import select
from ranking.board.settings import Settings
from ranking.board.topics import topics_in

POINTS = 400 / np.log(10)
KINDS = {
    "plain": {},
    "few votes": {"votes": 1500, "models": 4, "topics": 6},
    "two models": {"models": 2, "topics": 10},
    "no ties, 40 topics": {"ties": 0, "topics": 40, "votes": 30_000},
    "far apart": {"spread": 400},
    "voters with tastes and subjects": {"taste": 100, "voters": 150},
    "repeated prompts": {"prompts": 8, "prompt_luck": 120},
    "both": {"taste": 100, "voters": 150, "prompts": 25, "prompt_luck": 120},
}


def votes_with_topics(
    seed,
    *,
    votes=10_000,
    models=10,
    topics=12,
    voters=2000,
    spread=100,
    ties=0.2,
    taste=0,
    prompts=None,
    prompt_luck=0,
    lead=0,
):
    """`model-0` has a `lead` in `topic-1`. A voter mostly asks about one topic, which can have few `prompts`."""
    random = np.random.default_rng(seed)
    a = random.integers(models, size=votes)
    b = (a + random.integers(1, models, size=votes)) % models
    voter = random.choice(voters, votes, p=_falling(voters))
    favourite = random.choice(topics, voters, p=_falling(topics))
    topic = np.where(random.random(votes) < 0.7, favourite[voter], random.choice(topics, votes, p=_falling(topics)))
    prompt = topic * prompts + random.integers(prompts, size=votes) if prompts else np.arange(votes)

    strength = random.normal(0, spread, models)
    liking = random.normal(0, taste, (voters, models))
    luck = random.normal(0, prompt_luck, (prompt.max() + 1, models))

    def points(model):
        return strength[model] + liking[voter, model] + luck[prompt, model] + lead * ((model == 0) & (topic == 1))

    chance = expit((points(a) - points(b)) / POINTS)
    half_a_tie = ties * 2 * chance * (1 - chance)  # which leaves the expected share as it is
    draw = random.random(votes)
    winner = np.select([draw < chance - half_a_tie, draw < chance + half_a_tie], ["model_a", "tie"], "model_b")
    numbered = {"model_a": ("model", a), "model_b": ("model", b), "voter": ("voter", voter), "topic": ("topic", topic)}
    columns = {name: np.char.add(f"{word}-", numbers.astype(str)) for name, (word, numbers) in numbered.items()}
    return pd.DataFrame(columns).assign(winner=winner, question_id=prompt, source="simulated")


def topics_of(votes, shown=None):
    selection = select(ranking.read_votes(votes).load("topic").table, Settings())
    return topics_in(selection, selection.names if shown is None else shown)


def departures_in(votes):
    """Points by topic and model."""
    return {(topic.name, each.model): each.points for topic in topics_of(votes) for each in topic.departures}


def _falling(count):
    weights = 1 / np.arange(3, count + 3)
    return weights / weights.sum()
