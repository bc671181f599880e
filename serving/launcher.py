"""Starts engines on loopback, waits until they answer, restarts any that dies, and stops them."""

import asyncio
import logging
import os
import re
import signal
import socket
import sys
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from serving import tether
from serving.chat import Endpoint, Failure, ModelError
from serving.client import ChatClient
from serving.engine_log import explain_exit, last_line
from serving.engines import ENGINES, LOOPBACK, EngineError, Launch, environment
from serving.placement import Placement, place, visible_gpus

STARTUP_SECONDS = 3600  # long enough to download a large model
_POLL_SECONDS = 0.5
_FIRST_RESTART_DELAY_SECONDS = 1
_LONGEST_RESTART_DELAY_SECONDS = 300
_STEADY_SECONDS = 600  # an engine that ran this long is restarted after the first delay again
_ANY_FREE_PORT = 0
_UNSAFE_IN_FILE_NAME = re.compile(r"[^\w.-]")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Progress:
    """How far one engine has got with starting."""

    launch: Launch
    ready: bool
    last_line: str  # of its log


class _EngineProcess:
    """One launched engine. It runs under `tether`, which ends it when the launcher ends."""

    def __init__(self, launch: Launch, placement: Placement, *, port: int, log: Path, engine_count: int) -> None:
        self.launch = launch
        self.gpus = set(placement.gpus)
        self.log = log
        self.process: asyncio.subprocess.Process | None = None  # the tether, once it is started
        self._command = launch.command(port, gpu_memory=placement.memory, local_copies=placement.local_copies)
        self._program = self._command[0]
        self._environment = environment(self._program, engine_count)
        if placement.gpus:
            self._environment["CUDA_VISIBLE_DEVICES"] = ",".join(placement.gpus)
        api_key = self._environment.get(ENGINES[launch.engine].key_variable)
        self.endpoint = Endpoint(url=f"http://{LOOPBACK}:{port}/v1", model=launch.model, api_key=api_key)

    async def start(self, keep_log: bool = False) -> None:
        """Starts the process, without waiting for it to answer. `keep_log` appends to the log of an earlier start."""
        tethered_command = [sys.executable, "-I", tether.__file__, *self._command]
        log_mode = "ab" if keep_log else "wb"
        try:
            self.log.parent.mkdir(parents=True, exist_ok=True)
            with self.log.open(log_mode) as output:
                self.process = await asyncio.create_subprocess_exec(
                    *tethered_command,
                    stdin=asyncio.subprocess.PIPE,
                    stdout=output,
                    stderr=output,
                    env=self._environment,
                    start_new_session=True,  # the tether must lead a process group of its own
                )
        except OSError as error:
            raise EngineError(f"Cannot start {self._program} with its log in {self.log}: {error.strerror}.") from error

    async def is_ready(self, client: ChatClient) -> bool:
        """Returns whether the engine answers. Raises `EngineError` if it refuses the key, which no wait will mend."""
        try:
            await client.probe(self.endpoint)
        except ModelError as error:
            if error.failure in {Failure.UNAUTHORISED, Failure.FORBIDDEN}:
                raise EngineError(
                    f"The engine for {self.launch.model} has started, and refuses the arena ({error.sign}). "
                    "Take --api-key out of engine_args. To give vLLM a key, set VLLM_API_KEY instead."
                ) from error
            return False
        return True

    async def supervise(self) -> None:
        """Restarts the engine whenever it dies, after a delay that doubles while it keeps dying."""
        delay = _FIRST_RESTART_DELAY_SECONDS
        while self.process:
            started_at = time.monotonic()
            await self.process.wait()
            with suppress(ProcessLookupError, PermissionError):  # in case it was the tether that was killed
                os.killpg(self.process.pid, signal.SIGKILL)

            uptime = time.monotonic() - started_at
            if uptime > _STEADY_SECONDS:
                delay = _FIRST_RESTART_DELAY_SECONDS
            _log.warning("The engine for %s died; restarting in %d s. See %s.", self.launch.model, delay, self.log)
            await asyncio.sleep(delay)
            delay = min(2 * delay, _LONGEST_RESTART_DELAY_SECONDS)
            try:
                await self.start(keep_log=True)
            except EngineError as error:
                _log.error("%s", error)

    async def stop(self) -> None:
        """Ends the engine if it was started, and waits until it has gone."""
        if self.process and self.process.stdin:
            self.process.stdin.close()  # which is what ends the tether
            await self.process.wait()


