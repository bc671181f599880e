"""`arena export`, `arena import` and `arena forget`."""

import secrets
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from arena.cli.moderation import Voter
from arena.cli.upkeep import opened
from arena.errors import SetupError
from arena.export.layouts import SHAPES, Layout
from arena.export.run import Export, write_export
from arena.importing import COLUMNS, rows_to_store
from arena.store.logs import Filters
from ranking import cli
from ranking.board.selection import period
from ranking.cli import DEFAULT_DATABASE, DatabaseOption
from ranking.logs.columns import ORIGINS
from ranking.wording import plural


def export(
    file: Annotated[Path, Argument(help="Ends in .csv, .jsonl or .parquet.")],
    layout: Annotated[Layout, Option(help="Which columns to write.")] = Layout.ARENA,
    with_text: Annotated[bool, Option("--with-text", help="Include prompts and answers, masked.")] = False,
    unvoted: Annotated[bool, Option("--unvoted", help="Include battles that got no vote.")] = False,
    since: Annotated[str | None, Option(metavar="DATE", help="Only from this UTC date or time on.")] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="Only up to and including it.")] = None,
    models: Annotated[list[str] | None, Option("--model", help="Only battles of this model. Can be repeated.")] = None,
    category: Annotated[str | None, Option(help="Only this category.")] = None,
    salt: Annotated[
        str | None, Option(help="Keeps voters' pseudonyms the same across exports. Default: random.")
    ] = None,
    judge: Annotated[str | None, Option(metavar="MODEL", help="This judge's verdicts, in place of the votes.")] = None,
    name_private: Annotated[bool, Option("--name-private", help="Give unpublished models their real names.")] = False,
    database: DatabaseOption = DEFAULT_DATABASE,
) -> None:
    """Write the votes as they are at one moment, with the model table and a data card beside them."""
    with opened(database) as store:
        if layout is Layout.PREFERENCE and not with_text:
            raise SetupError("--layout preference is made of text, so it needs --with-text.")
        if judge and (with_text or unvoted or layout is not Layout.ARENA):
            raise SetupError("--judge cannot be combined with --with-text, --unvoted or --layout.")
        start, end = period("--since", since)[0] if since else None, period("--until", until)[1] if until else None
        asked = {"since": since, "until": until, "category": category, "judge": judge, "models": models and len(models)}
        words = ", ".join(f"{name}: {value}" for name, value in asked.items() if value)
        plan = Export(file, layout, with_text, name_private, salt or secrets.token_hex(16), words, bool(judge))
        with store.logs.reading(Filters(start, end, models or (), category, unvoted, judge)) as reader:
            if not (total := reader.count()):
                raise SetupError("No vote matches those filters." if words else "There are no votes to export yet.")
            with cli.progress("Exporting", total) as advance:
                rows = write_export(plan, reader, advance)
    typer.echo(f"Wrote {plural(rows, 'row')} to {file}, with {plan.model_table.name} and {plan.card.name}.")
    cli.warn([] if rows else [f"No vote suits this layout. {SHAPES[layout].about}"])


def import_votes(
    file: Annotated[Path, Argument(help="Any vote log that `ranking` reads.")],
    source: Annotated[str, Option(help="A name for where the votes are from.")],
    columns: cli.ColumnOption = None,
    skip_invalid: cli.SkipInvalidOption = False,
    database: DatabaseOption = DEFAULT_DATABASE,
) -> None:
    """Add another log's votes: all of them or none, and never the same ones twice."""
    with cli.reporting(SetupError):
        source = source.strip().casefold()
        if source in {"", "arena"} or not source.isprintable():
            raise SetupError('--source needs a name, other than "arena", which marks this arena\'s own votes.')
        if file.resolve() == database.resolve():
            raise SetupError("A database cannot be imported into itself.")
        log = cli.open_log(
            [file],
            database,
            columns,
            skip_invalid,
            [name for name in [*COLUMNS, "source"] if name in ORIGINS and name not in {"count", "excluded"}],
        )
        if "source" in log.table and (log.table["source"] == "model-labelled").any():
            raise SetupError(f"{file} holds a judge's verdicts, which must not enter the human standings.")
        if "source" in log.table and (log.table["source"] == "simulated").any() and source != "simulated":
            raise SetupError(f"{file} holds simulated votes, which must stay labelled so. Pass --source simulated.")
        names, rows, total = rows_to_store(log, source)
        if not total:
            raise SetupError(f"{file} has no votes to import.")
    with opened(database, create=True) as store:
        added = store.logs.add(names, rows)
    invalid = log.table["count"][log.table["excluded"] == "invalid"].sum()
    cli.warn([*log.warnings, *([f"Left out {plural(invalid, 'invalid vote')}."] if invalid else [])])
    typer.echo(
        f"Imported {plural(added, 'row')} as {source}"
        + (f"; {total - added:,} were there already." if added < total else ".")
    )


def forget(voter: Voter, database: DatabaseOption = DEFAULT_DATABASE) -> None:
    """Erase a voter's battles and votes, at their request. This cannot be undone."""
    with opened(database) as store:
        erased = store.erase(voter, datetime.now(UTC))
        if not erased:
            raise SetupError(f'There are no battles of a voter "{voter}". Volunteers find their id in the History tab.')
        gone = store.scrub(thoroughly=True)
    typer.echo(f"Erased {plural(erased, 'battle')}. Earlier backups and exports still hold them.")
    cli.warn([] if gone else ["Another program is reading the database, so the text stays in its -wal file for now."])
