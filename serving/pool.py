"""Routes each request to one of its model's replicas, and keeps track of which are well."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass

from serving.chat import Delta, Endpoint, Failure, Finish, Message, ModelError, Sampling
from serving.client import ChatClient

_STRIKES = 3  # failures in a row that make a replica sick
_PLAINLY_SICK = {Failure.UNREACHABLE, Failure.UNAUTHORISED, Failure.UNKNOWN_MODEL}
_REQUESTS_FAULT = {Failure.TOO_LONG, Failure.REJECTED}  # another replica would say the same
_TRIAL = ([Message(role="user", content="Say OK.")], Sampling(temperature=1, top_p=1, max_tokens=16))

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Patience:
    max_requests: int = 256  # in flight on one server
    first_token_seconds: float = 120
    stall_seconds: float = 60
    probe_seconds: float = 5


@dataclass(eq=False)
class _Replica:
    name: str
    endpoint: Endpoint
    fault: str | None = None
    strikes: int = 0
    has_answered: bool = False

    def note(self, fault: str | None) -> None:
        if bool(fault) != bool(self.fault):
            _log.warning("%s at %s %s", self.name, self.endpoint.url, f"is sick: {fault}" if fault else "is well again")
        self.fault = fault


class Pool:
    def __init__(self, client: ChatClient, replicas: Mapping[str, Sequence[Endpoint]], patience: Patience) -> None:
        self._client = client
        self._replicas = {name: [_Replica(name, endpoint) for endpoint in own] for name, own in replicas.items()}
        self._patience = patience
        self._in_flight: Counter[str] = Counter()  # by URL, since entrants can share a server
        self._freed = asyncio.Event()

    def healthy(self) -> set[str]:
        return {name for name, replicas in self._replicas.items() if any(not r.fault for r in replicas)}

    def available(self) -> set[str]:
        """The healthy models that have room for a request."""
        return {name for name, own in self._replicas.items() if any(not r.fault and self._has_room(r) for r in own)}

    async def stream(
        self, name: str, messages: Sequence[Message], sampling: Sampling
    ) -> AsyncGenerator[Delta | Finish, None]:
        """One answer, from the least busy replica. Another is tried only if that one fails before its first token."""
        untried = list(self._replicas[name])
        while True:
            replica, started = await self._least_busy(untried), False
            untried.remove(replica)
            try:
                async with aclosing(self._attempt(replica, messages, sampling)) as events:
                    async for event in events:
                        started = True
                        yield event
                return
            except ModelError as error:
                if started or error.failure in _REQUESTS_FAULT or all(other.fault for other in untried):
                    raise

    async def complete(self, name: str, messages: Sequence[Message], sampling: Sampling) -> str:
        return "".join(
            [event.text async for event in self.stream(name, messages, sampling) if isinstance(event, Delta)]
        )

    async def examine(self, thoroughly: bool = False) -> list[tuple[str, str, str | None]]:
        """Probes every replica, and returns its name, URL and fault. `thoroughly` also has each one answer."""
        replicas = [replica for own in self._replicas.values() for replica in own]
        await asyncio.gather(*(self._probe(replica, thoroughly) for replica in replicas))
        return [(replica.name, replica.endpoint.url, replica.fault) for replica in replicas]

    async def monitor(self) -> None:
        """Probes for ever, each replica on its own, so that one that hangs delays no other."""

        async def watch(replica: _Replica) -> None:
            while True:
                await asyncio.sleep(self._patience.probe_seconds)
                await self._probe(replica)

        await asyncio.gather(*(watch(replica) for own in self._replicas.values() for replica in own))

    def _has_room(self, replica: _Replica) -> bool:
        return self._in_flight[replica.endpoint.url] < self._patience.max_requests

    async def _least_busy(self, replicas: list[_Replica]) -> _Replica:
        with suppress(TimeoutError):
            async with asyncio.timeout(self._patience.first_token_seconds):
                while not (free := [r for r in [r for r in replicas if not r.fault] or replicas if self._has_room(r)]):
                    self._freed.clear()
                    await self._freed.wait()
                return min(free, key=lambda replica: self._in_flight[replica.endpoint.url])
        raise ModelError(Failure.OVERLOADED, "every replica stayed full")

    async def _attempt(
        self, replica: _Replica, messages: Sequence[Message], sampling: Sampling
    ) -> AsyncGenerator[Delta | Finish, None]:
        self._in_flight[replica.endpoint.url] += 1
        limits = (self._patience.first_token_seconds, self._patience.stall_seconds)
        try:
            async with aclosing(self._client.stream(replica.endpoint, messages, sampling, *limits)) as events:
                async for event in events:
                    yield event
            replica.strikes, replica.has_answered = 0, True
        except ModelError as error:
            if error.failure not in _REQUESTS_FAULT:
                replica.strikes += 1
                if error.failure in _PLAINLY_SICK or replica.strikes >= _STRIKES:
                    replica.note(replica.fault or error.failure.value)  # not the detail, which can quote a prompt
            raise
        finally:
            self._in_flight[replica.endpoint.url] -= 1
            self._freed.set()

    async def _probe(self, replica: _Replica, thoroughly: bool = False) -> None:
        """The list of models is enough, unless it leaves doubt or the replica has been failing. Then it must answer."""
        endpoint, served = replica.endpoint, []
        try:
            try:
                served = await self._client.probe(endpoint)
            except ModelError as error:
                if error.failure in {Failure.UNREACHABLE, Failure.UNAUTHORISED}:
                    raise
                thoroughly = thoroughly or error.failure in {Failure.TIMEOUT, Failure.SERVER_ERROR}
            unproven = endpoint.model not in served and (not replica.has_answered or bool(replica.fault))
            if thoroughly or unproven or (replica.fault and replica.strikes):
                async for _ in self._attempt(replica, *_TRIAL):
                    pass
        except ModelError as error:
            replica.note(_diagnosis(error, endpoint, served))
        else:
            replica.note(None)


def _diagnosis(error: ModelError, endpoint: Endpoint, served: list[str]) -> str:
    if error.failure is Failure.UNAUTHORISED:
        return "it refuses the key: check api_key_env" if endpoint.api_key else "it wants a key: set api_key_env"
    if served and endpoint.model not in served:
        return f'it has no model "{endpoint.model}"; set `model` to one of: {", ".join(served[:8])}'
    if error.failure is Failure.UNKNOWN_MODEL:
        return "it answers 404: check `model`, and that the url ends as the server expects, usually in /v1"
    return f"{error.failure.replace('_', ' ')} ({error.detail[:200]})"
