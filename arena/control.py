"""How a command reaches the arenas that are running on a database: each has a Unix socket beside that file.

A request is one word, and its reply a line of JSON. Whoever may write to the socket may ask, and so only its owner.
"""

import asyncio
import json
import logging
import os
import secrets
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, chdir, closing, contextmanager, suppress
from enum import StrEnum
from glob import escape
from pathlib import Path
from typing import Any

from arena.errors import SetupError

Reply = dict[str, Any]

_NAME_BYTES = 4
_MOST_ADDRESS_BYTES = 100
_OWNER_ONLY = 0o600

_log = logging.getLogger(__name__)


class Request(StrEnum):
    DESCRIBE = "describe"
    REHEARSE = "rehearse"  # a reload, without changing anything
    RELOAD = "reload"


@contextmanager
def control_socket(database: Path) -> Iterator[socket.socket | None]:
    """None if the disk cannot hold one. Call it before any thread starts, since it can change folder for a moment."""
    database = database.resolve()
    path = database.with_name(f"{database.name}-{secrets.token_hex(_NAME_BYTES)}.sock")
    with closing(socket.socket(socket.AF_UNIX)) as listener:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with _address_of(path) as address:
                listener.bind(address)
            path.chmod(_OWNER_ONLY)
            listener.listen()
            is_listening = True
        except OSError as error:
            _log.warning(
                "`arena reload` and `arena status` will not find this arena: %s cannot be made: %s", path, error
            )
            is_listening = False
        try:
            yield listener if is_listening else None
        finally:
            with suppress(OSError):
                path.unlink()


@asynccontextmanager
async def answering(
    listener: socket.socket | None, answer: Callable[[Request], Awaitable[Reply]]
) -> AsyncIterator[None]:
    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(ConnectionError):
            word = (await reader.readline()).decode(errors="replace").strip()
            if word in set(Request):
                writer.write(json.dumps(await answer(Request(word))).encode() + b"\n")
                await writer.drain()

    if listener is None:
        yield
        return
    with closing(await asyncio.start_unix_server(converse, sock=listener)):
        yield


def ask_every_arena(database: Path, request: Request, seconds: float) -> list[Reply]:
    """The reply of each one that is running. One that gives none in time has only an `error`."""
    replies = [_ask(path, request, seconds) for path in _sockets_of(database)]
    return [reply for reply in replies if reply is not None]


def may_be_running(database: Path) -> bool:
    """Whether an arena is on this database, or was when it was killed."""
    return bool(_sockets_of(database))


def _sockets_of(database: Path) -> list[Path]:
    database = database.resolve()
    return sorted(database.parent.glob(f"{escape(database.name)}-{'[0-9a-f]' * 2 * _NAME_BYTES}.sock"))


def _ask(path: Path, request: Request, seconds: float) -> Reply | None:
    """None if its arena has gone. What one that was killed has left is cleared away."""
    with closing(socket.socket(socket.AF_UNIX)) as connection:
        connection.settimeout(seconds)
        try:
            with _address_of(path) as address:
                connection.connect(address)
            connection.sendall(f"{request}\n".encode())
            with connection.makefile("rb") as replies:
                reply: Reply = json.loads(replies.readline())
        except (ConnectionRefusedError, FileNotFoundError):
            with suppress(OSError):
                path.unlink()
            return None
        except PermissionError as error:
            raise SetupError(f"{path} belongs to another user. Run this as the one who runs the arena.") from error
        except (OSError, ValueError):
            return {"error": f"The arena behind {path.name} does not answer. Its log may say why."}
    return reply


@contextmanager
def _address_of(path: Path) -> Iterator[str]:
    """A path that is too long for a socket's address is reached from its own folder."""
    if len(os.fsencode(path)) <= _MOST_ADDRESS_BYTES:
        yield str(path)
    else:
        with chdir(path.parent):
            yield path.name
