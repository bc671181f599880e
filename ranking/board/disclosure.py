"""What a model table adds to the standings, and what a public board leaves out of them."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ranking.board.variants import kinship
from ranking.logs.models import is_private
from ranking.logs.votelog import VoteLog


@dataclass(frozen=True)
class Profile:
    """What the model table says of a model. The corrected score is for one that was chosen from several variants."""

    provider: str | None = None
    licence: str | None = None
    price: float | None = None
    retired: bool = False
    private: bool = False
    variants: int = 1
    corrected: float | None = None
    corrected_lower: float | None = None
    corrected_upper: float | None = None


@dataclass(frozen=True)
class Unpublished:
    """A private variant on a public board. Its score is disclosed once a sibling has been published."""

    codename: str
    provider: str | None
    sibling_of: str | None = None
    score: float | None = None
    lower: float | None = None
    upper: float | None = None
    votes: int | None = None


def profiles(models: pd.DataFrame, names: list[str]) -> list[Profile]:
    table = models.assign(private=is_private(models)).reindex(
        names, columns=["provider", "licence", "price", "retired", "private"]
    )
    rows: list[dict[Any, Any]] = table.astype(object).where(table.notna(), None).to_dict("records")
    return [
        Profile(r["provider"], r["licence"], r["price"], r["retired"] is not None, bool(r["private"])) for r in rows
    ]


def under_codenames(log: VoteLog, models: pd.DataFrame) -> tuple[VoteLog, pd.DataFrame]:
    """Renames the private models before anything is computed, so that no table, warning or finding can name one."""
    private = models[is_private(models)]
    given = private["codename"] if "codename" in private else [None] * len(private)
    codenames = {
        name: code if isinstance(code, str) else f"unpublished variant {number}"
        for number, (name, code) in enumerate(zip(private.index, given, strict=True), 1)
    }
    sides = {
        side: log.table[side].cat.rename_categories(lambda n: codenames.get(n, n)) for side in ("model_a", "model_b")
    }
    hidden = [name.casefold() for name in codenames]
    warnings = tuple(text for text in log.warnings if not any(name in text.casefold() for name in hidden))
    return replace(log, table=log.table.assign(**sides), warnings=warnings), models.rename(index=codenames)


def published_siblings(models: pd.DataFrame) -> dict[str, str]:
    """For each private model, the variant of its family whose publication discloses it, if there is one."""
    private, kin = is_private(models), kinship(models)
    submitted = models["submitted"] if "submitted" in models else pd.Series(pd.NaT, models.index, "datetime64[us, UTC]")
    found = {}
    for name in models.index[private]:
        published = models["published"][~private & (kin == kin[name])]
        later = published[~(published <= submitted[name]) & ~(published <= submitted[published.index])]
        if len(later):
            found[name] = str(later.idxmin())
    return found
