"""Waits out a server that is overloaded, or that is limiting our rate."""

import asyncio
import time

from serving.chat import Failure, ModelError
from serving.replica import Replica

_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 4  # unless the server asks for more


class Backoff:
    """Paces one request's retries, with pauses that double, up to a deadline.

    Each pause is noted on the replica, so that other requests keep to it too.
    """

    def __init__(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds
        self._next_pause = _FIRST_PAUSE_SECONDS

    @property
    def seconds_left(self) -> float:
        """The time until the deadline, which is negative once that has passed."""
        return self._deadline - time.monotonic()

    async def sleep_if_busy(self, replica: Replica) -> bool:
        """Sleeps through the replica's pause, and returns whether it had one.

        Raises `ModelError` at once if the pause would outlast the deadline.
        """
        pause = replica.busy_until - time.monotonic()
        if pause <= 0:
            return False
        if pause >= self.seconds_left:
            raise ModelError(Failure.OVERLOADED, f"it is to be left for another {pause:.0f} s")
        await asyncio.sleep(pause)
        return True

    def schedule_retry(self, replica: Replica, error: ModelError) -> bool:
        """Pauses the replica if the error is an overload. Returns whether it is one, and ends before the deadline."""
        if error.failure is not Failure.OVERLOADED:
            return False
        pause = max(error.retry_after or 0, self._next_pause)
        replica.record_overload(now=time.monotonic(), pause=pause)
        self._next_pause = min(2 * self._next_pause, _LONGEST_PAUSE_SECONDS)
        return replica.busy_until < self._deadline
