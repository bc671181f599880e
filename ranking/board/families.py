"""Which models belong together. Nothing else defines a family."""

import pandas as pd

from ranking.logs.models import is_private

DRAW_GROUP = "draw_group"  # the column that a masked model table has them in


def family_of(provider: str | None, family: str | None) -> str | None:
    """A key that variants of one another share. Where no family is named, a provider's models are one family."""
    if provider is None and family is None:
        return None
    return f"{provider or ''}\n{family or ''}".casefold()


def draw_group(name: str, provider: str | None, family: str | None, unpublished: bool) -> str:
    """A key for the models that between them get one model's share of the battles.

    Those are a named family, or all of a provider's unpublished variants, whatever families they claim.
    """
    if unpublished and provider:
        return f"unpublished\n{family_of(provider, None)}"
    if family:
        return f"family\n{family_of(provider, family)}"
    return f"model\n{name}"


def families(models: pd.DataFrame) -> "pd.Series[str]":
    """`family_of` each row of a model table."""
    keys = [family_of(provider, family) for provider, family in _makers(models)]
    return pd.Series(keys, models.index, dtype="str")


def draw_groups(models: pd.DataFrame) -> "pd.Series[str]":
    """`draw_group` of each row of a model table. A masked table, which lacks the labels, has the groups by number."""
    rows = zip(models.index, _makers(models), is_private(models), strict=True)
    keys = [draw_group(name, provider, family, unpublished) for name, (provider, family), unpublished in rows]
    groups = pd.Series(keys, models.index, dtype="str")
    return models[DRAW_GROUP].fillna(groups) if DRAW_GROUP in models else groups


def _makers(models: pd.DataFrame) -> list[list[str | None]]:
    """Each model's provider and family."""
    labels = models.reindex(columns=["provider", "family"]).astype(object)
    makers: list[list[str | None]] = labels.where(labels.notna(), None).to_numpy().tolist()
    return makers
