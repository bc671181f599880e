"""`python -m ranking.fit`: standings from vote logs."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from ranking import cli
from ranking.board.build import build_standings
from ranking.board.settings import BothBad, Cluster, Intervals, Method, Settings, parse_anchor
from ranking.logs.models import model_table
from ranking.opinions.benchmark_files import is_benchmark_file, read_benchmarks
from ranking.opinions.benchmarks import with_benchmarks
from ranking.opinions.matching import KEYS, read_verdicts
from ranking.report import content
from ranking.report.text import Format, format_standings

VERIFY_TOLERANCE = 0.01  # points

app = cli.new_app()


@app.command()
def fit(
    votes: cli.VotesArgument = None,
    database: cli.DatabaseOption = cli.DEFAULT_DATABASE,
    form: cli.FormatOption = Format.TABLE,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Also publish a static site there, as with --public.")
    ] = None,
    method: Annotated[Method, Option(help="The model to fit.")] = Method.BRADLEY_TERRY,
    ci: Annotated[Intervals, Option(help="How to make the intervals.")] = Intervals.BOOTSTRAP,
    rounds: Annotated[int, Option(help="Bootstrap rounds.")] = 1000,
    seed: Annotated[int, Option(help="For the rounds. Scores do not depend on it.")] = 0,
    confidence: Annotated[float, Option(help="Of the intervals and rank ranges.")] = 0.95,
    cluster: Annotated[Cluster | None, Option(help="What to resample. Default: voters if enough, else votes.")] = None,
    anchor: Annotated[str | None, Option(metavar="MODEL=SCORE", help="Shift the scale to fix one score.")] = None,
    both_bad: Annotated[BothBad, Option(help='What a "both bad" verdict counts as.')] = BothBad.TIE,
    style_control: Annotated[bool, Option("--style-control", help="Hold length and Markdown equal.")] = False,
    position_control: Annotated[bool, Option("--position-control", help="Allow for a favoured side.")] = False,
    reweight: Annotated[bool, Option("--reweight", help="Undo the uneven sampling of pairs.")] = False,
    min_votes: Annotated[int, Option(help="A model with fewer is provisional.")] = 30,
    category: Annotated[str | None, Option(help="Only votes in this category.")] = None,
    language: Annotated[str | None, Option(help="Only votes in this language.")] = None,
    since: Annotated[str | None, Option(metavar="DATE", help="Only votes from this UTC date or time on.")] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="Only votes up to and including it.")] = None,
    models: cli.ModelsOption = None,
    public: Annotated[bool, Option("--public", help="Leave unpublished models off the board, and unnamed.")] = False,
    judge: Annotated[Path | None, Option(help="A model judge's verdicts, with which to narrow the intervals.")] = None,
    judge_name: cli.JudgeNameOption = None,
    benchmarks: Annotated[list[Path] | None, Option(help="Scores to compare with: tables, or harness results.")] = None,
    baseline: Annotated[str | None, Option(metavar="MODEL", help="Also give each model's win rate against it.")] = None,
    columns: cli.ColumnOption = None,
    skip_invalid: cli.SkipInvalidOption = False,
    verify: Annotated[bool, Option("--verify", help="Refit with choix; exit with 1 if the scores differ.")] = False,
) -> None:
    """Rank models from pairwise votes, with intervals and rank ranges."""
    with cli.reporting():
        settings = Settings(
            method=method,
            ci=ci,
            rounds=rounds,
            seed=seed,
            confidence=confidence,
            cluster=cluster,
            anchor=parse_anchor(anchor),
            both_bad=both_bad,
            style_control=style_control,
            position_control=position_control,
            reweight=reweight,
            min_votes=min_votes,
            category=category,
            language=language,
            since=since,
            until=until,
            verify=verify,
            public=public or bool(out),
            baseline=baseline,
        )
        optional = settings.columns() | (content.COLUMNS if out else set()) | set(KEYS if judge else ())
        # --benchmarks takes several paths, which arrive as arguments when the shell expands a pattern.
        further = [path for path in (votes or [])[1:] if benchmarks and (path.is_dir() or is_benchmark_file(path))]
        log = cli.open_log(
            [path for path in votes or [] if path not in further], database, columns, skip_invalid, optional
        )
        table = model_table(models, log, battle_counts=bool(out))
        verdicts = read_verdicts(judge, settings.columns(), judge_name) if judge else None
        scores = read_benchmarks([*benchmarks, *further]) if benchmarks else None
        with cli.progress("Resampling", rounds) as advance:
            standings = build_standings(log, settings, table, advance, verdicts)
            standings = standings if scores is None else with_benchmarks(standings, scores)
            if out:
                from ranking.report.site import publish  # the charting library is slow to import

                publish(out, content.gather(standings, log, settings, table), log, models)
    typer.echo(format_standings(standings, form))
    cli.warn(standings.warnings)
    if verify and standings.method["verify_difference"] > VERIFY_TOLERANCE:
        cli.warn([f"choix disagrees by {standings.method['verify_difference']:.3f} points."])
        raise typer.Exit(1)


if __name__ == "__main__":
    app(prog_name="python -m ranking.fit")
