"""Plays prompts and judges battles, several at a time. Each result is stored as it comes, so a run can resume."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import TypeVar

from arena.battle import storable
from arena.errors import SetupError
from arena.judging.cases import UNPARSED, Case, Rubric, digest, parse_verdict
from arena.judging.questions import Question
from arena.roster import Entrant
from arena.store.judgements import Judgements
from serving.toolkit import MAYBE_PROMPTS_FAULT, Ending, Failure, ModelError, Pool, explain

Job = TypeVar("Job")

_MOST_CUT_REPLIES = 20  # with not one whole, before the run gives up


class Court:
    def __init__(self, records: Judgements, pool: Pool, concurrency: int) -> None:
        self._records, self._pool, self._concurrency = records, pool, concurrency
        self.failures: Counter[str] = Counter()  # nothing is stored for these, so the next run tries them again
        self.cut_replies = 0  # that ran out of tokens; nor is anything stored for these
        self._whole_replies = 0

    async def play(
        self, questions: Sequence[Question], entrants: Sequence[Entrant], advance: Callable[[float], None]
    ) -> None:
        async def answer(job: tuple[Question, Entrant]) -> None:
            question, entrant = job
            if self._records.answer(key := _answer_id(question, entrant)) is None:
                reply = await self._pool.reply(entrant.name, entrant.opening(question.prompt), entrant.sampling)
                if reply.ending is Ending.CONTENT_FILTER:  # a judge would see no mark, and blame the model
                    raise ModelError(Failure.FLAGGED, "its answer was cut by a content filter")
                text = storable(reply.text)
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
                question = judge.opening(rubric.question(case, swapped))
                reply = await self._pool.reply(judge.name, question, judge.sampling)
                if reply.ending is Ending.LENGTH:
                    self._note_cut_reply(judge)
                    continue
                self._whole_replies += 1
                verdict = parse_verdict(reply.text, swapped) if reply.ending is Ending.STOP else UNPARSED
                await asyncio.to_thread(self._records.add, name, case, swapped, verdict, datetime.now(UTC))

        await self._run(hear, cases, advance, needs=judge.name)

    def _note_cut_reply(self, judge: Entrant) -> None:
        self.cut_replies += 1
        if self.cut_replies >= _MOST_CUT_REPLIES and not self._whole_replies:
            raise SetupError(describe_cut_replies(judge, self.cut_replies))

    async def _is_down(self, name: str, error: ModelError) -> bool:
        """A few cases that a provider will not take must not stop every run at the same place."""
        if name in self._pool.healthy():
            return False
        return error.failure not in MAYBE_PROMPTS_FAULT or not await self._pool.recheck(name)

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
                    if needs and await self._is_down(needs, error):
                        raise SetupError(
                            f"{needs} keeps failing: {explain(error)} Run this again to resume."
                        ) from error
                advance(1)

        workers = [asyncio.create_task(worker()) for _ in range(self._concurrency)]
        try:
            await asyncio.gather(*workers)
        finally:
            for task in workers:
                task.cancel()


def describe_cut_replies(judge: Entrant, count: int) -> str:
    setting = judge.sampling.limit_name
    limit = judge.sampling.fields().get(setting, "not sent")
    return (
        f"{judge.name} ran out of tokens in {count:,} of its replies. Raise {setting} (now {limit}) in its [[models]] "
        "table, and run this again: they were not stored, and will be asked again."
    )


def _answer_id(question: Question, entrant: Entrant) -> str:
    return digest(question.prompt, entrant.name, entrant.model, entrant.system_prompt, entrant.sampling)
