"""A running arena as a maintainer's commands meet it: it describes itself, and takes a changed config."""

import asyncio
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from arena.battles.services import Services
from arena.budget.caps import Terms
from arena.budget.meter import Meter
from arena.clock import now
from arena.config import Config, ModelEntry, config_source, load_config
from arena.config.changes import applicable, differences
from arena.control import Reply, Request
from arena.errors import SetupError
from arena.labelling.background import BackgroundLabeller
from arena.labelling.needs import check_can_label
from arena.models import roster
from arena.models.pool import ModelPool
from arena.store import Store, StoreError

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Changes:
    made: list[str]
    needing_a_restart: list[str]
    warnings: list[str]


@dataclass(kw_only=True)
class RunningArena:
    config: Config  # the whole of it, as far as it is in force
    store: Store
    pool: ModelPool
    meter: Meter
    services: Services
    labeller: BackgroundLabeller
    redraw_the_page: Callable[[], None]

    async def take(self, wanted: Config, rehearsing: bool = False) -> Changes:
        """Applies all that needs no restart. If it raises `SetupError` or `StoreError`, nothing has changed."""
        config = applicable(self.config, wanted, self._lacks_an_engine)
        await asyncio.to_thread(self._checked, wanted)  # or the next restart would fail
        served = await asyncio.to_thread(self._checked, config)
        made = differences(self.config, config)
        if made and not rehearsing:
            await self._apply(config, served)
        return Changes(made, differences(config, wanted), self._warnings())

    def _lacks_an_engine(self, entry: ModelEntry) -> bool:
        return entry.role != "judge" and self.pool.lacks_an_engine(entry)  # `arena judge` starts its own

    def _checked(self, config: Config) -> Config:
        """The config with only the models that the arena would use."""
        self.store.study.check_can_hold(is_study=config.study is not None)
        if config.labels.background:
            check_can_label()
        drawn = self.store.ledger.preview(roster.entrants(config), config.limits.private_variants)
        served = config.with_entrants(drawn)
        try:
            roster.check_keys(pooled(served))
        except SetupError as error:
            raise SetupError(f"{error} A running arena sees no new variable: set it, and restart.") from error
        return served

    async def _apply(self, config: Config, served: Config) -> None:
        await self.store.write(self.store.ledger.enrol, roster.entrants(config), config.limits.private_variants, now())
        self.config = config
        self.meter.follow(config)
        await self.pool.follow(pooled(served))
        self.services.follow(served)
        self.redraw_the_page()
        await self.labeller.follow(config)
        with suppress(StoreError):  # the next prompt will see to it
            await self.services.follow_the_caps()

    def _warnings(self) -> list[str]:
        sick = [f"{name} is sick: {fault}" for name, faults in self.pool.faults().items() for fault in faults if fault]
        idle = {launch.model for launch in self.pool.engines.keys() - set(roster.launches(self.services.config))}
        return sick + [f"The engine for {model} is no longer used, and runs until a restart." for model in sorted(idle)]


def pooled(served: Config) -> Config:
    """The models that a running arena asks. A study has all its answers already."""
    return served.with_entrants((), helpers=()) if served.study else served


class Controls:
    """Answers a maintainer's commands, from before the arena is up."""

    def __init__(self, config: Path | None, url: str) -> None:
        self.arena: RunningArena | None = None
        self._source = config_source(config)  # so that a file which has gone is an error, and not the built-in config
        self._url = url
        self._reloading = asyncio.Lock()

    async def answer(self, request: Request) -> Reply:
        source = config_source(self._source)
        about = {"url": self._url, "pid": os.getpid(), "config": str(source.resolve()) if source else None}
        if self.arena is None:
            return about | {"error": f"The arena at {self._url} is still starting."}
        if request is Request.DESCRIBE:
            return about | _description(self.arena) | await self._against_the_file(self.arena)
        try:
            return about | asdict(await self._reload(self.arena, rehearsing=request is Request.REHEARSE))
        except (SetupError, StoreError) as error:
            if request is Request.RELOAD:
                _log.error("The config was not reloaded: %s", error)
            return about | {"error": str(error)}

    async def _against_the_file(self, arena: RunningArena) -> Reply:
        """What the config says that is not in force, or why it would be refused."""
        try:
            changes = await arena.take(await asyncio.to_thread(load_config, self._source), rehearsing=True)
        except (SetupError, StoreError) as error:
            return {"config_error": str(error)}
        return {"config_changes": changes.made + changes.needing_a_restart}

    async def _reload(self, arena: RunningArena, rehearsing: bool) -> Changes:
        async with self._reloading:
            changes = await arena.take(await asyncio.to_thread(load_config, self._source), rehearsing)
        if not rehearsing:
            _log.info("The config was reloaded: %s.", "; ".join(changes.made) or "no change")
            if changes.needing_a_restart:
                _log.warning("These need a restart: %s.", "; ".join(changes.needing_a_restart))
        return changes


def _description(arena: RunningArena) -> Reply:
    return {
        "health": arena.services.health(),
        "faults": arena.pool.faults(),
        "terms": Terms.of(arena.config).model_dump(),
    }
