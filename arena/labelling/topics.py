"""Brings the topics up to date: those that exist take new prompts, the rest may form more, and all are named anew."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from arena.exchange.public import public_view
from arena.labelling.clusters import Cluster, has_enough_voters, new_clusters
from arena.labelling.encoder import Encoder
from arena.labelling.words import Lexicon
from arena.labels.regions import NOWHERE, nearest
from arena.store import Store
from arena.store.logs import Filters
from arena.store.topics import Asked

_SAMPLE_PROMPTS = 4000  # clustering takes memory by the square of this
_MOST_TOPICS = 60


@dataclass(frozen=True)
class TopicKeeper:
    store: Store
    encoder: Encoder
    fewest_voters: int

    async def update(self) -> None:
        await self._restore_centres()
        await self._place()
        sample = self._sample()
        if await self._found_more(sample):
            await self._place()
            sample = self._sample()  # with the new topics
        await self._name(sample)

    async def _restore_centres(self) -> None:
        """A topic that has lost a battle gets its centre from the others, or ends if they are too few."""
        bereft = [topic.number for topic in self.store.topics.all() if topic.region is None]
        members = _by_topic(self._sample()) if bereft else {}
        for number in bereft:
            if has_enough_voters(members[number], self.fewest_voters):
                cluster = Cluster.of(members[number])
                await self.store.write(self.store.topics.restore, number, cluster.region, cluster.keys)
            else:
                await self.store.write(self.store.topics.remove, [number])

    async def _place(self) -> None:
        regions = {topic.number: topic.region for topic in self.store.topics.all() if topic.region}
        if not regions:
            return
        numbers = list(regions)
        for keys, meanings in self.store.topics.without_one():
            places = nearest(list(regions.values()), meanings)
            topics = {key: numbers[place] for key, place in zip(keys, places, strict=True) if place != NOWHERE}
            if topics:
                await self.store.write(self.store.topics.place, topics)

    async def _found_more(self, sample: Sequence[Asked]) -> bool:
        room = _MOST_TOPICS - len(self.store.topics.all())
        clusters = list(islice(new_clusters(sample, self.fewest_voters), room))
        for cluster in clusters:
            await self.store.write(self.store.topics.found, cluster.region, cluster.keys)
        return bool(clusters)

    async def _name(self, sample: Sequence[Asked]) -> None:
        """A topic that a model has named keeps its words for as long as all of them may be public."""
        topics = self.store.topics.all()
        if not topics:
            return
        with self.store.logs.reading(Filters()) as reader:
            view = public_view(reader)
        lexicon = Lexicon(sample, view, self.encoder, self.fewest_voters)
        members = _by_topic(sample)
        for topic in topics:
            uses = lexicon.public_words(members[topic.number])
            keeps_title = topic.titled_by is not None and uses.keys() >= set(topic.words)
            words = topic.words if keeps_title else lexicon.telling(uses, members[topic.number])
            evidence = lexicon.evidence(words, uses)
            await self.store.write(self.store.topics.name, topic.number, evidence, self.fewest_voters, keeps_title)

    def _sample(self) -> list[Asked]:
        return self.store.topics.sample(_SAMPLE_PROMPTS)


def _by_topic(sample: Sequence[Asked]) -> dict[int | None, list[Asked]]:
    members = defaultdict(list)
    for asked in sample:
        members[asked.topic].append(asked)
    return members