@asynccontextmanager
async def running(
    launches: Sequence[Launch], client: ChatClient, logs: Path, report: Callable[[Progress], None]
) -> AsyncIterator[dict[Launch, Endpoint]]:
    """Keeps the engines up for the length of the block, and gives the endpoint of each.

    Each writes its log in the folder `logs`, and `report` is called while it starts. Raises `EngineError` if one does
    not start.
    """
    engines = _prepare(launches, logs)
    supervisors = []
    try:
        await _start_all(engines, client, report)
        supervisors = [asyncio.create_task(engine.supervise()) for engine in engines]
        yield {engine.launch: engine.endpoint for engine in engines}
    finally:
        for supervisor in supervisors:
            supervisor.cancel()
        await asyncio.gather(*(engine.stop() for engine in engines))


def _prepare(launches: Sequence[Launch], logs: Path) -> list[_EngineProcess]:
    """Gives each launch its GPUs, a port and a log file. Nothing is started."""
    if not launches:
        return []
    placements = place(launches, visible_gpus())
    ports = _free_ports(len(launches))
    engines = []
    for index, launch in enumerate(launches):
        model_name = _UNSAFE_IN_FILE_NAME.sub("_", Path(launch.model).name)
        log = logs / f"{index + 1}-{model_name}.log"
        engine = _EngineProcess(launch, placements[launch], port=ports[index], log=log, engine_count=len(launches))
        engines.append(engine)
    return engines


def _free_ports(count: int) -> list[int]:
    """Finds unused ports. Each is held until all are found, so that no two are the same."""
    ports = []
    with ExitStack() as held:
        for _ in range(count):
            listener = held.enter_context(socket.create_server((LOOPBACK, _ANY_FREE_PORT)))
            _host, port = listener.getsockname()
            ports.append(port)
    return ports


async def _start_all(engines: list[_EngineProcess], client: ChatClient, report: Callable[[Progress], None]) -> None:
    """Starts the engines, and returns when all of them answer."""
    deadline = time.monotonic() + STARTUP_SECONDS
    not_ready = list(engines)
    while not_ready:
        await _start_next_in_turn(not_ready)
        await asyncio.sleep(_POLL_SECONDS)
        _raise_if_any_exited(engines)

        starting = [engine for engine in not_ready if engine.process]
        for engine in starting:
            ready = await engine.is_ready(client)
            if ready:
                not_ready.remove(engine)
                deadline = time.monotonic() + STARTUP_SECONDS  # another may have been waiting for its turn
            report(Progress(engine.launch, ready=ready, last_line=last_line(engine.log)))

        if not_ready and time.monotonic() > deadline:
            late = not_ready[0]
            raise EngineError(f"{late.launch.model} did not answer within an hour. Its log is {late.log}.")


async def _start_next_in_turn(not_ready: list[_EngineProcess]) -> None:
    """Starts each engine that shares no GPU with one ahead of it in the list.

    vLLM sizes its cache from the free memory that it measures, so engines on one GPU must start in turn.
    """
    gpus_ahead: set[str] = set()
    for engine in not_ready:
        if engine.process is None and engine.gpus.isdisjoint(gpus_ahead):
            await engine.start()
        gpus_ahead |= engine.gpus


def _raise_if_any_exited(engines: list[_EngineProcess]) -> None:
    for engine in engines:
        if engine.process and engine.process.returncode is not None:
            raise EngineError(explain_exit(engine.launch, engine.log))
