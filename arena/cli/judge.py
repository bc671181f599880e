"""`arena judge`."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations, product
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from arena.cli.common import ConfigOption, opened
from arena.cli.preparing import prepared_material
from arena.cli.startup import StartupDisplay
from arena.config import Config, load_config
from arena.errors import SetupError
from arena.judging.batch import batch_on
from arena.judging.cases import distinct_prompts, played_cases, stored_cases
from arena.judging.keys import Keys
from arena.judging.playing import Player
from arena.judging.rubric import Rubric
from arena.judging.run import JudgeRun, describe_cut_replies
from arena.models import roster
from arena.models.entrant import Entrant
from arena.store import Store
from arena.store.judgements import Case, Tally
from arena.studies.cases import study_cases
from ranking.cli import (
    DEFAULT_DATABASE,
    UTF8,
    ColumnOption,
    DatabaseOption,
    EncodingOption,
    column_names,
    progress,
    reporting,
    warn,
)
from ranking.toolkit import Prompt, plural
from serving.toolkit import EngineError


@dataclass(frozen=True)
class _Work:
    """Without prompts, it is a study's answers that are judged, or else the stored battles."""

    judge: Entrant
    rubric: Rubric
    prompts: list[Prompt]
    pairs: list[tuple[Entrant, Entrant]]
    concurrency: int

    @property
    def players(self) -> list[Entrant]:
        """The entrants that are to answer the prompts."""
        if not self.prompts:
            return []
        return list(dict.fromkeys(entrant for pair in self.pairs for entrant in pair))


def judge(
    name: Annotated[str, Option("--judge", metavar="MODEL", help="The model in the config that is to judge.")],
    prompts: Annotated[
        Path | None, Option(help="Play these between entrants and judge that, not stored battles.")
    ] = None,
    baseline: Annotated[
        str | None, Option(metavar="MODEL", help="With --prompts or a study: pair each with this alone.")
    ] = None,
    rubric: Annotated[Path | None, Option(help="A template with $prompt, $answer_a, $answer_b and $checklist.")] = None,
    concurrency: Annotated[int, Option(min=1, max=1000, help="Requests at once.")] = 8,
    columns: ColumnOption = None,
    encoding: EncodingOption = UTF8,
    config: ConfigOption = None,
    database: DatabaseOption = DEFAULT_DATABASE,
) -> None:
    """Have a model judge battles, or a study's answers, in both orders. Run it again to resume."""
    with reporting(SetupError, EngineError):
        settings = load_config(config)
        has_prompts = bool(prompts or settings.study)
        if (baseline and not has_prompts) or (columns and not prompts):
            raise SetupError(f"{'--column' if columns else '--baseline'} goes with --prompts.")
        played = distinct_prompts(prompts, column_names(columns), encoding) if prompts else []
        work = _Work(
            judge=roster.to_ask(name, settings),
            rubric=Rubric.load(rubric),
            pairs=_pairs(roster.entrants(settings), baseline) if has_prompts else [],
            prompts=[replace(prompt, follow_ups=()) for prompt in played],
            concurrency=concurrency,
        )
        roster.check_are_served(work.players, settings)
        longer = sum(1 for prompt in played if prompt.follow_ups)
        if longer:
            warn([f"Only the first turn is played of the {plural(longer, 'prompt')} with several."])
        with opened(database, create=has_prompts) as store:
            if not has_prompts and not store.judgements.count_battles():
                raise SetupError("There are no finished battles to judge yet. --prompts FILE plays some.")
            store.ledger.introduce([work.judge, *chain.from_iterable(work.pairs)])
            keys = Keys(store.judgements.is_old_key)
            warnings = asyncio.run(_run(work, settings, store, keys))
            label = work.rubric.label(work.judge.name, keys)
            _print_tally(label, store.judgements.tally(label))
    warn(warnings)


def _pairs(entrants: Sequence[Entrant], baseline: str | None) -> list[tuple[Entrant, Entrant]]:
    pairs = list(combinations(entrants, 2))
    if baseline is None:
        return pairs
    opponent = roster.named(baseline, entrants)
    return [pair for pair in pairs if opponent in pair]


async def _run(work: _Work, config: Config, store: Store, keys: Keys) -> list[str]:
    """Returns what there is to warn of."""
    player = Player(store, keys)
    cases: Iterable[Case]
    if work.prompts:
        cases = played_cases(work.prompts, work.pairs, player, keys)
        total = len(work.prompts) * len(work.pairs)
    elif config.study:
        material = await prepared_material(config, store)
        cases = list(study_cases(material, [(a.name, b.name) for a, b in work.pairs], keys))
        total = len(cases)
    else:
        cases = stored_cases(store.judgements, keys)
        total = store.judgements.count_battles()
    needed = config.with_entrants({model.name for model in (work.judge, *work.players)}, helpers=())
    with StartupDisplay() as display:
        async with batch_on(needed, store, "judge", display.report, work.concurrency) as batch:
            display.close()
            with progress("Playing", len(work.prompts) * len(work.players)) as advance:
                await batch.for_each(product(work.prompts, work.players), lambda job: player.play(*job, batch), advance)
            run = JudgeRun(store, keys, batch)
            with progress("Judging", total) as advance:
                await run.judge(work.judge, work.rubric, cases, advance)
    cuts = [describe_cut_replies(work.judge, run.cut_replies)] if run.cut_replies else []
    return cuts + batch.warnings()


def _print_tally(label: str, tally: Tally) -> None:
    typer.echo(
        f"{label} has judged {plural(tally.judged, 'battle')}: {tally.inconsistent:,} inconsistent (so ties), "
        f"{tally.unparsed:,} unparsed."
    )
    if tally.judged:
        command = f"arena export verdicts.csv --judge {label}"
        typer.echo(f"These verdicts are model-labelled. To get them as a vote log: {command}")
