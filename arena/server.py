"""Brings the whole arena up, and takes it down again in order."""

import asyncio
import errno
import logging
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from arena import roster
from arena.config import Config
from arena.errors import SetupError
from arena.leaderboard import Leaderboard
from arena.referee import Referee
from arena.store import Store, StoreError
from serving.client import ChatClient
from serving.launcher import Progress, running
from serving.pool import Pool

_UPKEEP_SECONDS = 600

_log = logging.getLogger(__name__)


def listen(host: str, port: int) -> socket.socket:
    """Claims the port first, so that nobody waits for the models only to find it taken."""
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SetupError(
                f"Port {port} is already in use. Stop what is using it, or pass another --port."
            ) from error
        raise SetupError(f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port.") from error


@asynccontextmanager
async def serving(
    config: Config, database: Path, listener: socket.socket, report: Callable[[Progress], None] = lambda _: None
) -> AsyncIterator[None]:
    """Volunteers can battle for the length of the block."""
    entrants, cap = roster.entrants(config), config.limits.private_variants
    async with AsyncExitStack() as stack:
        store = stack.enter_context(closing(Store(database)))
        competing = store.ledger.preview(entrants, cap)
        config = config.model_copy(update={"models": [entry for entry in config.models if entry.name in competing]})
        launches, replicas = roster.launches(config), roster.remote_replicas(config)
        remote = list(replicas)
        client = await stack.enter_async_context(ChatClient(config.limits.silence_seconds))
        engines = running(list(dict.fromkeys(launches.values())), client, database.parent / "logs", report)
        endpoints = await stack.enter_async_context(engines)
        pool = Pool(client, replicas | {name: [endpoints[launch]] for name, launch in launches.items()})
        for name, faults in zip(remote, await asyncio.gather(*map(pool.faults, remote)), strict=True):
            for fault in faults:
                _log.warning("%s: %s", name, fault)
        store.ledger.enrol(entrants, cap, datetime.now(UTC))
        referee = Referee(store, pool, entrants, config.limits)

        from arena.web.app import create_app  # Gradio takes seconds to import: not before the config is known good

        app = create_app(config.title, referee, Leaderboard(store), store.secret("cookie"))
        await stack.enter_async_context(_web_server(app, listener))
        stack.push_async_callback(referee.close)
        stack.callback(asyncio.create_task(_upkeep(referee)).cancel)
        yield


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leaves signals to the command, which has engines to stop as well."""
        yield


@asynccontextmanager
async def _web_server(app: ASGIApp, listener: socket.socket) -> AsyncIterator[None]:
    server = _Server(uvicorn.Config(app, log_level="warning", access_log=False, ws="none", timeout_graceful_shutdown=3))
    task = asyncio.create_task(server.serve([listener]))
    try:
        while not server.started and not task.done():
            await asyncio.wait([task], timeout=0.05)
        yield
    finally:
        server.should_exit = True
        await task


async def _upkeep(referee: Referee) -> None:
    while True:
        with suppress(StoreError):  # the next pass will catch up
            await referee.abandon_idle()
        await asyncio.sleep(_UPKEEP_SECONDS)
