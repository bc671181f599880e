"""`arena battles`."""

import json
import shlex
from collections.abc import Iterator
from typing import Annotated

import typer

from arena.cli.common import (
    NO_REASON,
    BattleArgument,
    Reason,
    TextFormat,
    TextFormatOption,
    database_flag,
    is_for_reading,
    opened,
    start_of,
    voter_id,
)
from arena.clock import now
from arena.config.categories import label_name
from arena.errors import SetupError
from arena.records import SIDES
from arena.store.review import Row
from arena.store.search import Wanted
from ranking.cli import (
    DEFAULT_DATABASE,
    DatabaseOption,
    Format,
    FormatOption,
    new_app,
    print_lines,
    print_rows,
    say,
    warn,
)

_FACTS = {
    "time": "Time",
    "source": "Source",
    "voter": "Voter",
    "model_a": "Model A",
    "model_b": "Model B",
    "state": "State",
    "winner": "Verdict",
    "reason_tags": "Tags",
    "reason_note": "Note",
    "excluded": "Excluded as",
    "category": "Category",
    "category_by": "Category by",
    "language": "Language",
    "language_by": "Language by",
    "topic": "Topic",
    "notice": "Notice",
    "report": "Report",
    "report_reason": "Reported for",
    "set_aside": "Set aside for",
}
_LABEL_CHARS = max(map(len, _FACTS.values())) + 2
_MARGIN = "  | "  # so that nobody's text can pass for ours

app = new_app("Find and read battles, correct their labels, and set them aside.")


def _as_label(text: str | None) -> str | None:
    try:
        return None if text is None else label_name(text)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from error


@app.command()
def show(
    battle: BattleArgument, database: DatabaseOption = DEFAULT_DATABASE, form: TextFormatOption = TextFormat.TABLE
) -> None:
    """Print a whole battle, with the models' real names and their reasoning."""
    with opened(database) as store:
        found = store.review.battle(store.review.whole_id(battle))
    if form is TextFormat.JSON:
        typer.echo(json.dumps(found, indent=2))
    else:
        print_lines(_lines(found))


@app.command()
def find(
    words: Annotated[
        list[str] | None, typer.Argument(help="Each must be in a prompt or an answer. Quote a phrase.")
    ] = None,
    model: Annotated[str | None, typer.Option(help="Only this model's.")] = None,
    voter: Annotated[str | None, typer.Option(help="Only this voter's, by id or by sign-in or invited name.")] = None,
    most: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many to list.")] = 20,
    database: DatabaseOption = DEFAULT_DATABASE,
    form: FormatOption = Format.TABLE,
) -> None:
    """List battles, newest first. Letter case and accents make no difference."""
    with opened(database) as store:
        if voter:
            voter = voter_id(store, voter)
            store.voters.check_is_known(voter)
        wanted = Wanted(words=words or (), model=model, voter=voter, most=most)
        rows = store.search.find(wanted)
    if is_for_reading(form):
        rows = [row | {"prompt": start_of(row["prompt"] or "")} for row in rows]
    print_rows(rows, form, "No battle matches.")
    if len(rows) == most:
        say([f"These are the latest {most:,}. --most lists more."])


@app.command()
def label(
    battle: BattleArgument,
    category: Annotated[str | None, typer.Option(help="A name of up to 40 characters.", callback=_as_label)] = None,
    language: Annotated[str | None, typer.Option(help="A code, such as en.", callback=_as_label)] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Take back what was set.")] = False,
    database: DatabaseOption = DEFAULT_DATABASE,
) -> None:
    """Set a battle's category or language. `arena label` leaves those as they are."""
    with opened(database) as store:
        if bool(category or language) == clear:
            raise SetupError("Give --category, --language or both, or else --clear.")
        battle_id = store.review.whole_id(battle)
        if clear:
            store.labels.uncorrect(battle_id)
            typer.echo("Cleared.")
            return
        rows = store.labels.correct(battle_id, category, language)
    typer.echo("Labelled.")
    if rows > 1:
        warn([f"{rows:,} votes have that id, and all of them have the label."])


@app.command("set-aside")
def set_aside(battle: BattleArgument, reason: Reason = NO_REASON, database: DatabaseOption = DEFAULT_DATABASE) -> None:
    """Take a battle off the board and out of every export, and close any report of it. It is kept."""
    with opened(database) as store:
        battle_id = store.review.whole_id(battle)
        rows = store.set_aside.add(battle_id, reason, now())
    undo = f"arena battles restore {shlex.quote(battle_id)}{database_flag(database)}"
    print_lines([f"Set aside. Sites and exports that were written before still have it. To undo: {undo}"])
    if rows > 1:
        warn([f"{rows:,} votes have that id, and all of them are set aside."])


@app.command()
def restore(battle: BattleArgument, reason: Reason = NO_REASON, database: DatabaseOption = DEFAULT_DATABASE) -> None:
    """Bring back a battle that was set aside."""
    with opened(database) as store:
        battle_id = store.review.whole_id(battle)
        store.set_aside.restore(battle_id, reason, now())
        is_reported = store.review.battle(battle_id)["report"] == "open"
    typer.echo("Restored. Its report is open again." if is_reported else "Restored.")


@app.command("list-aside")
def list_aside(database: DatabaseOption = DEFAULT_DATABASE, form: FormatOption = Format.TABLE) -> None:
    """List the battles that are set aside, and why."""
    with opened(database) as store:
        print_rows(store.set_aside.all(), form, "No battle is set aside.")


def _lines(battle: Row) -> Iterator[str]:
    yield f"{'Battle':{_LABEL_CHARS}}{battle['battle_id']}"
    for name, label in _FACTS.items():
        if battle[name]:
            yield f"{label:{_LABEL_CHARS}}{' '.join(battle[name].split())}"
    for number, turn in enumerate(battle["turns"], 1):
        dropped = f" ({turn['dropped']}, so no part of the vote)" if turn["dropped"] else ""
        yield from _block(f"Prompt {number}{dropped}", turn["prompt"] or "")
        for side in SIDES:
            if turn[side]:
                yield from _answer(f"{side.upper()}, {battle[f'model_{side}']}", turn[side])


def _answer(heading: str, answer: Row) -> Iterator[str]:
    if answer.get("reasoning"):
        yield from _block(f"{heading}, reasoning", answer["reasoning"])
    yield from _block(heading + _ending(answer), answer["text"])


def _ending(answer: Row) -> str:
    if answer.get("failure"):
        return f" (failed: {answer['failure']}, {answer['failure_detail']})"
    reason = answer.get("finish_reason", "stop")
    return "" if reason == "stop" else f" (cut off: {reason or 'not finished'})"


def _block(heading: str, text: str) -> Iterator[str]:
    yield from ("", heading)
    yield from (_MARGIN + line.expandtabs(4) for line in text.splitlines())
