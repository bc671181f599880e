"""Plays prompts and judges battles, several at a time. Each result is stored as it comes, so a run can resume."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import TypeVar

from arena.battle import storable
from arena.errors import SetupError
from arena.judging.cases import Case, Rubric, digest, parse_verdict
from arena.judging.questions import Question
from arena.roster import Entrant
from arena.store.judgements import Judgements
from serving.chat import ModelError
from serving.pool import Pool

Job = TypeVar("Job")


class Court:
    def __init__(self, records: Judgements, pool: Pool, concurrency: int) -> None:
        self._records, self._pool, self._concurrency = records, pool, concurrency
        self.failures: Counter[str] = Counter()  # nothing is stored for these, so the next run tries them again

    async def play(
        self, questions: Sequence[Question], entrants: Sequence[Entrant], advance: Callable[[float], None]
    ) -> None:
        async def answer(job: tuple[Question, Entrant]) -> None:
            question, entrant = job
            if self._records.answer(key := _answer_id(question, entrant)) is None:
                text = storable(
                    await self._pool.complete(entrant.name, entrant.opening(question.prompt), entrant.sampling)
                )
                await asyncio.to_thread(self._records.add_answer, key, entrant.name, question.prompt, text)

        await self._run(answer, ((question, entrant) for question in questions for entrant in entrants), advance)

    def trials(self, questions: Sequence[Question], pairs: Sequence[tuple[Entrant, Entrant]]) -> Iterator[Case]:
        for question in questions:
            for a, b in pairs:
                keys = [_answer_id(question, entrant) for entrant in (a, b)]
                first, second = map(self._records.answer, keys)
                if first is not None and second is not None:
                    yield Case(
                        digest(*keys, question.checklist),
                        (a.name, b.name),
                        question.prompt,
                        (first, second),
                        question.question_id,
                        category=question.category,
                        checklist=question.checklist,
                    )

    async def judge(
        self, judge: Entrant, rubric: Rubric, cases: Iterable[Case], advance: Callable[[float], None]
    ) -> None:
        name = judge.name + rubric.suffix

        async def hear(case: Case) -> None:
            for swapped in self._records.orders_left(name, case):
                reply = await self._pool.complete(
                    judge.name, judge.opening(rubric.question(case, swapped)), judge.sampling
                )
                await asyncio.to_thread(
                    self._records.add, name, case, swapped, parse_verdict(reply, swapped), datetime.now(UTC)
                )

        await self._run(hear, cases, advance, needs=judge.name)

    async def _run(
        self,
        work: Callable[[Job], Awaitable[None]],
        jobs: Iterable[Job],
        advance: Callable[[float], None],
        needs: str = "",
    ) -> None:
        queue = iter(jobs)

        async def worker() -> None:
            for job in queue:
                try:
                    await work(job)
                except ModelError as error:
                    self.failures[error.failure] += 1
                    if needs and needs not in self._pool.healthy():
                        raise SetupError(
                            f"{needs} keeps failing ({error.failure}). Run this again to resume."
                        ) from error
                advance(1)

        workers = [asyncio.create_task(worker()) for _ in range(self._concurrency)]
        try:
            await asyncio.gather(*workers)
        finally:
            for task in workers:
                task.cancel()


def _answer_id(question: Question, entrant: Entrant) -> str:
    return digest(question.prompt, entrant.name, entrant.model, entrant.system_prompt, entrant.sampling)
