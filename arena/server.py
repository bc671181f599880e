"""Brings the whole arena up, and takes it down again in order."""

import asyncio
import errno
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager, suppress
from pathlib import Path
from random import SystemRandom
from typing import TYPE_CHECKING

import uvicorn
from prometheus_client import make_asgi_app
from starlette.types import ASGIApp

from arena.battles.pseudonyms import SECRET
from arena.battles.services import Services
from arena.board.leaderboard import Leaderboard
from arena.board.sample_process import SampleProcess
from arena.budget.meter import Meter
from arena.clock import now
from arena.config import Config
from arena.errors import SetupError
from arena.labelling.background import BackgroundLabeller
from arena.labelling.needs import check_can_label
from arena.labels.examples import Examples
from arena.labels.light import light_labeller
from arena.models import roster
from arena.models.pool import FIRST_TRIAL_SECONDS, Report, model_pool
from arena.running import RunningArena, pooled
from arena.store import Store, StoreError
from arena.studies.material import Material
from arena.studies.services import StudyServices

if TYPE_CHECKING:
    from arena.web.app import Page

_UPKEEP_SECONDS = 60
_BACKLOG = 2048  # connections
# Longer than proxies and most clients keep one. If the arena closes it first, a vote can be on its way down it.
_IDLE_CONNECTION_SECONDS = 130


def listen(host: str, port: int, flag: str = "--port") -> socket.socket:
    """Claims a port. It comes first, so that nobody waits for the models only to find it taken."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            message = f"Port {port} is already in use. Stop what is using it, or pass another {flag}."
        else:
            message = f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and {flag}."
        raise SetupError(message) from error


@asynccontextmanager
async def serving(
    config: Config,
    database: Path,
    listener: socket.socket,
    metrics_listener: socket.socket | None,
    report: Report,
    prepare: Callable[[Config, Store], Awaitable[Material]],
) -> AsyncIterator[RunningArena]:
    """Volunteers can battle for the length of the block. If it is a study, `prepare` is asked for its material."""
    if config.labels.background:
        check_can_label()
    entrants = roster.entrants(config)
    private_cap = config.limits.private_variants
    async with AsyncExitStack() as stack:
        store = stack.enter_context(closing(Store(database)))
        store.study.check_can_hold(is_study=config.study is not None)
        network_key = store.network_key.get() if config.access.record_networks else None
        served = config.with_entrants(store.ledger.preview(entrants, private_cap))
        material = await prepare(served, store) if config.study else None
        meter = await stack.enter_async_context(Meter(config, store))
        logs = database.parent / "logs"
        pool = await stack.enter_async_context(model_pool(pooled(served), logs, report, meter))
        trials = asyncio.create_task(pool.examine(thoroughly=True))
        stack.callback(trials.cancel)
        page_class = await asyncio.to_thread(_load_page, config)
        await asyncio.wait([trials], timeout=FIRST_TRIAL_SECONDS)
        await store.write(store.ledger.enrol, entrants, private_cap, now())

        random = SystemRandom()
        if material:
            services: Services = StudyServices(served, store, pool, meter, material, random)
        else:
            services = Services(served, store, pool, meter, random)
        leaderboard = Leaderboard(store, is_study=material is not None)
        battles_of = None
        if config.board.publish_battles:
            battles_of = stack.enter_context(closing(SampleProcess(database, config.page.language))).battles_of
        cookie_secret = await store.write(store.secret, SECRET)
        page = page_class(services, leaderboard, cookie_secret, network_key, battles_of)
        await stack.enter_async_context(_web_server(page.app, listener, lifespan="on"))
        if metrics_listener:
            metrics = make_asgi_app(services.metrics.registry)
            await stack.enter_async_context(_web_server(metrics, metrics_listener, lifespan="off"))
        stack.push_async_callback(lambda: services.turns.close(services.config.limits.drain_seconds))
        stack.push_async_callback(leaderboard.close)
        for chore in (pool.monitor(), _upkeep(store, services, leaderboard)):
            stack.callback(asyncio.create_task(chore).cancel)
        labeller = BackgroundLabeller(database)
        stack.push_async_callback(labeller.close)
        await labeller.follow(config)
        yield RunningArena(
            config=config,
            store=store,
            pool=pool,
            meter=meter,
            services=services,
            labeller=labeller,
            redraw_the_page=page.follow_the_config,
        )


def _load_page(config: Config) -> type["Page"]:
    """Loads Gradio and the labellers. That takes seconds, so it is done while the models answer their trials."""
    from arena.web.app import Page

    light_labeller(Examples.of(config.categories)).label("So that the first volunteer does not wait.")
    return Page


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leaves signals to the command, which has battles to finish and engines to stop."""
        yield


@asynccontextmanager
async def _web_server(
    app: ASGIApp, listener: socket.socket, lifespan: uvicorn.config.LifespanType
) -> AsyncIterator[None]:
    settings = uvicorn.Config(
        app,
        lifespan=lifespan,
        log_level="warning",
        access_log=False,  # it would record addresses
        proxy_headers=False,  # `Visitors` decides whose to trust
        ws="none",
        timeout_keep_alive=_IDLE_CONNECTION_SECONDS,
        timeout_graceful_shutdown=3,
    )
    server = _Server(settings)
    task = asyncio.create_task(server.serve([listener]))
    try:
        while not server.started and not task.done():
            await asyncio.wait([task], timeout=0.05)
        yield
    finally:
        server.should_exit = True
        await task


async def _upkeep(store: Store, services: Services, leaderboard: Leaderboard) -> None:
    while True:
        with suppress(StoreError):  # the next pass will catch up
            await services.referee.abandon_idle()
            await services.follow_the_caps()
            if store.erasure.has_remains:
                await store.write(store.erasure.scrub)
            await leaderboard.refresh()
        await asyncio.sleep(_UPKEEP_SECONDS)
