"""`python -m ranking.audit`: what could be wrong with a board."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from ranking import cli
from ranking.audit.evidence import Evidence
from ranking.audit.runner import AUDITS, audit_evidence, chosen, columns_for
from ranking.logs.models import model_table
from ranking.report.audit_text import format_audits
from ranking.report.text import Format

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
    form: cli.FormatOption = Format.TABLE,
    columns: cli.ColumnOption = None,
    skip_invalid: cli.SkipInvalidOption = False,
) -> None:
    """Audit a board for lucky submissions, uneven sampling, rigging and other biases."""
    with cli.reporting():
        names = chosen(only)
        log = cli.open_log(votes, database, columns, skip_invalid, columns_for(names))
        evidence = Evidence(log.table, model_table(models, log, battle_counts="sampling" in names), benchmark)
        with cli.progress("Auditing", len(names)) as advance:
            report = audit_evidence(evidence, names, advance)
    typer.echo(format_audits(report, form, everything))
    cli.warn(log.warnings)
    if strict and report.flagged:
        raise typer.Exit(1)


if __name__ == "__main__":
    app(prog_name="python -m ranking.audit")
