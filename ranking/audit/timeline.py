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
    """Times are in seconds. An epoch is a stretch in which the same models were active."""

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
        votes, time = evidence.votes, seconds(evidence.column("time"))
        first, last = np.full(votes.models, np.inf), np.full(votes.models, -np.inf)
        for side in (votes.a, votes.b):
            np.fmin.at(first, side, time)
            np.fmax.at(last, side, time)
        declared = evidence.facts.reindex(columns=["submitted", "retired"])
        submitted, retired = (seconds(declared[name]) for name in declared)
        start, end = np.fmin(first, submitted), np.nextafter(np.fmax(last, retired), np.inf)
        edges = np.unique(np.concatenate([start, end]))
        # Undated votes sort into a last epoch, in which every model counts as active.
        epoch = np.where(np.isnan(time), len(edges), np.searchsorted(edges, time, side="right") - 1)
        active = np.vstack([(start <= edges[:, None]) & (edges[:, None] < end), np.ones(votes.models, bool)])
        return cls(time, first, last, retired, epoch, active, sums(epoch, votes.count, len(active)))

    @property
    def field(self) -> Floats:
        """How many models were active in each epoch."""
        size: Floats = np.maximum(self.active.sum(axis=1), 2.0)
        return size

    def fair_battles(self, members: Floats) -> tuple[Floats, Floats]:
        """Mean and variance of the places in battles that uniform draws give each column of (epochs, groups) sizes."""
        field = self.field[:, None]
        share = members / field
        return self.epoch_votes @ (2 * share), self.epoch_votes @ (2 * share * (1 - share) * (field - 2) / (field - 1))


def seconds(column: Column) -> Floats:
    return ((pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(seconds=1)).to_numpy(float)


def day(time: float) -> str:
    return f"{pd.Timestamp(time, unit='s'):%Y-%m-%d}"
