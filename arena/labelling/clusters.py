"""Finds the subjects that many prompts share, by average-linkage clustering of their meanings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from arena.labels.regions import NOWHERE, nearest, region_around
from arena.records import Region, Vectors
from arena.store.topics import Asked, Key

_MOST_DISTANCE = 0.8  # one less the cosine, on average, between two groups that are joined
_SHARE_TAKEN_OUT = 0.9  # of the mean; with all of it, prompts that are nearly the same would differ only by noise
_LEAST_REACH = 0.3
_LEAST_SHARE = 0.01  # of the sample


@dataclass(frozen=True)
class Cluster:
    region: Region
    members: list[Asked]

    @classmethod
    def of(cls, members: list[Asked]) -> Self:
        return cls(region_around(meanings_of(members), _LEAST_REACH), members)

    @property
    def keys(self) -> list[Key]:
        return [member.key for member in self.members]


def meanings_of(prompts: Sequence[Asked]) -> Vectors:
    return np.array([prompt.meaning for prompt in prompts])


def has_enough_voters(prompts: Sequence[Asked], fewest_voters: int) -> bool:
    return len({prompt.voter for prompt in prompts}) >= fewest_voters


def new_clusters(sample: Sequence[Asked], fewest_voters: int) -> Iterator[Cluster]:
    """Those among the sample's prompts that have no topic, the largest first, until the rest hold no more."""
    loose = [prompt for prompt in sample if prompt.topic is None]
    fewest_prompts = max(fewest_voters, _LEAST_SHARE * len(sample))
    while len(loose) >= fewest_prompts:
        groups = _groups(loose, usual=meanings_of(sample).mean(axis=0))
        large = [group for group in groups if len(group) >= fewest_prompts and has_enough_voters(group, fewest_voters)]
        clusters = sorted(map(Cluster.of, large), key=lambda cluster: -len(cluster.members))
        if not clusters:
            return
        yield from clusters
        loose = _outside(clusters, loose)


def _outside(clusters: Sequence[Cluster], prompts: Sequence[Asked]) -> list[Asked]:
    members = {member for cluster in clusters for member in cluster.members}
    places = nearest([cluster.region for cluster in clusters], meanings_of(prompts))
    return [prompt for prompt, place in zip(prompts, places, strict=True) if place == NOWHERE and prompt not in members]


def _groups(prompts: Sequence[Asked], usual: Vectors) -> list[list[Asked]]:
    """What all prompts share is taken out first, so that an arena on one subject is divided as finely as any."""
    departures = meanings_of(prompts) - _SHARE_TAKEN_OUT * usual
    numbers = fcluster(linkage(departures, "average", "cosine"), _MOST_DISTANCE, "distance")
    groups = defaultdict(list)
    for number, prompt in zip(numbers, prompts, strict=True):
        groups[number].append(prompt)
    return list(groups.values())
