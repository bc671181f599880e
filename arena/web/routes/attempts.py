"""Carries out what a volunteer asks for, and words the reason if that cannot be done."""

import logging
from collections.abc import Awaitable
from dataclasses import dataclass

from arena.battles.metrics import Metrics
from arena.errors import RefusedError
from arena.records import Battle
from arena.store import ConflictError, StoreError

NO_COOKIE = "The arena needs its cookie to tell your battles from other people's. Allow cookies, and reload the page."
REPORTED = "Thank you. The battle that you reported has gone to the maintainers."

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    refusal: str | None = None
    started: Battle | None = None  # if the action began a turn


async def attempt(action: Awaitable[Battle | None], subject: str, metrics: Metrics) -> Outcome:
    """`subject` is what a refusal calls the action."""
    try:
        return Outcome(started=await action)
    except RefusedError as refusal:
        metrics.refusals.inc()
        return Outcome(str(refusal))
    except ConflictError:
        return Outcome("This battle went on in another tab.")
    except StoreError as error:
        metrics.store_errors.inc()
        _log.error("%s was not saved: %s", subject, error)
        return Outcome(f"{subject} was not saved, through a fault of ours. Please try again.")
