"""`arena check`."""

import asyncio
import logging
from pathlib import Path

import typer

from arena import roster
from arena.admission import Admission
from arena.cli.serve import ConfigOption
from arena.cli.startup import StartupDisplay
from arena.cli.upkeep import opened
from arena.config import Config, load_config
from arena.errors import RefusedError, SetupError
from arena.server import model_pool
from ranking.cli import DEFAULT_DATABASE, DatabaseOption, reporting
from ranking.report.escaping import for_terminal
from serving.toolkit import EngineError

_STRICT = 'it did not call a harmless prompt "safe"; an ordinary model needs a system_prompt that asks for that word'


def check(config: ConfigOption = None, database: DatabaseOption = DEFAULT_DATABASE) -> None:
    """Try the config and the database, send every model what a battle would, and exit with 1 if one fails."""
    logging.disable(logging.WARNING)  # the faults are listed below
    with reporting(SetupError, EngineError):
        settings = load_config(config)
        if database.exists():
            with opened(database) as store:
                settings = settings.with_entrants(
                    store.ledger.preview(roster.entrants(settings), settings.limits.private_variants),
                    ("guard", "judge"),
                )
        results = asyncio.run(_examine(settings, database.parent / "logs" / "check"))
    for name, url, fault in results:
        report = f"FAILED  {name} at {url}: {fault}" if fault else f"ok      {name} at {url}"
        for line in report.split("\n"):
            typer.echo(for_terminal(line))
    if any(fault for *_, fault in results):
        raise typer.Exit(1)


async def _examine(config: Config, logs: Path) -> list[tuple[str, str, str | None]]:
    with StartupDisplay() as display:
        async with model_pool(config, logs, display.report) as pool:
            results = await pool.examine(thoroughly=True)
            for guard in roster.entrants(config, "guard"):
                try:
                    await Admission(config.limits, pool, guard).moderate("What is the capital of France?")
                except RefusedError:
                    results = [
                        (name, url, fault or (_STRICT if name == guard.name else None)) for name, url, fault in results
                    ]
            return results
