"""The steps of `arena label`, with their progress and results."""

import asyncio
from dataclasses import dataclass

import typer

from arena.cli.startup import StartupDisplay
from arena.config import Config
from arena.config.categories import doubts_about
from arena.control import may_be_running
from arena.errors import SetupError
from arena.judging.batch import batch_on
from arena.labelling.encoder import Encoder
from arena.labelling.labeller import Labeller
from arena.labelling.titles import give_titles, untitled
from arena.labelling.topics import TopicKeeper
from arena.labelling.watch import work_behind_battles
from arena.labels.examples import CATEGORIES, Examples
from arena.models.entrant import Entrant
from arena.store import Store
from arena.store.job_lock import Job, job_lock
from ranking.cli import Format, print_rows, progress, say, warn
from ranking.toolkit import listed, plural

_CONCURRENCY = 4


@dataclass(frozen=True, kw_only=True)
class Wishes:
    overwrite: bool
    new_topics: bool
    drop_titles: bool
    namer: Entrant | None


def check_has_our_categories(store: Store) -> None:
    """For a run with no config, which is more likely in the wrong folder than meant to replace a maintainer's."""
    if own := sorted(store.labels.categories_given() - set(CATEGORIES)):
        raise SetupError(
            f"The battles have categories of your own, such as {listed(own, 3)}, and there is no arena.toml here. "
            "Pass --config."
        )


def run_labelling(store: Store, config: Config, wishes: Wishes) -> None:
    warn(doubts_about(config.categories))
    with job_lock(store.path, Job.LABEL, on_wait=lambda: say(["Waiting for another labeller to finish."])):
        asyncio.run(_run(store, config, wishes))
    _print_sizes(store, config)


async def _run(store: Store, config: Config, wishes: Wishes) -> None:
    if may_be_running(store.path):
        await work_behind_battles(store)
    encoder = Encoder(on_download=lambda remark: say([remark]))
    await _label(store, Labeller(Examples.of(config.categories), encoder), wishes.overwrite)
    if wishes.new_topics:
        await store.write(store.topics.remove, [topic.number for topic in store.topics.all()])
    if wishes.drop_titles:
        await store.write(store.topics.drop_titles)
    with progress("Finding topics"):
        await TopicKeeper(store, encoder, config.labels.topic_voters).update()
    if wishes.namer:
        await _name(store, config, wishes.namer)


async def _label(store: Store, labeller: Labeller, overwrite: bool) -> None:
    scope = labeller.scope(overwrite=overwrite)
    if due := store.labels.count_due(scope):
        with progress("Learning the categories"):
            labeller.learn()
        with progress("Labelling", due) as advance:
            labelled = await labeller.label(store, scope, advance)
        typer.echo(f"Labelled {plural(labelled, 'battle')}.")
    else:
        typer.echo("No battle with a prompt is left to label.")
    if kept := store.labels.count_kept():
        given = "the category or language that came in a file"
        typer.echo(f"Kept in {plural(kept, 'battle')}: {given}. --overwrite replaces those.")


async def _name(store: Store, config: Config, namer: Entrant) -> None:
    topics = untitled(store, namer)
    if not topics:
        return
    store.ledger.introduce([namer])
    needed = config.with_entrants({namer.name}, helpers=())
    with StartupDisplay() as display:
        async with batch_on(needed, store, "label", display.report, _CONCURRENCY) as batch:
            display.close()
            with progress("Naming topics", len(topics)) as advance:
                await give_titles(store, topics, namer, config.page.language, batch, advance)
    warn(batch.warnings())
    if left := untitled(store, namer):
        warn([f"{namer.name} gave nothing that is fit to be a title for {plural(len(left), 'topic')}."])


def _print_sizes(store: Store, config: Config) -> None:
    typer.echo()
    print_rows(store.logs.votes_by("category"), Format.TABLE, "No vote that counts has a category.")
    typer.echo()
    needed = f"prompts by {config.labels.topic_voters} known voters, with votes that count and a word in common"
    print_rows(store.logs.votes_by("topic"), Format.TABLE, f"There is no topic yet. One needs different {needed}.")
