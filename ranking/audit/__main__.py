"""`python -m ranking.audit`: what could be wrong with a board."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from ranking import cli
from ranking.audit.runner import AUDITS, audit_log, chosen, columns_for
from ranking.report.audit_text import format_audits

app = cli.new_app()


@app.command()
def audit(
    votes: cli.VotesArgument = None,
    database: cli.DatabaseOption = cli.DEFAULT_DATABASE,
    models: cli.ModelsOption = None,
    only: Annotated[list[str] | None, Option(metavar="NAME", help=f"Run just this: {', '.join(AUDITS)}.")] = None,
    benchmark: Annotated[Path | None, Option(exists=True, help="A test set to look for among the prompts.")] = None,
    strict: Annotated[bool, Option("--strict", help="Exit with 1 if any audit is flagged.")] = False,
    everything: Annotated[bool, Option("--all", help="List every finding, as JSON and CSV always do.")] = False,
    form: cli.FormatOption = cli.Format.TABLE,
    columns: cli.ColumnOption = None,
    winners: cli.WinnerOption = None,
    encoding: cli.EncodingOption = cli.UTF8,
    skip_invalid: cli.SkipInvalidOption = False,
) -> None:
    """Audit a board for lucky submissions, uneven sampling, rigging and other biases."""
    with cli.reporting():
        names = chosen(only)
        log = cli.open_log(votes, database, columns, skip_invalid, columns_for(names), winners, encoding)
        with cli.progress("Auditing", len(names)) as advance:
            results = audit_log(log, models, names, benchmark, advance)
    typer.echo(format_audits(results, form, everything))
    cli.say(log.reading)
    cli.warn(log.warnings)
    if strict and any(result.flagged for result in results):
        raise typer.Exit(1)


if __name__ == "__main__":
    cli.run(app, "python -m ranking.audit")
