"""Who may be named, to whom. Nothing else in the arena decides it.

A maintainer sees everything. A voter learns nothing of a battle's models until the vote. To a voter and to the public,
an unpublished model is its codename; what more the public may know is `ranking`'s `Disclosure`, by which the standings
are masked too. The public sees a voter as a pseudonym.
"""

import hmac
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from arena.models.entrant import Entrant
from arena.models.mentions import hints_at_any, introduces_itself, mentions_any
from ranking.toolkit import Disclosure, choices

Row = Mapping[str, Any]
"""A model, with the columns of a model table."""

_PSEUDONYM_CHARS = 16


@dataclass(frozen=True)
class Identity:
    """What a voter is told of a model."""

    name: str | None = None
    provider: str | None = None
    licence: str | None = None
    is_codename: bool = False

    @property
    def shows_reasoning(self) -> bool:
        """Models often say in their reasoning who they are."""
        return self.name is not None and not self.is_codename


def shown_to_voter(entrant: Entrant, codename: str | None, has_voted: bool) -> Identity:
    """`codename` is None for a model that is published."""
    if not has_voted:
        return Identity()
    if codename:
        return Identity(codename, is_codename=True)
    return Identity(entrant.name, entrant.provider, entrant.licence)


def pseudonym(voter: str, salt: str) -> str:
    """What the public knows a voter as. Two salts give pseudonyms that cannot be linked."""
    return hmac.digest(salt.encode(), voter.encode(), "sha256").hex()[:_PSEUDONYM_CHARS]


class PublicView:
    """What the public may see of the models, in an export."""

    def __init__(self, disclosure: Disclosure, descriptions: Iterable[Entrant]) -> None:
        """`descriptions` are all that the config has ever given, since an old alias is still a clue."""
        self._disclosure = disclosure
        self._unpublished = {name.casefold(): name for name in disclosure.codenames}
        self._descriptions: dict[str, list[Entrant]] = defaultdict(list)
        for entrant in descriptions:
            if entrant.name in disclosure.codenames:
                self._descriptions[entrant.name.casefold()].append(entrant)

    @classmethod
    def of(cls, models: Sequence[Row], descriptions: Iterable[Entrant]) -> Self:
        return cls(Disclosure.of(_as_table(models)), descriptions)

    @classmethod
    def unmasked(cls) -> Self:
        """The view for a maintainer who has asked for real names."""
        return cls(Disclosure.of(None), ())

    @property
    def has_secrets(self) -> bool:
        return bool(self._unpublished)

    def name(self, model: str) -> str:
        """The model's public name. An imported log can spell it in another letter case."""
        return self._disclosure.public_name(self._unpublished.get(model.casefold(), model))

    def judge(self, label: str) -> str:
        """The public name of a judge, whose label can end in "+" and the key of its rubric."""
        if label.casefold() in self._unpublished:
            return self.name(label)
        model, plus, rubric = label.rpartition("+")
        return self.name(model) + plus + rubric

    def describe(self, row: Row) -> dict[str, Any]:
        """A row of the model table, under its public name and with its secrets emptied."""
        model = row["model"]
        told = {column: value if self._disclosure.may_tell(model, column) else None for column, value in row.items()}
        return told | {"model": self.name(model)}

    def gives_away(self, text: str, models: Iterable[str]) -> bool:
        """Whether the text of a battle between `models` would reveal an unpublished one.

        Such text must be withheld whole, for the words around a blank would often tell what had filled it.
        """
        if mentions_any(text, self._disclosure.codenames):
            return True
        fought = [entrant for model in models for entrant in self._descriptions.get(model.casefold(), ())]
        return any(hints_at_any(text, _clues(entrant)) or introduces_itself(text, entrant) for entrant in fought)


@dataclass(frozen=True)
class Publication:
    """What publishing a model did to the public board."""

    variants: int  # with votes, that it was chosen from; its score is corrected if they are several
    disclosed: list[str]  # the unpublished variants whose provider, family and score it made known


def publication(name: str, models: Sequence[Row], with_votes: Collection[str]) -> Publication:
    """`models` is the model table once `name` is published."""
    table = _as_table(models)
    names = sorted(with_votes)
    variants = {names[choice.model]: choice.variants for choice in choices(table, names)}
    disclosed = [model for model, sibling in Disclosure.of(table).siblings.items() if sibling == name]
    return Publication(variants.get(name, 1), sorted(disclosed))


def _clues(entrant: Entrant) -> list[str]:
    served_as = entrant.model.rpartition("/")[2]
    clues = [entrant.name, served_as, entrant.provider, entrant.family, entrant.licence, *entrant.aliases]
    return [clue for clue in clues if clue]


def _as_table(models: Sequence[Row]) -> pd.DataFrame:
    columns = ["model", "provider", "family", "codename", "submitted", "published"]
    table = pd.DataFrame(list(models), columns=columns).set_index("model")
    times = {name: pd.to_datetime(table[name], utc=True, format="ISO8601") for name in ("submitted", "published")}
    return table.assign(**times)
