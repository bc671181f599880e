"""Decides, from a source's header alone, which layout it has and which of its columns is which of ours."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ranking.logs.columns import ORIGINS, origin
from ranking.logs.layouts import OURS, recognise
from ranking.logs.layouts.layout import Layout
from ranking.logs.request import Request
from ranking.logs.tables.table import MissingColumnError, listed_keys
from ranking.logs.verdicts import VERDICT_COLUMNS

_SIDES = ("model_a", "model_b")
# Other names for columns that a layout is known by. Each set is taken only whole, and only if ours are absent.
_OTHER_NAMES: Mapping[tuple[str, ...], tuple[tuple[str, ...], ...]] = {
    _SIDES: (
        ("left", "right"),
        ("model_a_name", "model_b_name"),
        ("model_1", "model_2"),
        ("model1", "model2"),
    ),
    ("winner", "loser"): (("winner_name", "loser_name"), ("chosen_model", "rejected_model")),
    ("winner",): (("choice",), ("label",)),
    ("score_a", "score_b"): (("score_1", "score_2"), ("score1", "score2")),
    ("wins_a", "wins_b"): (("wins_1", "wins_2"), ("wins1", "wins2"), ("win1", "win2"), ("a_wins", "b_wins")),
    ("ties",): (("tie",), ("draws",), ("draw",)),
}
_TALLIES = ("votes", "tally", "counts", "freq", "frequency", "n_votes", "num_votes", "vote_count")
_PERHAPS_TALLIES = (*_TALLIES, "n", "number", "weight", "wins", "games", "battles", "matches", "times", "total")


class NoLayoutError(MissingColumnError):
    """A source's columns are those of no layout."""


@dataclass(frozen=True)
class Plan:
    """How to read one source."""

    layout: Layout
    columns: Mapping[str, str]  # the source's own key for each column to load, the layout's required ones first
    roles: Mapping[str, str]  # what each own key that is loaded is read as
    doubtful_tally: str | None = None  # the own key of a column that is not used, and may hold counts

    @property
    def sides(self) -> tuple[str, str]:
        """The source's own keys for the two models' columns."""
        side_a, side_b = (self.columns.get(side, side) for side in _SIDES)
        return side_a, side_b


def plan_for(keys: Collection[str], request: Request) -> Plan:
    """Loads only the columns that the request needs. Raises `MissingColumnError` if the keys are no vote log's."""
    own = own_keys(keys, request)
    layout = recognise(own, named=request.names)
    if layout is None:
        raise _no_layout(own, keys)
    for ours, theirs in layout.names.items():
        own = _with_names(own, (ours,), (theirs,), request)
    if layout.is_tally:
        own = {name: theirs for name, theirs in own.items() if name not in ("count", *ORIGINS["battle_id"])}
    elif "battle_id" not in own and origin("voter", own) is None:  # else a row is likely to be one vote after all
        for tally in _TALLIES:
            own = _with_names(own, ("count",), (tally,), request)

    roles = {name: name for name in (*layout.required, *layout.optional) if name in own}
    for name in (*VERDICT_COLUMNS, *sorted(request.optional)):
        source = origin(name, own)
        if source is not None:
            roles.setdefault(source, source if source in ORIGINS else name.removesuffix("_digest"))
    is_counted = layout.is_tally or "count" in own or "count" in request.names
    return Plan(
        layout=layout,
        columns={name: own[name] for name in roles},
        roles={own[name]: role for name, role in roles.items()},
        doubtful_tally=None if is_counted else next((name for name in _PERHAPS_TALLIES if name in own), None),
    )


def own_keys(keys: Collection[str], request: Request) -> dict[str, str]:
    """Maps each key that the source has, once the user's names and the usual others are applied, to its own key."""
    own = _renamed(keys, request)
    for ours, others in _OTHER_NAMES.items():
        for theirs in others:
            own = _with_names(own, ours, theirs, request)
    for side, other in (_SIDES, _SIDES[::-1]):
        if side in own and other in own and own[side] == own.get("winner"):  # so the sides say only who won
            own["loser"] = own.pop(other)
            del own[side]
    return own


def _renamed(keys: Collection[str], request: Request) -> dict[str, str]:
    """Applies the user's names. An empty one says that the source has no such column, under any name."""
    names = {ours: theirs for ours, theirs in request.names.items() if theirs}
    if request.names_are_hints:
        names = {ours: theirs for ours, theirs in names.items() if theirs in keys and ours not in keys}
    missing = [theirs for theirs in names.values() if theirs not in keys]
    if missing:
        fault = f'there is no column "{missing[0]}" among: {listed_keys(keys)}.'
        raise MissingColumnError(fault, matched=len(names) - len(missing))
    absent = {name for ours, theirs in request.names.items() if not theirs for name in ORIGINS.get(ours, (ours,))}
    unchanged = {own: own for own in keys if own not in names.values() and own not in absent}
    return unchanged | names


def _with_names(
    own: dict[str, str], ours: tuple[str, ...], theirs: tuple[str, ...], request: Request
) -> dict[str, str]:
    """Takes the columns `theirs` for `ours`, if it has all of those, and neither it nor the user has any of these."""
    is_taken = any(name in own or request.names.get(name) == "" for name in ours)
    if is_taken or not all(name in own for name in theirs):
        return own
    others = {name: own_key for name, own_key in own.items() if name not in theirs}
    return others | {our_name: own[their_name] for our_name, their_name in zip(ours, theirs, strict=True)}


def _no_layout(own: Mapping[str, str], keys: Collection[str]) -> NoLayoutError:
    missing = [name for name in OURS.required if name not in own]
    fault = f"there is no {' or '.join(missing)} column among: {listed_keys(keys)}."
    return NoLayoutError(fault, matched=len(OURS.required) - len(missing))
