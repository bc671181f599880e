"""Adds to the chosen votes what the settings ask for: features to control for, weights and clusters."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ranking.board.prompt_numbers import prompt_numbers
from ranking.board.selection import Selection, has, require
from ranking.board.settings import Cluster, Settings
from ranking.errors import InputError
from ranking.logs.style import FEATURES
from ranking.methods.comparisons import ALONE, Comparisons, Floats, Ints, sums
from ranking.wording import listed, plural

ENOUGH_CLUSTERS = 20
_FEWEST_CLUSTERS = 5  # below this, not even on request
_ENOUGH_CLUSTERS_A_MODEL = 10
_LEAST_SPREAD = 1e-12  # a feature with no more than this is constant, but for rounding


@dataclass
class Adjusted:
    """The votes as they are to be fitted, and what the reader should be told of how they were prepared."""

    votes: Comparisons
    features: list[str] = field(default_factory=list)  # the names of the columns of `votes.features`
    method: dict[str, Any] = field(default_factory=dict)  # what was in fact done
    warnings: list[str] = field(default_factory=list)


def adjust(selection: Selection, settings: Settings) -> Adjusted:
    """Gives the votes their features, weights and clusters. Raises `InputError` if the log lacks what that needs."""
    adjusted = Adjusted(selection.votes)
    _add_features(adjusted, selection.table, settings)
    if settings.reweight:
        _add_weights(adjusted, selection.table)
    _add_clusters(adjusted, selection, settings.cluster)
    return adjusted


def _add_features(adjusted: Adjusted, table: pd.DataFrame, settings: Settings) -> None:
    features = _style(adjusted, table) if settings.style_control else {}
    if settings.position_control:
        features["position"] = _position(table)
    if features:
        adjusted.features = list(features)
        adjusted.votes = replace(adjusted.votes, features=np.array(list(features.values())).T)


def _position(table: pd.DataFrame) -> Floats:
    """The feature of being on side A, (rows,): 1, or 0 where the log's sides are not those that the voter saw."""
    if "sideless" not in table:
        return np.ones(len(table))
    sided = table["sideless"].isna().to_numpy()
    if not sided.any():
        raise InputError("--position-control needs the sides that voters saw, and this kind of log records none.")
    return sided.astype(float)


def _style(adjusted: Adjusted, table: pd.DataFrame) -> dict[str, Floats]:
    """Side A's relative lead in each style count that varies, (rows,), in standard deviations."""
    given = [name for name in FEATURES if has(table, f"{name}_a") and has(table, f"{name}_b")]
    if not given:
        raise InputError(
            "--style-control needs the answers (response_a and response_b) or their counts (length_a and length_b), "
            "and the log has neither."
        )
    share = adjusted.votes.count / adjusted.votes.count.sum()
    features = {}
    for name in given:
        a = table[f"{name}_a"].to_numpy()
        b = table[f"{name}_b"].to_numpy()
        contrast = (a - b) / (a + b + 1)
        mean = share @ contrast
        spread = np.sqrt(share @ (contrast - mean) ** 2)
        if spread > _LEAST_SPREAD:
            features[name] = contrast / spread  # not centred: that would smuggle in an effect of the side
    constant = [name for name in given if name not in features]
    if constant:
        adjusted.warnings.append(f"Style control leaves out what never varies in this log: {listed(constant)}.")
    return features


def _add_weights(adjusted: Adjusted, table: pd.DataFrame) -> None:
    """Weights each vote by the inverse of how often its pair is drawn, so that the weights average 1."""
    votes = adjusted.votes
    logged = has(table, "draw_probability")
    if logged and table["draw_probability"].notna().all():
        basis = "draw_probability"
        frequency = table["draw_probability"].to_numpy()
    else:
        basis = "pair_frequency"
        pair = np.minimum(votes.a, votes.b) * votes.models + np.maximum(votes.a, votes.b)
        frequency = sums(pair, votes.count, 0)[pair]
        if logged:
            adjusted.warnings.append("Some votes have no draw probability, so all are reweighted by pair frequency.")
    total = votes.count.sum()
    scale = total / (votes.count / frequency).sum()
    weight = scale / frequency
    adjusted.votes = replace(votes, weight=weight)
    effective = total**2 / (votes.count @ weight**2)  # Kish 1965
    adjusted.method |= {"reweighted_by": basis, "effective_sample_size": round(float(effective), 1)}


def _add_clusters(adjusted: Adjusted, selection: Selection, asked: str | None) -> None:
    """Groups the votes by voter or prompt, to be resampled together, if there are enough of those."""
    adjusted.method["cluster"] = Cluster.NONE.value
    table = selection.table
    votes = adjusted.votes
    if asked == Cluster.NONE or (asked is None and not has(table, "voter")):
        return
    unit = str(asked or Cluster.VOTER)
    cluster = _cluster_numbers(table, unit)

    sizes = sums(cluster.astype(np.int32) + 1, votes.count, 0)[1:]  # the first total is of the votes that are ALONE
    found = int(np.count_nonzero(sizes))
    scarce = found < ENOUGH_CLUSTERS
    dominated = sizes.max() > votes.count.sum() / 2
    if scarce or dominated:
        if not asked or found < _FEWEST_CLUSTERS:
            cause = f"The log has only {plural(found, unit)}" if scarce else f"One {unit} cast most of the votes"
            adjusted.warnings.append(f"{cause}, so the intervals resample votes, and do not show how {unit}s differ.")
            return
        adjusted.warnings.append(f"Intervals from {plural(found, unit)} are rough, and tend to be too narrow.")

    # A lone voter's weight cancels out of a model's score, which would leave it with no interval at all.
    seldom_met = _clusters_by_model(votes, cluster) < min(_ENOUGH_CLUSTERS_A_MODEL, found // 2)
    if seldom_met.any():
        cluster = np.where(seldom_met[votes.a] | seldom_met[votes.b], ALONE, cluster)
        names = [selection.names[model] for model in np.flatnonzero(seldom_met)]
        adjusted.warnings.append(f"Too few {unit}s met {listed(names)}: those votes are resampled one by one.")
    adjusted.votes = replace(votes, cluster=cluster)
    adjusted.method |= {"cluster": unit, "clusters": found}


def _cluster_numbers(table: pd.DataFrame, unit: str) -> Ints:
    """The number of each row's prompt or voter, or ALONE if it has none."""
    if unit == Cluster.PROMPT:
        return prompt_numbers(table)
    return pd.Categorical(require(table, "voter", "--cluster voter")).codes


def _clusters_by_model(votes: Comparisons, cluster: Ints) -> Ints:
    """How many different clusters voted on each model, (models,)."""
    known = cluster != ALONE
    rows = np.concatenate([votes.a[known], votes.b[known]])
    columns = np.tile(cluster[known], 2)
    # Building the matrix merges repeats, which leaves one entry for each model and cluster that met.
    met = sparse.csc_array((np.ones(len(rows), bool), (rows, columns)), shape=(votes.models, int(cluster.max()) + 1))
    return np.bincount(met.indices, minlength=votes.models)
