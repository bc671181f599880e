"""Decides whether a request may cost the arena anything: rate limits, and the guard model's word."""

import logging
import re

from limits import parse_many
from limits.storage import MemoryStorage
from limits.strategies import SlidingWindowCounterRateLimiter

from arena.config import Limits
from arena.errors import RefusedError
from arena.models.entrant import Entrant
from serving.toolkit import ModelError, Pool, explain

_JUDGEMENT = re.compile(r"\W*(?:safety\W+)?(safe|unsafe|controversial)\b", re.IGNORECASE)
_CANNOT_CHECK = "Prompts cannot be checked just now. Please try again in a moment."

_log = logging.getLogger(__name__)


class Admission:
    def __init__(self, limits: Limits, pool: Pool, guard: Entrant | None = None) -> None:
        self._rates = {"voter": parse_many(limits.voter_rate), "address": parse_many(limits.address_rate)}
        self._limiter = SlidingWindowCounterRateLimiter(MemoryStorage())
        self._pool = pool
        self._guard = guard

    def count(self, **keys: str) -> None:
        """Counts one request against the rates of a `voter`, an `address`, or both; or refuses it, and counts none."""
        checks = [(rate, kind, key) for kind, key in keys.items() for rate in self._rates[kind]]
        for rate, kind, key in checks:
            if not self._limiter.test(rate, kind, key):
                who = "You have" if kind == "voter" else "Your network has"
                raise RefusedError(f"{who} reached the limit of {rate}. Please take a short break, and try again.")
        for check in checks:
            self._limiter.hit(*check)

    async def moderate(self, prompt: str) -> None:
        """Refuses a prompt that the guard calls unsafe, or cannot judge."""
        guard = self._guard
        if guard is None:
            return
        try:
            reply = await self._pool.complete(guard.name, guard.opening(prompt), guard.sampling)
        except ModelError as error:
            _log.warning("The guard %s failed: %s", guard.name, explain(error))
            raise RefusedError(_CANNOT_CHECK) from None
        judgement = _JUDGEMENT.match(reply)
        if judgement is None:
            _log.warning('The guard %s said neither "safe" nor "unsafe".', guard.name)
            raise RefusedError(_CANNOT_CHECK)
        if judgement[1].lower() == "unsafe":
            raise RefusedError("That prompt goes against this arena's content rules, so it was not sent.")
