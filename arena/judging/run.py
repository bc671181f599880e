"""Plays prompts and judges battles, several at a time. Each result is stored as it comes, so a run can resume."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Sequence
from datetime import UTC, datetime
from itertools import product
from typing import TypeVar

from arena.errors import SetupError
from arena.judging.cases import answer_key
from arena.judging.keys import Keys
from arena.judging.rubric import UNPARSED, Rubric, parse_verdict
from arena.models.entrant import Entrant
from arena.records import storable
from arena.store import Store
from arena.store.judgements import Case
from ranking.toolkit import Prompt
from serving.toolkit import MAYBE_PROMPTS_FAULT, Ending, Failure, ModelError, Pool, explain

Job = TypeVar("Job")
Advance = Callable[[float], None]

_MOST_CUT_REPLIES = 20  # with not one whole, before the run gives up


class JudgeRun:
    def __init__(self, store: Store, keys: Keys, pool: Pool, concurrency: int) -> None:
        self._store = store
        self._keys = keys
        self._pool = pool
        self._concurrency = concurrency
        self._whole_replies = 0
        self.failures: Counter[str] = Counter()  # nothing is stored for these, so the next run tries them again
        self.cut_replies = 0  # that ran out of tokens; nor is anything stored for these

    async def play(self, prompts: Sequence[Prompt], entrants: Sequence[Entrant], advance: Advance) -> None:
        """Gathers each entrant's answer to each prompt, unless that is stored."""
        await self._for_each(product(prompts, entrants), lambda job: self._answer(*job), advance)

    async def judge(self, judge: Entrant, rubric: Rubric, cases: Iterable[Case], advance: Advance) -> None:
        """Has each case judged in whichever of its two orders has no verdict yet."""
        label = rubric.label(judge.name, self._keys)
        await self._for_each(cases, lambda case: self._judge(case, judge, rubric, label), advance, needs=judge.name)

    async def _answer(self, prompt: Prompt, entrant: Entrant) -> None:
        key = answer_key(prompt, entrant, self._keys)
        if self._store.judgements.answer(key) is not None:
            return
        reply = await self._pool.reply(entrant.name, entrant.opening(prompt.text), entrant.sampling)
        if reply.ending is Ending.CONTENT_FILTER:  # a judge would see no mark, and blame the model
            raise ModelError(Failure.FLAGGED, "its answer was cut by a content filter")
        await self._store.write(self._store.judgements.add_answer, key, entrant.name, prompt.text, storable(reply.text))

    async def _judge(self, case: Case, judge: Entrant, rubric: Rubric, label: str) -> None:
        for swapped in self._store.judgements.orders_left(label, case):
            question = judge.opening(rubric.question(case, swapped))
            reply = await self._pool.reply(judge.name, question, judge.sampling)
            if reply.ending is Ending.LENGTH:
                self._note_cut_reply(judge)
                continue
            self._whole_replies += 1
            verdict = parse_verdict(reply.text, swapped) if reply.ending is Ending.STOP else UNPARSED
            await self._store.write(self._store.judgements.add, label, case, swapped, verdict, datetime.now(UTC))

    def _note_cut_reply(self, judge: Entrant) -> None:
        self.cut_replies += 1
        if self.cut_replies >= _MOST_CUT_REPLIES and not self._whole_replies:
            raise SetupError(describe_cut_replies(judge, self.cut_replies))

    async def _for_each(
        self, jobs: Iterable[Job], work: Callable[[Job], Awaitable[None]], advance: Advance, needs: str | None = None
    ) -> None:
        """Works through the jobs, counting those that fail. It stops if the model that it `needs` is down."""
        queue = iter(jobs)

        async def worker() -> None:
            for job in queue:
                try:
                    await work(job)
                except ModelError as error:
                    self.failures[error.failure] += 1
                    if needs and await self._is_down(needs, error):
                        message = f"{needs} keeps failing: {explain(error)} Run this again to resume."
                        raise SetupError(message) from error
                advance(1)

        workers = [asyncio.create_task(worker()) for _ in range(self._concurrency)]
        try:
            await asyncio.gather(*workers)
        finally:
            for task in workers:
                task.cancel()

    async def _is_down(self, name: str, error: ModelError) -> bool:
        """A few cases that a provider will not take must not stop every run at the same place."""
        if name in self._pool.healthy():
            return False
        return error.failure not in MAYBE_PROMPTS_FAULT or not await self._pool.recheck(name)


def describe_cut_replies(judge: Entrant, count: int) -> str:
    setting = judge.sampling.limit_name
    limit = judge.sampling.fields().get(setting, "not sent")
    return (
        f"{judge.name} ran out of tokens in {count:,} of its replies. Raise {setting} (now {limit}) in its [[models]] "
        "table, and run this again: they were not stored, and will be asked again."
    )
