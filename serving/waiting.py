"""Waits out a server that is overloaded, or that is limiting our rate."""

import asyncio
import time

from serving.chat import Failure, ModelError
from serving.replica import Replica

_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 4  # unless the server asks for more


class Wait:
    """One request's allowance of time. A pause is noted on the replica, so that other requests keep to it too."""

    def __init__(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds
        self._pause = _FIRST_PAUSE_SECONDS

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    async def pause_for(self, replica: Replica) -> bool:
        """Sleeps while the replica is to be left alone. True if it did, for much may have changed meanwhile."""
        pause = replica.busy_until - time.monotonic()
        if pause <= 0:
            return False
        if pause >= self.seconds_left:
            raise ModelError(Failure.OVERLOADED, f"it is to be left for another {pause:.0f} s")
        await asyncio.sleep(pause)
        return True

    def back_off(self, replica: Replica, error: ModelError) -> bool:
        """Notes the pause that an error calls for. True if there is time to ask again after it."""
        if error.failure is not Failure.OVERLOADED:
            return False
        replica.turned_away(time.monotonic(), pause=max(error.retry_after or 0, self._pause))
        self._pause = min(2 * self._pause, _LONGEST_PAUSE_SECONDS)
        return replica.busy_until < self._deadline
