"""Routes each request to one of its model's replicas."""

from collections import Counter
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing

from serving.chat import Delta, Endpoint, Finish, Message, ModelError, Sampling
from serving.client import ChatClient


class Pool:
    def __init__(self, client: ChatClient, replicas: Mapping[str, Sequence[Endpoint]]) -> None:
        self._client = client
        self._replicas = replicas
        self._in_flight: Counter[str] = Counter()

    async def stream(
        self, name: str, messages: Sequence[Message], sampling: Sampling
    ) -> AsyncGenerator[Delta | Finish, None]:
        """One answer, from the least busy replica."""
        replica = min(self._replicas[name], key=lambda replica: self._in_flight[replica.url])
        self._in_flight[replica.url] += 1
        try:
            async with aclosing(self._client.stream(replica, messages, sampling)) as events:
                async for event in events:
                    yield event
        finally:
            self._in_flight[replica.url] -= 1

    async def faults(self, name: str) -> list[str]:
        """What looks wrong with a model's replicas at this moment, in a maintainer's words."""
        found = []
        for replica in self._replicas[name]:
            try:
                served = await self._client.probe(replica)
            except ModelError as error:
                found.append(f"{replica.url}/models does not answer ({error.detail[:200]})")
            else:
                if replica.model not in served:
                    found.append(f'{replica.url} does not list "{replica.model}"; it has {", ".join(served[:5])}')
        return found
