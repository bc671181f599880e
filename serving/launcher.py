"""Starts engines on loopback, waits until they answer, and stops them."""

import asyncio
import re
import socket
import sys
import time
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from serving import tether
from serving.chat import Endpoint, ModelError
from serving.client import ChatClient
from serving.engines import EngineError, Launch, environment

STARTUP_SECONDS = 3600  # long enough to download a large model
_POLL_SECONDS = 0.5
_DECORATION = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\u2500-\u257f]|\(\w+ pid=\d+\)")
_ERROR = re.compile(r"(Error|Exception|\berror|No such option):(?!.*root cause)")  # vLLM's last words only point back
_NO_DOWNLOAD = re.compile(
    r"RepositoryNotFound|GatedRepo|LocalEntryNotFound|HFValidationError|HfHubHTTPError|not a valid model identifier"
    r"|couldn't connect to|Invalid repository ID|Repo id must|Can't load the configuration"
)


@dataclass(frozen=True)
class Progress:
    launch: Launch
    ready: bool
    last_line: str


@dataclass(frozen=True)
class _Started:
    launch: Launch
    endpoint: Endpoint
    process: asyncio.subprocess.Process
    log: Path


@asynccontextmanager
async def running(
    launches: Collection[Launch], client: ChatClient, logs: Path, report: Callable[[Progress], None]
) -> AsyncIterator[dict[Launch, Endpoint]]:
    """Keeps the engines up for the length of the block. Raises `EngineError` if one does not start."""
    ports = dict(zip(launches, _free_ports(len(launches)), strict=True))
    commands = {launch: launch.command(port) for launch, port in ports.items()}
    async with AsyncExitStack() as stack:
        engines = []
        for number, (launch, command) in enumerate(commands.items(), 1):
            log = logs / "{}-{}.log".format(number, re.sub(r"[^\w.-]", "_", Path(launch.model).name))
            process = await _spawn(command, log, environment(len(launches)))
            stack.push_async_callback(process.communicate, b"")  # closing its input is what ends the tether
            engines.append(
                _Started(launch, Endpoint(f"http://127.0.0.1:{ports[launch]}/v1", launch.model), process, log)
            )
        await _wait_for(engines, client, report)
        yield {engine.launch: engine.endpoint for engine in engines}


def _free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


async def _spawn(command: list[str], log: Path, variables: dict[str, str]) -> asyncio.subprocess.Process:
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("wb") as output:
            return await asyncio.create_subprocess_exec(
                *(sys.executable, "-I", tether.__file__, *command),
                stdin=asyncio.subprocess.PIPE,
                stdout=output,
                stderr=output,
                env=variables,
                start_new_session=True,
            )
    except OSError as error:
        raise EngineError(f"Cannot start {command[0]} with its log in {log}: {error.strerror}.") from error


async def _wait_for(engines: list[_Started], client: ChatClient, report: Callable[[Progress], None]) -> None:
    deadline = time.monotonic() + STARTUP_SECONDS
    waiting = list(engines)
    while waiting:
        await asyncio.sleep(_POLL_SECONDS)
        for engine in engines:
            if engine.process.returncode is not None:
                raise EngineError(_explain_exit(engine))
        for engine in list(waiting):
            try:
                await client.probe(engine.endpoint)
            except ModelError as error:
                if time.monotonic() > deadline:
                    raise EngineError(
                        f"{engine.launch.model} did not answer within {STARTUP_SECONDS // 60} minutes. "
                        f"Its log is {engine.log}."
                    ) from error
            else:
                waiting.remove(engine)
            report(Progress(engine.launch, engine not in waiting, _log_lines(engine.log)[-1]))


def _log_lines(log: Path) -> list[str]:
    text = _DECORATION.sub("", log.read_text(errors="replace"))
    return [line.strip() for line in text.splitlines() if line.strip()] or [""]


def _explain_exit(engine: _Started) -> str:
    lines = _log_lines(engine.log)
    if any(map(_NO_DOWNLOAD.search, lines)):
        return (
            f"Could not download {engine.launch.model}. Check its spelling and the connection to huggingface.co; "
            f"a gated model also needs HF_TOKEN. The engine's log is {engine.log}."
        )
    cause = next(filter(_ERROR.search, reversed(lines)), lines[-1]) or "it printed nothing"
    return f"{engine.launch.engine} could not start {engine.launch.model}: {cause[:400]}\nIts log is {engine.log}."
