"""The steps of `arena label`, with their progress and results."""

import asyncio

import typer

from arena.cli.startup import StartupDisplay
from arena.config import Config
from arena.control import may_be_running
from arena.judging.batch import batch_on
from arena.labelling.encoder import Encoder
from arena.labelling.labeller import Labeller
from arena.labelling.titles import MOST_TITLE_CHARS, give_titles, untitled
from arena.labelling.topics import TopicKeeper
from arena.labelling.watch import work_behind_battles
from arena.labels.examples import Examples
from arena.models.entrant import Entrant
from arena.store import Store
from arena.store.job_lock import Job, job_lock
from ranking.cli import Format, print_rows, progress, say, warn
from ranking.toolkit import plural

_CONCURRENCY = 4


def run_labelling(store: Store, config: Config, namer: Entrant | None, overwrite: bool, new_topics: bool) -> None:
    with job_lock(store.path, Job.LABEL, on_wait=lambda: say(["Waiting for another labeller to finish."])):
        asyncio.run(_label(store, config, overwrite=overwrite, new_topics=new_topics))
        if namer:
            asyncio.run(_name(store, config, namer))
    _print_topics(store, config)


async def _label(store: Store, config: Config, overwrite: bool, new_topics: bool) -> None:
    if may_be_running(store.path):
        await work_behind_battles(store)
    encoder = Encoder(on_download=lambda remark: say([remark]))
    labeller = Labeller(Examples.of(config.categories), encoder)
    scope = labeller.scope(overwrite=overwrite)
    with progress("Labelling", store.labels.count_due(scope)) as advance:
        labelled = await labeller.label(store, scope, advance)
    typer.echo(f"Labelled {plural(labelled, 'battle')}." if labelled else "No battle with a prompt is left to label.")
    if kept := store.labels.count_kept():
        given = "a category or language from an import, a study's file or a maintainer"
        typer.echo(f"Kept in {plural(kept, 'battle')}: {given}. --overwrite replaces those.")

    keeper = TopicKeeper(store, encoder, config.labels.topic_voters)
    with progress("Finding topics"):
        if new_topics:
            await keeper.forget_all()
        await keeper.update()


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
        warn([f"{namer.name} gave no name of up to {MOST_TITLE_CHARS} characters for {plural(len(left), 'topic')}."])


def _print_topics(store: Store, config: Config) -> None:
    needed = f"prompts of {config.labels.topic_voters} known voters, with votes that count and a word in common"
    print_rows(store.topics.sizes(), Format.TABLE, f"There is no topic yet. One needs different {needed}.")
