"""Finds out whether a replica is well: from its server's list of models, or by having it answer."""

import logging
import time
from collections.abc import Mapping
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from serving.advice import explain_no_answer, explain_refusals, explain_trial
from serving.chat import Delta, Ending, Endpoint, Failure, Message, ModelError, Reply, Sampling
from serving.client import ChatClient
from serving.dialects import OPTIONAL_FIELDS
from serving.refused_fields import find_refusals
from serving.replica import Replica
from serving.waiting import Wait

TRIAL_PROMPT = "Reply with the one word OK."
_BUSY_SECONDS = 10  # that a trial waits for an overloaded server
_LONGEST_OVERLOAD_SECONDS = 30  # after which volunteers are no longer sent to wait for it

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trial:
    """A harmless prompt, sent on the same terms as the model's real requests."""

    messages: tuple[Message, ...] = ({"role": "user", "content": TRIAL_PROMPT},)
    sampling: Sampling = Sampling()  # noqa: RUF009 (it is frozen)


class Examiner:
    def __init__(self, client: ChatClient, first_token_seconds: float, stall_seconds: float) -> None:
        self._client = client
        self._first_token_seconds = first_token_seconds
        self._timeouts = (first_token_seconds, stall_seconds)
        self._longest_overload = min(_LONGEST_OVERLOAD_SECONDS, first_token_seconds)

    async def examine(self, replica: Replica, trial: Trial) -> str | None:
        """Marks the replica well or sick, and returns anything that is wrong. Only one in doubt has to answer."""
        served: list[str] = []
        reply = None
        try:
            served = await self._list(replica)
            if replica.in_doubt or replica.busy_since is not None:
                reply = await self._hold_trial(replica, trial)
        except ModelError as error:
            if self._may_pass(replica, error):
                return explain_trial(error, replica.endpoint, served)
            if error.failure is not replica.diagnosed:
                replica.fall_sick(await self._diagnose(error, replica.endpoint, trial, served), error.failure)
            return replica.fault
        if not replica.in_doubt and time.monotonic() >= replica.rests_until:  # real requests may have failed meanwhile
            replica.recover()
        if reply and reply.ending is Ending.LENGTH and not reply.text.strip():
            caution = explain_no_answer(trial.sampling)
            _log.warning("%s at %s answers, but %s", replica.name, replica.endpoint.url, caution)
            return caution
        return replica.fault

    def _may_pass(self, replica: Replica, error: ModelError) -> bool:
        """Whether the trouble is an overload that is still short enough to wait out."""
        if replica.fault or error.failure is not Failure.OVERLOADED:
            return False
        now = time.monotonic()
        if replica.busy_until - now > self._first_token_seconds:
            return False
        return replica.busy_since is None or now - replica.busy_since < self._longest_overload

    async def _list(self, replica: Replica) -> list[str]:
        """The server's models, if it will say: a key may chat, and yet not list them."""
        answers_unlisted = replica.listed is False and not replica.fault
        served = []
        try:
            served = await self._client.probe(replica.endpoint)
        except ModelError as error:
            revoked = replica.listed and error.failure is Failure.UNAUTHORISED
            if revoked or error.failure is Failure.UNREACHABLE:
                raise
        finally:
            replica.listed = replica.endpoint.model in served
        if not replica.listed and not answers_unlisted:
            replica.in_doubt = True
        return served

    async def _hold_trial(self, replica: Replica, trial: Trial) -> Reply:
        replica.in_doubt = False
        wait = Wait(_BUSY_SECONDS)
        while True:
            try:
                if not await wait.pause_for(replica):
                    return await self._answer(replica, trial)
            except ModelError as error:
                if not wait.back_off(replica, error):
                    replica.in_doubt = True
                    raise

    async def _answer(self, replica: Replica, trial: Trial) -> Reply:
        reply, restarted = Reply(), False
        async for event in self._client.stream(replica.endpoint, trial.messages, trial.sampling, *self._timeouts):
            reply.add(event)
            restarted = restarted or (isinstance(event, Delta) and event.restarts)
        replica.busy_since = None
        if restarted or reply.ending is Ending.STOP:  # one that was cut may not have reached its tag
            replica.thinks_first = restarted
        return reply

    async def _diagnose(self, error: ModelError, endpoint: Endpoint, trial: Trial, served: list[str]) -> str:
        if error.failure is Failure.REJECTED:
            with suppress(ModelError):  # some other fault has spoilt the search
                fields = await self._client.fields(endpoint, trial.sampling)
                refusals = await find_refusals(fields, partial(self._refusal, endpoint, trial))
                if refusals:
                    return explain_refusals(refusals, endpoint, trial.sampling)
        return explain_trial(error, endpoint, served)

    async def _refusal(self, endpoint: Endpoint, trial: Trial, fields: Mapping[str, Any]) -> ModelError | None:
        """Sends just these fields, and hangs up at the first token."""
        bare = replace(endpoint, omit=OPTIONAL_FIELDS.difference(fields))
        events = self._client.stream(bare, trial.messages, Sampling.from_fields(fields), *self._timeouts)
        try:
            async with aclosing(events):
                await anext(events)
        except ModelError as error:
            if error.failure is not Failure.REJECTED:
                raise
            return error
        return None
