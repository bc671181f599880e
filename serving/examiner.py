"""Finds out whether a replica is well: from its server's list of models, or by having it answer."""

import logging
import time
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from serving.advice import explain_no_answer, explain_refusals, explain_trial
from serving.chat import Delta, Ending, Endpoint, Failure, Finish, Message, ModelError, Reply, Sampling
from serving.client import ChatClient
from serving.dialects import OPTIONAL_FIELDS
from serving.refused_fields import Refusals, find_refusals
from serving.replica import Replica
from serving.waiting import Backoff

TRIAL_PROMPT = "Reply with the one word OK."
_TRIAL_BACKOFF_SECONDS = 10  # how long a trial waits for an overloaded server
_LONGEST_OVERLOAD_SECONDS = 30  # after which volunteers are no longer sent to wait for it

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trial:
    """A harmless prompt, sent on the same terms as the model's real requests."""

    messages: tuple[Message, ...] = ({"role": "user", "content": TRIAL_PROMPT},)
    sampling: Sampling = Sampling()  # noqa: RUF009 (it is frozen)


class Examiner:
    """Probes replicas and marks each well or sick. Its timeouts are those of real requests."""

    def __init__(self, client: ChatClient, first_token_seconds: float, stall_seconds: float) -> None:
        self._client = client
        self._first_token_seconds = first_token_seconds
        self._stall_seconds = stall_seconds
        self._longest_overload = min(_LONGEST_OVERLOAD_SECONDS, first_token_seconds)

    async def examine(self, replica: Replica, trial: Trial) -> str | None:
        """Marks the replica well or sick, and returns anything that is wrong, even if it is not enough to be sick.

        The list of models is proof enough, unless the replica needs a trial or is overloaded.
        """
        served: list[str] = []
        reply = None
        try:
            served = await self._list_models(replica)
            if replica.needs_trial or replica.busy_since is not None:
                reply = await self._run_trial(replica, trial)
        except ModelError as error:
            if self._is_brief_overload(replica, error):
                return explain_trial(error, replica.endpoint, served)
            if error.failure is not replica.diagnosed:  # a diagnosis can cost requests, so it is not repeated
                fault = await self._diagnose(error, replica.endpoint, trial, served)
                replica.mark_sick(fault, diagnosed=error.failure)
            return replica.fault

        # Real requests may have failed while the probe was under way.
        failed_meanwhile = replica.needs_trial or time.monotonic() < replica.cooldown_until
        if not failed_meanwhile:
            replica.mark_well()
        if reply and _cut_before_answer(reply):
            caution = explain_no_answer(trial.sampling)
            _log.warning("%s at %s answers, but %s", replica.name, replica.endpoint.url, caution)
            return caution
        return replica.fault

    def _is_brief_overload(self, replica: Replica, error: ModelError) -> bool:
        """Whether the only trouble is an overload that is still short enough to wait out."""
        if replica.fault or error.failure is not Failure.OVERLOADED:
            return False
        now = time.monotonic()
        if replica.busy_until - now > self._first_token_seconds:
            return False
        if replica.busy_since is None:
            return True
        return now - replica.busy_since < self._longest_overload

    async def _list_models(self, replica: Replica) -> list[str]:
        """Returns the server's models, and calls for a trial if the replica's is not among them.

        A key may chat and yet not list models, so most failures give an empty list and leave the trial to decide.
        """
        known_to_answer_unlisted = replica.listed is False and not replica.fault
        served = []
        try:
            served = await self._client.probe(replica.endpoint)
        except ModelError as error:
            key_revoked = replica.listed and error.failure is Failure.UNAUTHORISED
            if key_revoked or error.failure is Failure.UNREACHABLE:
                raise
        finally:
            replica.listed = replica.endpoint.model in served
        if not replica.listed and not known_to_answer_unlisted:
            replica.needs_trial = True
        return served

    async def _run_trial(self, replica: Replica, trial: Trial) -> Reply:
        """Has the replica answer the trial, and retries while it is briefly overloaded."""
        replica.needs_trial = False  # cleared first, so that a real request that fails meanwhile can set it again
        backoff = Backoff(_TRIAL_BACKOFF_SECONDS)
        while True:
            try:
                slept = await backoff.sleep_if_busy(replica)
                if slept:
                    continue  # another request may have lengthened the pause
                return await self._attempt_trial(replica, trial)
            except ModelError as error:
                if backoff.schedule_retry(replica, error):
                    continue
                replica.needs_trial = True
                raise

    async def _attempt_trial(self, replica: Replica, trial: Trial) -> Reply:
        """Sends the trial once, and learns from the reply whether the model thinks first."""
        reply = Reply()
        restarted = False
        async for event in self._stream(replica.endpoint, trial, trial.sampling):
            reply.add(event)
            if isinstance(event, Delta) and event.restarts:
                restarted = True
        replica.busy_since = None
        if restarted:
            replica.thinks_first = True
        elif reply.ending is Ending.STOP:  # a reply that was cut may not have reached its tag
            replica.thinks_first = False
        return reply

    async def _diagnose(self, error: ModelError, endpoint: Endpoint, trial: Trial, served: list[str]) -> str:
        """Words the fault behind a failed probe. For a rejected request, it names the fields to blame if it can."""
        if error.failure is Failure.REJECTED:
            refusals = await self._find_refusals(endpoint, trial)
            if refusals:
                return explain_refusals(refusals, endpoint, trial.sampling)
        return explain_trial(error, endpoint, served)

    async def _find_refusals(self, endpoint: Endpoint, trial: Trial) -> Refusals | None:
        try:
            fields = await self._client.fields(endpoint, trial.sampling)
            return await find_refusals(fields, attempt=partial(self._try_fields, endpoint, trial))
        except ModelError:  # some other fault has spoilt the search
            return None

    async def _try_fields(self, endpoint: Endpoint, trial: Trial, fields: Mapping[str, Any]) -> ModelError | None:
        """Sends the trial with just these fields, and returns any rejection. It disconnects at the first token."""
        without_other_fields = replace(endpoint, omit=OPTIONAL_FIELDS.difference(fields))
        events = self._stream(without_other_fields, trial, Sampling.from_fields(fields))
        try:
            async with aclosing(events):
                await anext(events)
        except ModelError as error:
            if error.failure is Failure.REJECTED:
                return error
            raise
        return None

    def _stream(self, endpoint: Endpoint, trial: Trial, sampling: Sampling) -> AsyncGenerator[Delta | Finish, None]:
        return self._client.stream(
            endpoint,
            trial.messages,
            sampling,
            first_token_seconds=self._first_token_seconds,
            stall_seconds=self._stall_seconds,
        )


def _cut_before_answer(reply: Reply) -> bool:
    """Whether the limit on tokens was reached before any of the answer came."""
    return reply.ending is Ending.LENGTH and not reply.text.strip()
