"""Takes the luck out of the score of a model that was published as the best of several variants."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

from ranking.board.selection import Selection, has
from ranking.logs.models import is_private
from ranking.methods.comparisons import Bools, Floats, Ints
from ranking.methods.subsets import refit
from ranking.methods.winners_curse import Corrected, correct_for_selection, expected_maximum

_CLEAR_LEAD = 3  # standard errors


@dataclass(frozen=True)
class Choice:
    """A published model, and the variants that it was chosen from."""

    model: int
    rivals: list[int]  # those with votes
    variants: int  # including itself, and any that are only declared
    published: pd.Timestamp | None


@dataclass(frozen=True)
class Correction:
    """In log-odds, on the scale of the strengths given."""

    choice: Choice
    corrected: Corrected
    luck_if_identical: float
    clear_winner: bool
    fresh: float | None  # from the votes since publication alone
    fresh_votes: int


def kinship(models: pd.DataFrame) -> "pd.Series[str]":
    """Variants share a provider and a family. Where no family is named, a provider's models are one."""
    parts = models.reindex(columns=["provider", "family"]).astype("str")
    return (parts["provider"].fillna("") + "\n" + parts["family"].fillna("")).where(parts.notna().any(axis=1))


def choices(models: pd.DataFrame, names: list[str]) -> list[Choice]:
    number = {name: index for index, name in enumerate(names)}
    table = models[models.index.isin(names)]
    private, kin = is_private(table), kinship(table)
    dates = table.reindex(columns=["submitted", "published"]).astype(pd.DatetimeTZDtype("us", "UTC"))
    found = []
    for name in table.index[~private]:
        submitted, published = dates.loc[name]
        family = dates[kin == kin[name]].drop(name, errors="ignore")
        # Rivals were under test, and still unpublished, when this one was published.
        tested = family[~(family["submitted"] >= published) & ~(family["published"] <= published)]
        earlier = family["published"][family["published"] < submitted].max()  # whose own rivals were of another round
        rivals = (
            tested.index[~(tested["submitted"] < earlier)] if pd.notna(published) and not submitted >= published else []
        )
        declared = table["variants_tested"].fillna(1)[name] if "variants_tested" in table else 1
        if (variants := max(len(rivals) + 1, int(declared))) > 1:
            found.append(
                Choice(number[name], [number[r] for r in rivals], variants, None if pd.isna(published) else published)
            )
    return found


def correct(
    choice: Choice, selection: Selection, strengths: Floats, covariance: Floats, settled: Bools, confidence: float
) -> Correction:
    votes, model = selection.votes, choice.model
    fresh = np.zeros(len(votes.a), bool)
    if choice.published is not None and has(selection.table, "time"):
        fresh = (selection.table["time"] > choice.published).to_numpy()
    own = (votes.a == model) | (votes.b == model)
    then = refit(votes.take(~fresh), strengths, settled) if fresh.any() else strengths
    rivals: Ints = np.array([rival for rival in choice.rivals if np.isfinite(then[model] - then[rival])], int)

    estimate, variance = float(strengths[model]), float(covariance[model, model])
    error = variance**0.5
    information = votes.count[own] / np.cosh((strengths[votes.a[own]] - strengths[votes.b[own]]) / 2) ** 2
    early_share = information[~fresh[own]].sum() / information.sum()
    if_identical = expected_maximum(choice.variants) * error * early_share**0.5
    clear_winner = False
    if len(rivals) and error > 0:
        then_variance = variance / early_share
        leads, shared = then[model] - then[rivals], covariance[rivals, model]
        # Estimates are correlated, so a rival would have moved a little with the chosen one.
        edges = then[model] - leads / (1 - shared / then_variance)
        earlier = (float(then[model]), then_variance**0.5) if early_share < 1 else None
        edges += 0 if earlier else estimate - then[model]
        corrected = correct_for_selection(estimate, error, edges, earlier, confidence)
        clear_winner = bool((leads > _CLEAR_LEAD * np.sqrt(then_variance + np.diag(covariance)[rivals])).all())
    else:
        margin = NormalDist().inv_cdf((1 + confidence) / 2) * error
        corrected = Corrected(*(estimate - if_identical + step for step in (0, -margin, margin)))

    fresh_votes = int(votes.count[own & fresh].sum())
    others = settled & (np.arange(votes.models) != model)
    since = float(refit(votes.take(fresh), strengths, others)[model]) if fresh_votes else None
    return Correction(choice, corrected, float(if_identical), clear_winner, since, fresh_votes)
