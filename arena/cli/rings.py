"""`arena rings`."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from arena.cli.common import NO_REASON, Reason, database_flag, is_for_reading, opened, start_of
from arena.cli.imports import say_waiting
from arena.clock import now
from arena.errors import SetupError
from arena.records import Verdict
from arena.store import Store
from arena.store.vote_rulings import InForce, Ruling
from ranking.cli import DEFAULT_DATABASE, DatabaseOption, Format, FormatOption, new_app, print_lines, print_rows, say
from ranking.toolkit import FlaggedGroup, GroupedBy, flagged_groups, plural

Model = Annotated[str, typer.Argument(help="The model, as `arena rings list` names it.")]
Models = Annotated[list[str], typer.Argument(help="One model or several, as `arena rings list` names them.")]
By = Annotated[GroupedBy | None, typer.Option(help="Only its groups of this kind. Default: all of them.")]

_RING = "in_rings"  # as a reason for exclusion
_NOTHING = "No group is flagged or excluded. `python -m ranking.audit` says what the votes are enough to show."

app = new_app("See the groups of votes that the rings audit flags, and set them aside.")


@app.command("list")
def list_rings(database: DatabaseOption = DEFAULT_DATABASE, form: FormatOption = Format.TABLE) -> None:
    """List the flagged groups, strongest first, and then the exclusions in force."""
    with opened(database) as store:
        rows = [_flagged_row(group) for group in _flagged(store)]
        rows += [_excluded_row(store, ruling) for ruling in store.vote_rulings.in_force(_RING)]
    rows = [row for row in rows if row["votes"]]  # an exclusion's can all have been erased or replaced
    print_rows(rows, form, _NOTHING)


@app.command()
def battles(
    model: Model, by: By = None, database: DatabaseOption = DEFAULT_DATABASE, form: FormatOption = Format.TABLE
) -> None:
    """List the battles of a model's flagged and excluded groups, oldest first. JSON and CSV have whole prompts."""
    choice = _Choice(model, by)
    with opened(database) as store:
        groups = choice.among(_flagged(store))
        rulings = choice.excluded(store)
        if not groups and not rulings:
            raise choice.not_found("flagged or excluded")
        vote_ids = store.vote_rulings.vote_ids(rulings).union(*(group.vote_ids for group in groups))
        rows = [_battle_row(vote, choice) for vote in store.vote_rulings.votes(vote_ids)]
    if is_for_reading(form):
        rows = [row | {"prompt": start_of(row["prompt"] or "")} for row in rows]
    print_rows(rows, form, "All of those votes have been erased or removed.")
    for group in groups:
        say([group.summary])


@app.command()
def exclude(
    models: Models, by: By = None, reason: Reason = NO_REASON, database: DatabaseOption = DEFAULT_DATABASE
) -> None:
    """Leave the votes of these models' flagged groups out of the standings, honest ones too. They are kept."""
    with opened(database) as store, store.vote_rulings.choosing(now(), say_waiting) as editor:
        flagged = _flagged(store)
        groups = []
        for choice in _choices(models, by):
            chosen = choice.among(flagged)
            if not chosen:
                raise choice.already_excluded() if choice.excluded(store) else choice.not_found("flagged")
            groups += chosen
        editor.exclude(_rulings_on(groups, reason), now())
        votes = store.vote_rulings.tally({vote_id for group in groups for vote_id in group.vote_ids}).excluded
    names = dict.fromkeys(group.model for group in groups)
    undo = shlex.join(["arena", "rings", "restore", *names, *(["--by", by] if by else [])]) + database_flag(database)
    print_lines([f"Excluded {plural(votes, 'vote')} in {plural(len(groups), 'group')}. To undo: {undo}"])


@app.command()
def restore(
    models: Models, by: By = None, reason: Reason = NO_REASON, database: DatabaseOption = DEFAULT_DATABASE
) -> None:
    """Count the votes of these models' excluded groups again."""
    with opened(database) as store:
        rulings = []
        for choice in _choices(models, by):
            chosen = choice.excluded(store)
            if not chosen:
                raise choice.not_found("excluded")
            rulings += chosen
        vote_ids = store.vote_rulings.vote_ids(rulings)
        store.vote_rulings.lift(rulings, reason, now())
        votes = store.vote_rulings.tally(vote_ids)
    typer.echo(f"Restored {plural(votes.counted, 'vote')}.")
    if votes.excluded:
        typer.echo(f"Another exclusion still covers {plural(votes.excluded, 'vote')}.")


@dataclass(frozen=True)
class _Choice:
    """The groups that a command was asked about."""

    model: str
    by: GroupedBy | None

    def names(self, model: str) -> bool:
        return model.casefold() == self.model.casefold()

    def among(self, groups: Sequence[FlaggedGroup]) -> list[FlaggedGroup]:
        return [group for group in groups if self._takes(group.model, group.by)]

    def excluded(self, store: Store) -> list[InForce]:
        return [ruling for ruling in store.vote_rulings.in_force(_RING) if self._takes(ruling.subject, ruling.kind)]

    def not_found(self, status: str) -> SetupError:
        kind = f" by {self.by}" if self.by else ""
        return SetupError(f'"{self.model}" has no {status} group{kind}. `arena rings list` shows those that there are.')

    def already_excluded(self) -> SetupError:
        return SetupError(f'"{self.model}" has no flagged group that is not already excluded.')

    def _takes(self, model: str, kind: str) -> bool:
        return self.names(model) and self.by in {None, kind}


def _choices(models: Sequence[str], by: GroupedBy | None) -> list[_Choice]:
    """One for each model, however often it is named."""
    return list({model.casefold(): _Choice(model, by) for model in models}.values())


def _flagged(store: Store) -> list[FlaggedGroup]:
    return flagged_groups(store.path) if store.logs.has_votes() else []


def _rulings_on(groups: Sequence[FlaggedGroup], reason: str) -> dict[Ruling, list[int]]:
    """One for each kind of group. A group's summary is not recorded, since it can name a voter who is later erased."""
    vote_ids: dict[Ruling, list[int]] = defaultdict(list)
    for group in groups:
        ruling = Ruling(excluded_as=_RING, subject=group.model, kind=group.by, reason=reason)
        vote_ids[ruling] += group.vote_ids
    return vote_ids


def _flagged_row(group: FlaggedGroup) -> dict[str, Any]:
    return {
        "status": "flagged",
        "model": group.model,
        "by": group.by.value,
        "votes": round(group.votes),
        "points": round(group.points, 1),
        "since": None,
        "why": group.summary,
    }


def _excluded_row(store: Store, ruling: InForce) -> dict[str, Any]:
    return {
        "status": "excluded",
        "model": ruling.subject,
        "by": ruling.kind,
        "votes": store.vote_rulings.tally(store.vote_rulings.vote_ids([ruling])).excluded,
        "points": None,
        "since": ruling.time,
        "why": ruling.reason,
    }


def _battle_row(vote: dict[str, Any], choice: _Choice) -> dict[str, Any]:
    """A vote from the side of the chosen model."""
    own_side, other_side = (Verdict.A, Verdict.B) if choice.names(vote["model_a"]) else (Verdict.B, Verdict.A)
    results: dict[str, str] = {own_side: "won", other_side: "lost"}
    return {
        **{name: vote[name] for name in ("vote_id", "battle_id", "time", "voter", "network")},
        "opponent": vote[other_side],
        "result": results.get(vote["winner"], vote["winner"]),
        **{name: vote[name] for name in ("count", "excluded", "prompt")},
    }
