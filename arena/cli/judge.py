"""`arena judge`."""

import asyncio
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from arena import roster
from arena.cli.serve import ConfigOption
from arena.cli.startup import StartupDisplay
from arena.cli.upkeep import opened
from arena.config import Config, load_config
from arena.errors import SetupError
from arena.judging.cases import Rubric
from arena.judging.court import Court, describe_cut_replies
from arena.judging.questions import Question, read_questions
from arena.roster import Entrant
from arena.server import model_pool
from arena.store import Store
from ranking.board.selection import describe_exclusions
from ranking.cli import DEFAULT_DATABASE, DatabaseOption, progress, reporting, warn
from ranking.wording import plural
from serving.toolkit import EngineError


def judge(
    name: Annotated[str, Option("--judge", metavar="MODEL", help="The model in the config that is to judge.")],
    prompts: Annotated[
        Path | None, Option(help="Play these between entrants and judge that, not stored battles.")
    ] = None,
    baseline: Annotated[
        str | None, Option(metavar="MODEL", help="With --prompts: play each against this alone.")
    ] = None,
    rubric: Annotated[Path | None, Option(help="A template with $prompt, $answer_a, $answer_b and $checklist.")] = None,
    concurrency: Annotated[int, Option(min=1, max=1000, help="Requests at once.")] = 8,
    config: ConfigOption = None,
    database: DatabaseOption = DEFAULT_DATABASE,
) -> None:
    """Have a model judge battles in both orders. Run it again to resume."""
    with reporting(SetupError, EngineError):
        settings, template = load_config(config), Rubric.load(rubric)
        entrants = roster.entrants(settings)
        arbiter = _named(name, [*entrants, *roster.entrants(settings, "judge"), *roster.entrants(settings, "guard")])
        if baseline and not prompts:
            raise SetupError("--baseline goes with --prompts.")
        base = _named(baseline, entrants) if baseline else None
        pairs = [pair for pair in combinations(entrants, 2) if base is None or base in pair] if prompts else []
        questions = read_questions(prompts) if prompts else []
        with opened(database, create=bool(prompts)) as store:
            if not prompts and not store.judgements.count_battles():
                raise SetupError("There are no finished battles to judge yet. --prompts FILE plays some.")
            court = asyncio.run(_sit(settings, store, arbiter, template, questions, pairs, concurrency))
            label = arbiter.name + template.suffix
            judged, inconsistent, unparsed = store.judgements.tally(label)
    typer.echo(
        f"{label} has judged {plural(judged, 'battle')}: {inconsistent:,} inconsistent (so ties), "
        f"{unparsed:,} unparsed."
    )
    if judged:
        export = f"arena export verdicts.csv --judge {label}"
        typer.echo(f"These verdicts are model-labelled. To get them as a vote log: {export}")
    if court.cut_replies:
        warn([describe_cut_replies(arbiter, court.cut_replies)])
    if court.failures:
        warn([f"Requests that failed, and will be tried on the next run: {describe_exclusions(court.failures)}."])


def _named(name: str, models: Sequence[Entrant]) -> Entrant:
    for model in models:
        if model.name.casefold() == name.casefold():
            return model
    raise SetupError(f'The config has no such model as "{name}". It has: {", ".join(model.name for model in models)}.')


async def _sit(
    config: Config,
    store: Store,
    arbiter: Entrant,
    rubric: Rubric,
    questions: list[Question],
    pairs: list[tuple[Entrant, Entrant]],
    concurrency: int,
) -> Court:
    players = list(dict.fromkeys(entrant for pair in pairs for entrant in pair))
    needed = config.with_entrants({model.name for model in (arbiter, *players)}, helpers=())
    with StartupDisplay() as display:
        async with model_pool(needed, store.path.parent / "logs" / "judge", display.report) as pool:
            display.close()
            court = Court(store.judgements, pool, concurrency)
            with progress("Playing", len(questions) * len(players)) as advance:
                await court.play(questions, players, advance)
            with progress("Judging", len(questions) * len(pairs) or store.judgements.count_battles()) as advance:
                await court.judge(
                    arbiter, rubric, court.trials(questions, pairs) if pairs else store.judgements.battles(), advance
                )
            return court
