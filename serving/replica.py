"""One server of one model, and the record from which it is judged well or sick."""

import logging
from dataclasses import dataclass

from serving.advice import explain
from serving.chat import Delta, Endpoint, Failure, Finish, ModelError

# Failures that the prompt caused. They never count against a replica, or a volunteer could put a model out.
PROMPTS_FAULT = {Failure.TOO_LONG, Failure.FLAGGED}
# Failures that the prompt may have caused. They count, but earn no more than the short cooldown.
MAYBE_PROMPTS_FAULT = {Failure.REJECTED, Failure.FORBIDDEN}
_SICK_AT_ONCE = {Failure.UNREACHABLE, Failure.UNAUTHORISED, Failure.UNKNOWN_MODEL}
_STRIKES_UNTIL_SICK = 3

# How long a replica goes unprobed, after each time that repeated failures make it sick with no answer in between.
_SHORT_COOLDOWN_SECONDS = 60
_COOLDOWN_SECONDS = (0, _SHORT_COOLDOWN_SECONDS, 600, 3600)
_SECONDS_PER_MINUTE = 60

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class Replica:
    """The health of one model on one server. Times are seconds on a monotonic clock."""

    name: str
    endpoint: Endpoint
    fault: str | None = None  # why it is sick, and what to do
    diagnosed: Failure | None = None  # the failure behind `fault`, if a probe found it
    needs_trial: bool = False  # the next probe must have it answer
    listed: bool | None = None  # whether the last probe found it among its server's models
    thinks_first: bool = False  # its trial began with reasoning that no tag opened
    busy_since: float | None = None  # from when its server has refused every request as overloaded
    busy_until: float = 0  # it is sent no request before this
    cooldown_until: float = 0  # it is not probed before this, and so stays sick
    _strikes: int = 0  # real requests that have failed in a row, not counting `PROMPTS_FAULT`
    _cooldowns_in_a_row: int = 0

    def record_event(self, event: Delta | Finish) -> None:
        """Notes a piece of a real answer, which ends any overload."""
        self.busy_since = None
        if isinstance(event, Delta) and event.restarts and not self.thinks_first:
            self.needs_trial = True  # a prompt can draw a closing tag from any model, so a trial decides

    def record_answer(self) -> None:
        """Notes a whole answer to a real request, which clears the record of failures.

        Passing a trial does not clear it, as a quota can let a trial through.
        """
        self._strikes = 0
        self._cooldowns_in_a_row = 0
        self.cooldown_until = 0

    def record_failure(self, error: ModelError, now: float, longest_wait: float) -> None:
        """Notes that a real request failed, and marks the replica sick if its record calls for that.

        `longest_wait` is how long a request may wait for a busy server.
        """
        self.needs_trial = True
        if error.failure in PROMPTS_FAULT or self.fault:
            return
        self._strikes += 1
        fault = explain(error, self.endpoint)
        busy_too_long = self.busy_until - now > longest_wait
        if error.failure in _SICK_AT_ONCE or busy_too_long:
            self.mark_sick(fault)
        elif self._strikes >= _STRIKES_UNTIL_SICK:
            cooldown = self._next_cooldown_seconds(error.failure)
            self._cooldowns_in_a_row += 1
            self.cooldown_until = now + cooldown
            if cooldown:
                minutes = cooldown // _SECONDS_PER_MINUTE
                fault += f" It passes trials and fails real requests, so it is left out for {minutes} min."
            self.mark_sick(fault)

    def record_overload(self, now: float, pause: float) -> None:
        """Notes that its server is overloaded, and is to be sent nothing for `pause` seconds."""
        if self.busy_since is None:
            _log.warning("%s at %s is overloaded, or near its quota: requests wait.", self.name, self.endpoint.url)
            self.busy_since = now
        self.busy_until = max(self.busy_until, now + pause)

    def mark_sick(self, fault: str, diagnosed: Failure | None = None) -> None:
        """Sets the fault, and logs it."""
        _log.warning("%s at %s is sick: %s", self.name, self.endpoint.url, fault)
        self.fault = fault
        self.diagnosed = diagnosed

    def mark_well(self) -> None:
        """Clears the fault, and logs the recovery if there was one."""
        if self.fault:
            _log.warning("%s at %s is well again", self.name, self.endpoint.url)
        self.fault = None
        self.diagnosed = None

    def _next_cooldown_seconds(self, failure: Failure) -> int:
        step = min(self._cooldowns_in_a_row, len(_COOLDOWN_SECONDS) - 1)
        seconds = _COOLDOWN_SECONDS[step]
        if failure in MAYBE_PROMPTS_FAULT:
            return min(seconds, _SHORT_COOLDOWN_SECONDS)
        return seconds
