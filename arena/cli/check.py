"""`arena check`."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from arena.battles.admission import Admission
from arena.cli.common import ConfigOption, opened
from arena.cli.startup import StartupDisplay
from arena.cli.translate import what_is_lacking
from arena.config import Config, load_config
from arena.config.categories import doubts_about
from arena.errors import RefusedError, SetupError
from arena.models import roster
from arena.models.pool import model_pool
from arena.store.study import VotedText
from arena.studies.files import read_material
from arena.studies.vetting import blinded, check_can_deal, with_changes_noted
from ranking.cli import DEFAULT_DATABASE, DatabaseOption, print_lines, reporting
from ranking.toolkit import plural
from serving.toolkit import EngineError, Pool

_LEAST_LIKELY_PRICE = 0.001
_MOST_NAMED = 100
_HARMLESS = "What is the capital of France?"
_STRICT = 'it did not call a harmless prompt "safe"; an ordinary model needs a system_prompt that asks for that word'


def check(config: ConfigOption = None, database: DatabaseOption = DEFAULT_DATABASE) -> None:
    """Try the config, the database, a study's files and every model's server, and exit with 1 if one fails."""
    with _without_logged_warnings(), reporting(SetupError, EngineError):
        settings = load_config(config)
        voted: list[VotedText] = []
        if database.exists():
            with opened(database) as store:
                store.study.check_can_hold(is_study=settings.study is not None)
                store.study.check_is_about([entry.name for entry in settings.models])
                voted = store.study.voted_texts()
                drawn = store.ledger.preview(roster.entrants(settings), settings.limits.private_variants)
                if settings.access.record_networks:
                    store.network_key.check()
            settings = settings.with_entrants(drawn, helpers=("guard", "judge"))
        print_lines(f"note    {note}" for note in _notes(settings))
        if settings.study:
            _check_study(settings, voted)
        served = [entry.name for entry in settings.models if not entry.answers]
        results = asyncio.run(_examine(settings.with_entrants(served), database.parent / "logs" / "check"))
    for name, url, fault in results:
        report = f"FAILED  {name} at {url}: {fault}" if fault else f"ok      {name} at {url}"
        print_lines(report.split("\n"))
    if any(fault for _, _, fault in results):
        raise typer.Exit(1)


def _notes(config: Config) -> Iterator[str]:
    """What is allowed, and may not be meant."""
    if lacking := what_is_lacking(config.page.language):
        yield f"{lacking} `arena translate {config.page.language.code}` lists them."
    yield from doubts_about(config.categories)
    for entry in config.models:
        if entry.price and entry.price < _LEAST_LIKELY_PRICE:
            yield f"The price of {entry.name} looks like that of one token. It must be that of a million."


def _check_study(config: Config, voted: list[VotedText]) -> None:
    """Says what the files hold, and names what is amiss in them."""
    entrants = roster.entrants(config)
    material = with_changes_noted(blinded(read_material(config), entrants), voted)
    check_can_deal(material, len(entrants))
    prompts = plural(len(material.prompts), "prompt")
    in_the_file = {prompt.category for prompt in material.prompts.values()} - {None}
    categories = len(in_the_file or config.categories)
    references = sum(1 for prompt in material.prompts.values() if prompt.reference)
    typer.echo(f"ok      {prompts}; categories: {categories:,}, reference answers: {references:,}")
    print_lines(f"ok      {name} answers {len(own):,} of {prompts}" for name, own in material.answers.items())
    print_lines(f"note    {flaw.describe(_MOST_NAMED)}" for flaw in material.flaws)


@contextmanager
def _without_logged_warnings() -> Iterator[None]:
    """The command lists the faults itself."""
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


async def _examine(config: Config, logs: Path) -> list[tuple[str, str, str | None]]:
    """Each replica's name, URL and fault."""
    with StartupDisplay() as display:
        async with model_pool(config, logs, display.report) as pool:
            results = await pool.examine(thoroughly=True)
            guard_faults = await _try_guard(config, pool)
    return [(name, url, fault or guard_faults.get(name)) for name, url, fault in results]


async def _try_guard(config: Config, pool: Pool) -> dict[str, str]:
    """The guard's fault, by its name, if it would refuse every prompt."""
    guard = roster.guard(config)
    if guard is None:
        return {}
    try:
        await Admission(config.limits, pool, guard).moderate(_HARMLESS)
    except RefusedError:
        return {guard.name: _STRICT}
    return {}
