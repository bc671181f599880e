"""Adds to the chosen votes what the settings ask for: features to control for, weights and clusters."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ranking.board.selection import Selection, has, require
from ranking.board.settings import Cluster, Settings
from ranking.errors import InputError
from ranking.logs.style import FEATURES
from ranking.methods.comparisons import ALONE, Comparisons, Floats, Ints, sums
from ranking.wording import listed, plural

ENOUGH_CLUSTERS = 20
_FEWEST_CLUSTERS = 5  # below this, not even on request
_ENOUGH_CLUSTERS_A_MODEL = 10


@dataclass
class Adjusted:
    votes: Comparisons
    features: list[str] = field(default_factory=list)
    method: dict[str, Any] = field(default_factory=dict)  # what was in fact done
    warnings: list[str] = field(default_factory=list)


def adjust(selection: Selection, settings: Settings) -> Adjusted:
    adjusted = Adjusted(selection.votes)
    _add_features(adjusted, selection.table, settings)
    if settings.reweight:
        _add_weights(adjusted, selection.table)
    _add_clusters(adjusted, selection, settings.cluster)
    return adjusted


def _add_features(adjusted: Adjusted, table: pd.DataFrame, settings: Settings) -> None:
    features = _style(adjusted, table) if settings.style_control else {}
    if settings.position_control:
        features["position"] = (
            table["sideless"].isna().to_numpy().astype(float) if "sideless" in table else np.ones(len(table))
        )
        if not features["position"].any():
            raise InputError("--position-control needs the sides that voters saw, and this kind of log records none.")
    if features:
        adjusted.features = list(features)
        adjusted.votes = replace(adjusted.votes, features=np.array(list(features.values())).T)


def _style(adjusted: Adjusted, table: pd.DataFrame) -> dict[str, Floats]:
    given = [name for name in FEATURES if has(table, f"{name}_a") and has(table, f"{name}_b")]
    if not given:
        raise InputError(
            "--style-control needs the answers (response_a and response_b) or their counts (length_a and length_b), "
            "and the log has neither."
        )
    share = adjusted.votes.count / adjusted.votes.count.sum()
    features = {}
    for name in given:
        a, b = (table[f"{name}_{side}"].to_numpy() for side in "ab")
        contrast = (a - b) / (a + b + 1)
        spread = np.sqrt(share @ (contrast - share @ contrast) ** 2)
        if spread > 1e-12:
            features[name] = contrast / spread  # not centred: that would smuggle in an effect of the side
    if constant := [name for name in given if name not in features]:
        adjusted.warnings.append(f"Style control leaves out what never varies in this log: {listed(constant)}.")
    return features


def _add_weights(adjusted: Adjusted, table: pd.DataFrame) -> None:
    votes = adjusted.votes
    logged = table["draw_probability"].notna() if "draw_probability" in table else pd.Series([False])
    if logged.all():
        basis, frequency = "draw_probability", table["draw_probability"].to_numpy()
    else:
        pair = np.minimum(votes.a, votes.b) * votes.models + np.maximum(votes.a, votes.b)
        basis, frequency = "pair_frequency", sums(pair, votes.count, 0)[pair]
        if logged.any():
            adjusted.warnings.append("Some votes have no draw probability, so all are reweighted by pair frequency.")
    weight = votes.count.sum() / (votes.count / frequency).sum() / frequency
    adjusted.votes = replace(votes, weight=weight)
    effective = votes.count.sum() ** 2 / (votes.count @ weight**2)  # Kish 1965
    adjusted.method |= {"reweighted_by": basis, "effective_sample_size": round(float(effective), 1)}


def _add_clusters(adjusted: Adjusted, selection: Selection, asked: str | None) -> None:
    adjusted.method["cluster"] = Cluster.NONE.value
    table, votes = selection.table, adjusted.votes
    if asked == Cluster.NONE or (asked is None and not has(table, "voter")):
        return
    unit = str(asked or Cluster.VOTER)
    cluster = (
        prompt_numbers(table)
        if unit == Cluster.PROMPT
        else pd.Categorical(require(table, "voter", "--cluster voter")).codes
    )
    sizes = sums(cluster.astype(np.int32) + 1, votes.count, 0)[1:]
    found = int(np.count_nonzero(sizes))
    dominated = sizes.max() > votes.count.sum() / 2
    if found < (_FEWEST_CLUSTERS if asked else ENOUGH_CLUSTERS) or (dominated and not asked):
        cause = (
            f"One {unit} cast most of the votes"
            if found >= ENOUGH_CLUSTERS
            else f"The log has only {plural(found, unit)}"
        )
        adjusted.warnings.append(f"{cause}, so the intervals resample votes, and do not show how {unit}s differ.")
        return
    if found < ENOUGH_CLUSTERS or dominated:
        adjusted.warnings.append(f"Intervals from {plural(found, unit)} are rough, and tend to be too narrow.")
    # A lone voter's weight cancels out of a model's score, which would leave it with no interval at all.
    few = _clusters_by_model(votes, cluster) < min(_ENOUGH_CLUSTERS_A_MODEL, found // 2)
    if few.any():
        cluster = np.where(few[votes.a] | few[votes.b], ALONE, cluster)
        names = [selection.names[model] for model in np.flatnonzero(few)]
        adjusted.warnings.append(f"Too few {unit}s met {listed(names)}: those votes are resampled one by one.")
    adjusted.votes = replace(votes, cluster=cluster)
    adjusted.method |= {"cluster": unit, "clusters": found}


def prompt_numbers(table: pd.DataFrame) -> Ints:
    """Equal prompts, whatever their case and spacing, get one number; a vote without one gets -1."""
    text = table["prompt"].astype("str").str.strip().str.lower().replace("", None) if has(table, "prompt") else None
    if text is not None and text.notna().any():
        return pd.factorize(text.str.replace(r"\s+", " ", regex=True))[0]
    if not has(table, "question_id"):
        raise InputError("--cluster prompt needs a prompt or question_id column, and the log has neither.")
    return pd.Categorical(table["question_id"]).codes


def _clusters_by_model(votes: Comparisons, cluster: Ints) -> Ints:
    known = cluster != ALONE
    entries = (np.concatenate([votes.a[known], votes.b[known]]), np.tile(cluster[known], 2))
    met = sparse.csc_array((np.ones(len(entries[0]), bool), entries), (votes.models, int(cluster.max()) + 1))
    return np.bincount(met.indices, minlength=votes.models)
