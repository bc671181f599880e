"""Brings the whole arena up, and takes it down again in order."""

import asyncio
import errno
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from random import SystemRandom

import uvicorn
from prometheus_client import make_asgi_app
from starlette.types import ASGIApp

from arena import roster, topics
from arena.admission import Admission
from arena.config import Config
from arena.errors import SetupError
from arena.leaderboard import Leaderboard
from arena.matchmaker import Matchmaker
from arena.referee import Referee
from arena.store import Store, StoreError
from serving.toolkit import ChatClient, Pool, PoolLimits, Progress, running

_UPKEEP_SECONDS = 60
_FIRST_TRIALS_SECONDS = 15  # after which the page opens, and a slow model's trial goes on behind it

Report = Callable[[Progress], None]


def listen(host: str, port: int, flag: str = "--port") -> socket.socket:
    """Claims the port first, so that nobody waits for the models only to find it taken."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SetupError(
                f"Port {port} is already in use. Stop what is using it, or pass another {flag}."
            ) from error
        raise SetupError(f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and {flag}.") from error


@asynccontextmanager
async def model_pool(config: Config, logs: Path, report: Report) -> AsyncIterator[Pool]:
    """Every model in the config, with its engines running."""
    launches, remote = roster.launches(config), roster.remote_replicas(config)
    distinct = list(dict.fromkeys(launch for own in launches.values() for launch in own))
    async with ChatClient() as client, running(distinct, client, logs, report) as endpoints:
        replicas = remote | roster.local_replicas(config, endpoints)
        yield Pool(client, replicas, PoolLimits(**config.pool.model_dump()), roster.trials(config))


@asynccontextmanager
async def serving(
    config: Config, database: Path, listener: socket.socket, metrics_listener: socket.socket | None, report: Report
) -> AsyncIterator[None]:
    """Volunteers can battle for the length of the block."""
    entrants, cap = roster.entrants(config), config.limits.private_variants
    async with AsyncExitStack() as stack:
        store = stack.enter_context(closing(Store(database)))
        config = config.with_entrants(store.ledger.preview(entrants, cap))
        pool = await stack.enter_async_context(model_pool(config, database.parent / "logs", report))
        trials = asyncio.create_task(pool.examine(thoroughly=True))
        stack.callback(trials.cancel)
        create_app = await asyncio.to_thread(_load_page)
        await asyncio.wait([trials], timeout=_FIRST_TRIALS_SECONDS)
        store.ledger.enrol(entrants, cap, datetime.now(UTC))
        matchmaker = Matchmaker(store, pool, entrants, config.pairing, SystemRandom())
        admission = Admission(config.limits, pool, next(iter(roster.entrants(config, "guard")), None))
        referee, leaderboard = Referee(store, pool, matchmaker, admission, config.limits), Leaderboard(store)
        await stack.enter_async_context(_web_server(create_app(config, store, referee, leaderboard), listener))
        if metrics_listener:
            await stack.enter_async_context(
                _web_server(make_asgi_app(referee.metrics.registry), metrics_listener, "off")
            )
        stack.push_async_callback(referee.close, config.limits.drain_seconds)
        stack.push_async_callback(leaderboard.close)
        for chore in (pool.monitor(), _upkeep(store, referee, leaderboard)):
            stack.callback(asyncio.create_task(chore).cancel)
        yield


def _load_page() -> Callable[[Config, Store, Referee, Leaderboard], ASGIApp]:
    """This takes seconds, so it waits until the config is known good, and runs while the models answer their trials."""
    from arena.web.app import create_app

    topics.prepare()
    return create_app


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leaves signals to the command, which has battles to finish and engines to stop."""
        yield


@asynccontextmanager
async def _web_server(
    app: ASGIApp, listener: socket.socket, lifespan: uvicorn.config.LifespanType = "on"
) -> AsyncIterator[None]:
    server = _Server(
        uvicorn.Config(
            app,
            lifespan=lifespan,
            log_level="warning",
            access_log=False,  # it would record addresses
            proxy_headers=False,  # `Visitors` decides whose to trust
            ws="none",
            timeout_graceful_shutdown=3,
        )
    )
    task = asyncio.create_task(server.serve([listener]))
    try:
        while not server.started and not task.done():
            await asyncio.wait([task], timeout=0.05)
        yield
    finally:
        server.should_exit = True
        await task


async def _upkeep(store: Store, referee: Referee, leaderboard: Leaderboard) -> None:
    while True:
        with suppress(StoreError):  # the next pass will catch up
            await referee.abandon_idle()
            if store.has_remains:
                await asyncio.to_thread(store.scrub)
            await leaderboard.refresh()
        await asyncio.sleep(_UPKEEP_SECONDS)
