"""`python -m ranking.agree`: a model judge against people."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ranking import cli
from ranking.board.settings import Settings
from ranking.errors import InputError
from ranking.logs.database import is_database
from ranking.opinions.agreement import COLUMNS, JUDGE_COLUMNS, Agreement, agreement
from ranking.opinions.matching import read_verdicts
from ranking.report.text import Format, as_csv, as_json, grid

_LABELS = {
    "agreement": "Agrees with a human vote",
    "agreement_without_ties": "  where neither is a tie",
    "human_agreement": "People agree with each other (the ceiling)",
    "human_agreement_without_ties": "  where neither is a tie",
    "kappa": "Cohen's kappa (0 is chance)",
    "rank_correlation": "Rank correlation of the two boards",
    "consistency": "Keeps its verdict after a swap",
    "prefers_first": "Picks the first answer",
    "prefers_longer": "Picks the longer answer",
    "people_prefer_longer": "  as people do",
    "prefers_own": "Picks its own model",
    "people_prefer_own": "  as people do",
}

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
    skip_invalid: cli.SkipInvalidOption = False,
) -> None:
    """Measure a model judge's verdicts against human votes on the same battles."""
    with cli.reporting():
        settings = Settings(rounds=rounds, seed=seed)
        log = cli.open_log([votes] if votes else None, database, columns, skip_invalid, COLUMNS)
        if votes and not judge_votes and not is_database(votes):
            raise InputError("Name the judge's verdicts too, after the votes.")
        result = agreement(
            log, read_verdicts(judge_votes or votes or database, JUDGE_COLUMNS, judge_name), settings, own_model
        )
    typer.echo(as_json(result.to_dict()) if form is Format.JSON else _table(result, form))
    cli.warn(log.warnings)


def _table(result: Agreement, form: Format) -> str:
    if not result.figures:
        return (
            f"None of the judge's {result.counts['unparsed']:,} verdicts could be parsed. Try a stronger model or "
            "a simpler rubric."
        )
    figures = {name: result.figures[name] for name in _LABELS if name in result.figures}
    if form is Format.CSV:
        return as_csv(
            [dict(zip(("measure", "estimate", "lower", "upper"), (k, *v), strict=True)) for k, v in figures.items()]
        )
    shown = [
        [format(x, ".2f" if name in {"kappa", "rank_correlation"} else ".1%") for x in own]
        for name, own in figures.items()
    ]
    columns = {
        "The judge": [_LABELS[name] for name in figures],
        "Estimate": [value for value, _, _ in shown],
        "95% interval": [f"{lower} to {upper}" for _, lower, upper in shown],
    }
    summary = "{pairs:,} of {votes:,} human votes, on {battles:,} battles, have a model-labelled verdict".format(
        **result.counts
    )
    unparsed = f" Verdicts that could not be parsed: {result.counts['unparsed']:,}." * bool(result.counts["unparsed"])
    return f"{grid(columns, form, left={'The judge'})}\n\n{summary}, matched by {result.key}.{unparsed}"


if __name__ == "__main__":
    app(prog_name="python -m ranking.agree")
