"""When each model was in the draw."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ranking.audit.evidence import Evidence
from ranking.logs.values import Column
from ranking.methods.comparisons import Bools, Floats, Ints, sums

DAY = 86_400


@dataclass(frozen=True, eq=False)
class Timeline:
    """The log cut into epochs, in each of which the same models were active. Times are in seconds."""

    time: Floats  # (rows,) NaN if the vote has none
    first_vote: Floats  # (models,)
    last_vote: Floats
    retired: Floats  # as declared, else NaN
    epoch: Ints  # (rows,)
    active: Bools  # (epochs, models)
    epoch_votes: Floats

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        """A model is active from its submission to its retirement; where those are unknown, while it has votes."""
        votes = evidence.votes
        time = _seconds(evidence.column("time"))
        first_vote = np.full(votes.models, np.inf)
        last_vote = np.full(votes.models, -np.inf)
        for side in (votes.a, votes.b):
            np.fmin.at(first_vote, side, time)
            np.fmax.at(last_vote, side, time)
        declared = evidence.facts.reindex(columns=["submitted", "retired"])
        retired = _seconds(declared["retired"])
        start = np.fmin(first_vote, _seconds(declared["submitted"]))
        end = np.nextafter(np.fmax(last_vote, retired), np.inf)

        edges = np.unique(np.concatenate([start, end]))
        # Undated votes sort into a last epoch, in which every model counts as active.
        epoch = np.where(np.isnan(time), len(edges), np.searchsorted(edges, time, side="right") - 1)
        active = np.vstack([(start <= edges[:, None]) & (edges[:, None] < end), np.ones(votes.models, bool)])
        return cls(
            time=time,
            first_vote=first_vote,
            last_vote=last_vote,
            retired=retired,
            epoch=epoch,
            active=active,
            epoch_votes=sums(epoch, votes.count, len(active)),
        )

    @property
    def field(self) -> Floats:
        """How many models were active in each epoch."""
        size: Floats = np.maximum(self.active.sum(axis=1), 2.0)
        return size

    def fair_battles(self, members: Floats) -> tuple[Floats, Floats]:
        """The mean and variance of the places in battles that uniform draws give each group.

        `members` is (epochs, groups): how many of the group's models were active.
        """
        field = self.field[:, None]
        share = members / field
        mean = 2 * share
        variance = 2 * share * (1 - share) * (field - 2) / (field - 1)  # of two draws without replacement
        return self.epoch_votes @ mean, self.epoch_votes @ variance


def _seconds(column: Column) -> Floats:
    since_1970 = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
    return (since_1970 / pd.Timedelta(seconds=1)).to_numpy(float)
