"""What people ask about, and the models that do better or worse there than overall."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ranking.board.prompt_numbers import has_prompts
from ranking.board.selection import Selection, has
from ranking.board.standings import POINTS
from ranking.methods.by_topic import topic_departures
from ranking.methods.comparisons import Ints

FEWEST_VOTERS_OF_A_TOPIC = 5
_MOST_TOPICS = 100


@dataclass(frozen=True)
class Departure:
    model: str
    points: float  # above its overall score, after shrinking


@dataclass(frozen=True)
class Topic:
    name: str
    votes: int
    departures: tuple[Departure, ...]  # only those that are more than noise, the highest first


def topics_in(selection: Selection, shown: Collection[str]) -> tuple[Topic, ...]:
    """The topics that enough voters used, the largest first. Of the models, only those `shown` are told of."""
    table = selection.table
    if not has(table, "topic") or not has(table, "voter"):
        return ()
    sizes = table.groupby("topic", observed=True).agg(votes=("count", "sum"), voters=("voter", "nunique"))
    public = sizes[sizes["voters"] >= FEWEST_VOTERS_OF_A_TOPIC].rename(index=str).sort_index()
    votes = public["votes"].nlargest(_MOST_TOPICS)
    if votes.empty:
        return ()

    topic = pd.Categorical(table["topic"]).set_categories(list(votes.index)).codes
    groupings: list[Ints] = [pd.Categorical(table["voter"]).codes]
    if has_prompts(table):
        groupings.append(selection.prompts)
    found = topic_departures(selection.votes, topic, groupings)

    topics = []
    for (name, count), shrunk, is_clear in zip(votes.items(), found.shrunk, found.is_clear, strict=True):
        clear = [Departure(selection.names[model], float(POINTS * shrunk[model])) for model in np.flatnonzero(is_clear)]
        told = sorted((each for each in clear if each.model in shown), key=lambda each: -each.points)
        topics.append(Topic(str(name), round(count), tuple(told)))
    return tuple(topics)
