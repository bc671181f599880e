"""Routes each request to one of its model's replicas, and has them probed."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass

from serving.chat import Delta, Endpoint, Failure, Finish, Message, ModelError, Reply, Sampling
from serving.client import ChatClient
from serving.examiner import Examiner, Trial
from serving.replica import PROMPTS_FAULT, Replica
from serving.waiting import Wait

_REQUESTS_FAULT = {*PROMPTS_FAULT, Failure.REJECTED}  # another replica would say the same


@dataclass(frozen=True)
class PoolLimits:
    max_requests: int = 256  # in flight on one server
    first_token_seconds: float = 120
    stall_seconds: float = 60
    probe_seconds: float = 5


class Pool:
    def __init__(
        self,
        client: ChatClient,
        replicas: Mapping[str, Sequence[Endpoint]],
        patience: PoolLimits,
        trials: Mapping[str, Trial] | None = None,
    ) -> None:
        self._client = client
        self._replicas = {name: [Replica(name, endpoint) for endpoint in own] for name, own in replicas.items()}
        self._patience = patience
        self._trials = trials or dict.fromkeys(replicas, Trial())
        self._examiner = Examiner(client, patience.first_token_seconds, patience.stall_seconds)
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
        """One answer. Before its first token, an overloaded replica is waited for and a failed one is replaced."""
        candidates = list(self._replicas[name])
        wait = None
        while True:
            replica = await self._choose(candidates)
            wait = wait or Wait(self._patience.first_token_seconds)
            started = False
            try:
                if await wait.pause_for(replica):
                    continue
                async with aclosing(self._attempt(replica, messages, sampling, wait)) as events:
                    async for event in events:
                        started = True
                        yield event
                replica.answered()
                return
            except ModelError as error:
                if not started and wait.back_off(replica, error):
                    continue
                replica.failed(error, time.monotonic(), self._patience.first_token_seconds)
                candidates.remove(replica)
                if started or error.failure in _REQUESTS_FAULT or all(other.fault for other in candidates):
                    raise
                if error.failure is not Failure.OVERLOADED:
                    wait = None  # the next replica gets its full time

    async def reply(self, name: str, messages: Sequence[Message], sampling: Sampling) -> Reply:
        reply = Reply()
        async for event in self.stream(name, messages, sampling):
            reply.add(event)
        return reply

    async def complete(self, name: str, messages: Sequence[Message], sampling: Sampling) -> str:
        return (await self.reply(name, messages, sampling)).text

    async def examine(self, thoroughly: bool = False) -> list[tuple[str, str, str | None]]:
        """Probes every replica, and returns its name, URL and fault. `thoroughly` also has each one answer."""
        replicas = [replica for own in self._replicas.values() for replica in own]
        faults = await asyncio.gather(*(self._probe(replica, thoroughly) for replica in replicas))
        return [(replica.name, replica.endpoint.url, fault) for replica, fault in zip(replicas, faults, strict=True)]

    async def recheck(self, name: str) -> bool:
        """Has one model answer a trial now, and says whether it is healthy."""
        await asyncio.gather(*(self._probe(replica, thoroughly=True) for replica in self._replicas[name]))
        return name in self.healthy()

    async def monitor(self) -> None:
        """Probes for ever, each replica on its own, so that one that hangs delays no other."""

        async def watch(replica: Replica) -> None:
            while True:
                await asyncio.sleep(self._patience.probe_seconds)
                await self._probe(replica)

        await asyncio.gather(*(watch(replica) for own in self._replicas.values() for replica in own))

    async def _probe(self, replica: Replica, thoroughly: bool = False) -> str | None:
        if thoroughly:
            replica.in_doubt = True
            replica.rests_until = 0
        if time.monotonic() < replica.rests_until:
            return replica.fault
        return await self._examiner.examine(replica, self._trials[replica.name])

    def _has_room(self, replica: Replica) -> bool:
        return self._in_flight[replica.endpoint.url] < self._patience.max_requests

    def _with_room(self, replicas: list[Replica]) -> list[Replica]:
        """The healthy replicas with room. If none is healthy, a sick one is worth a try."""
        healthy = [replica for replica in replicas if not replica.fault]
        return [replica for replica in healthy or replicas if self._has_room(replica)]

    async def _choose(self, replicas: list[Replica]) -> Replica:
        """The one that can be asked soonest, and of those the least busy."""
        with suppress(TimeoutError):
            async with asyncio.timeout(self._patience.first_token_seconds):
                while not (free := self._with_room(replicas)):
                    self._freed.clear()
                    await self._freed.wait()
                now = time.monotonic()
                return min(free, key=lambda one: (max(one.busy_until, now), self._in_flight[one.endpoint.url]))
        raise ModelError(Failure.OVERLOADED, "every replica stayed full")

    async def _attempt(
        self, replica: Replica, messages: Sequence[Message], sampling: Sampling, wait: Wait
    ) -> AsyncGenerator[Delta | Finish, None]:
        self._in_flight[replica.endpoint.url] += 1
        try:
            events = self._client.stream(
                replica.endpoint,
                messages,
                sampling,
                first_token_seconds=wait.seconds_left,
                stall_seconds=self._patience.stall_seconds,
                thinks_first=replica.thinks_first,
            )
            async with aclosing(events):
                async for event in events:
                    replica.heard(event)
                    yield event
        finally:
            self._in_flight[replica.endpoint.url] -= 1
            self._freed.set()
