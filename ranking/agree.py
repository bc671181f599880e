"""`python -m ranking.agree`: a model judge against people."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ranking import cli
from ranking.board.settings import Settings
from ranking.errors import InputError
from ranking.logs.tables.database import is_database
from ranking.opinions.agreement import COLUMNS, JUDGE_COLUMNS, agreement
from ranking.opinions.matching import read_verdicts
from ranking.report.agreement_text import format_agreement
from ranking.report.text import Format

app = cli.new_app()


@app.command()
def agree(
    votes: Annotated[Path | None, Argument(help="The human votes. Default: the database.")] = None,
    judge_votes: Annotated[Path | None, Argument(help="The judge's verdicts. Default: those in the database.")] = None,
    database: cli.DatabaseOption = cli.DEFAULT_DATABASE,
    judge_name: cli.JudgeNameOption = None,
    own_model: Annotated[str | None, Option(help="The judge's name among the models, if it competes.")] = None,
    rounds: Annotated[int, Option(help="Bootstrap rounds.")] = 1000,
    seed: Annotated[int, Option(help="For the rounds.")] = 0,
    form: cli.FormatOption = Format.TABLE,
    columns: cli.ColumnOption = None,
    winners: cli.WinnerOption = None,
    encoding: cli.EncodingOption = cli.UTF8,
    skip_invalid: cli.SkipInvalidOption = False,
) -> None:
    """Measure a model judge's verdicts against human votes on the same battles."""
    with cli.reporting():
        settings = Settings(rounds=rounds, seed=seed)
        paths = [votes] if votes else None
        log = cli.open_log(paths, database, columns, skip_invalid, COLUMNS, winners, encoding)
        if votes and not judge_votes and not is_database(votes):
            raise InputError("Name the judge's verdicts too, after the votes.")
        verdicts = read_verdicts(judge_votes or votes or database, JUDGE_COLUMNS, judge_name, beside=log)
        result = agreement(log, verdicts, settings, own_model)
    typer.echo(format_agreement(result, form))
    cli.say([*log.reading, *verdicts.reading])
    cli.warn(dict.fromkeys([*log.warnings, *verdicts.warnings]))


if __name__ == "__main__":
    cli.run(app, "python -m ranking.agree")
