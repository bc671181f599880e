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
from serving.engines import ENGINES, EngineError, Launch, environment
from serving.placement import Placement, place, visible_gpus

STARTUP_SECONDS = 3600  # long enough to download a large model
_POLL_SECONDS = 0.5
_FIRST_BACK_OFF, _LONGEST_BACK_OFF = 1, 300
_STEADY_SECONDS = 600  # an engine that ran this long starts again without delay

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Progress:
    launch: Launch
    ready: bool
    last_line: str


class _Engine:
    def __init__(self, launch: Launch, placement: Placement, port: int, log: Path, engines: int) -> None:
        self.launch, self.gpus, self.log = launch, set(placement.gpus), log
        self.process: asyncio.subprocess.Process | None = None
        self._command = launch.command(port, placement.memory, placement.local_copies)
        self._variables = environment(self._command[0], engines)
        if placement.gpus:
            self._variables["CUDA_VISIBLE_DEVICES"] = ",".join(placement.gpus)
        key = self._variables.get(ENGINES[launch.engine].key_variable)
        self.endpoint = Endpoint(f"http://127.0.0.1:{port}/v1", launch.model, key)

    async def start(self, log_mode: str = "wb") -> None:
        try:
            self.log.parent.mkdir(parents=True, exist_ok=True)
            with self.log.open(log_mode) as output:
                self.process = await asyncio.create_subprocess_exec(
                    *(sys.executable, "-I", tether.__file__, *self._command),
                    stdin=asyncio.subprocess.PIPE,
                    stdout=output,
                    stderr=output,
                    env=self._variables,
                    start_new_session=True,
                )
        except OSError as error:
            raise EngineError(
                f"Cannot start {self._command[0]} with its log in {self.log}: {error.strerror}."
            ) from error

    async def is_ready(self, client: ChatClient) -> bool:
        try:
            await client.probe(self.endpoint)
        except ModelError as error:
            if error.failure in {Failure.UNAUTHORISED, Failure.FORBIDDEN}:  # which no wait will mend
                raise EngineError(
                    f"The engine for {self.launch.model} has started, and refuses the arena ({error.sign}). "
                    "Take --api-key out of engine_args. To give vLLM a key, set VLLM_API_KEY instead."
                ) from error
            return False
        return True

    async def supervise(self) -> None:
        delay = _FIRST_BACK_OFF
        while self.process:
            started = time.monotonic()
            await self.process.wait()
            with suppress(ProcessLookupError, PermissionError):  # in case it was the tether that was killed
                os.killpg(self.process.pid, signal.SIGKILL)
            delay = _FIRST_BACK_OFF if time.monotonic() - started > _STEADY_SECONDS else delay
            _log.warning("The engine for %s died; restarting in %d s. See %s.", self.launch.model, delay, self.log)
            await asyncio.sleep(delay)
            delay = min(2 * delay, _LONGEST_BACK_OFF)
            try:
                await self.start("ab")
            except EngineError as error:
                _log.error("%s", error)

    async def stop(self) -> None:
        if self.process and self.process.stdin:
            self.process.stdin.close()  # which is what ends the tether
            await self.process.wait()


@asynccontextmanager
async def running(
    launches: Sequence[Launch], client: ChatClient, logs: Path, report: Callable[[Progress], None]
) -> AsyncIterator[dict[Launch, Endpoint]]:
    """Keeps the engines up for the length of the block. Raises `EngineError` if one does not start."""
    placements = place(launches, visible_gpus() if launches else [])
    engines, supervisors = [], []
    for number, (launch, port) in enumerate(zip(launches, _free_ports(len(launches)), strict=True), 1):
        log = logs / "{}-{}.log".format(number, re.sub(r"[^\w.-]", "_", Path(launch.model).name))
        engines.append(_Engine(launch, placements[launch], port, log, len(launches)))
    try:
        await _bring_up(engines, client, report)
        supervisors = [asyncio.create_task(engine.supervise()) for engine in engines]
        yield {engine.launch: engine.endpoint for engine in engines}
    finally:
        for supervisor in supervisors:
            supervisor.cancel()
        await asyncio.gather(*(engine.stop() for engine in engines))


def _free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


async def _bring_up(engines: list[_Engine], client: ChatClient, report: Callable[[Progress], None]) -> None:
    deadline, waiting = time.monotonic() + STARTUP_SECONDS, list(engines)
    while waiting:
        for index, engine in enumerate(waiting):
            # vLLM sizes its cache from the free memory that it measures, so engines on one GPU start in turn.
            if engine.process is None and not any(engine.gpus & earlier.gpus for earlier in waiting[:index]):
                await engine.start()
        await asyncio.sleep(_POLL_SECONDS)
        for engine in engines:
            if engine.process and engine.process.returncode is not None:
                raise EngineError(explain_exit(engine.launch, engine.log))
        for engine in [engine for engine in waiting if engine.process]:
            if await engine.is_ready(client):
                waiting.remove(engine)
                deadline = time.monotonic() + STARTUP_SECONDS
            report(Progress(engine.launch, engine not in waiting, last_line(engine.log)))
        if waiting and time.monotonic() > deadline:
            raise EngineError(f"{waiting[0].launch.model} did not answer within an hour. Its log is {waiting[0].log}.")
