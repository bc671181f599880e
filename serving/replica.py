"""One server of one model, and the record from which it is judged well or sick."""

import logging
from dataclasses import dataclass

from serving.advice import explain
from serving.chat import Delta, Endpoint, Failure, Finish, ModelError

_STRIKES = 3  # failures in a row that make a replica sick
_REST_SECONDS = (0, 60, 600, 3600)  # before a trial, after each time that it strikes out with no answer in between
_PLAINLY_SICK = {Failure.UNREACHABLE, Failure.UNAUTHORISED, Failure.UNKNOWN_MODEL}
PROMPTS_FAULT = {Failure.TOO_LONG, Failure.FLAGGED}  # never a strike, or a volunteer could put a model out
MAYBE_PROMPTS_FAULT = {Failure.REJECTED, Failure.FORBIDDEN}  # so these never earn more than the shortest rest

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class Replica:
    """Times are seconds on a monotonic clock."""

    name: str
    endpoint: Endpoint
    fault: str | None = None  # why it is sick, and what to do
    diagnosed: Failure | None = None  # by the probe that worded `fault`, if one did
    in_doubt: bool = False  # so the next probe has it answer
    listed: bool | None = None  # whether the last probe found it among its server's models
    thinks_first: bool = False  # its trial began with reasoning that no tag opened
    busy_since: float | None = None  # from when its server has turned every request away as overloaded
    busy_until: float = 0  # as its server has asked
    rests_until: float = 0
    _strikes: int = 0
    _strike_outs: int = 0

    def answered(self) -> None:
        """Notes a whole answer to a real request. Passing a trial clears no strikes, as a quota can let one through."""
        self._strikes = 0
        self._strike_outs = 0
        self.rests_until = 0

    def failed(self, error: ModelError, now: float, longest_wait: float) -> None:
        """Notes that a real request failed. `longest_wait` is how long one may wait for a busy server."""
        self.in_doubt = True
        if error.failure in PROMPTS_FAULT or self.fault:
            return
        self._strikes += 1
        fault = explain(error, self.endpoint)
        if error.failure in _PLAINLY_SICK or self.busy_until - now > longest_wait:
            self.fall_sick(fault)
        elif self._strikes >= _STRIKES:
            last_step = 1 if error.failure in MAYBE_PROMPTS_FAULT else len(_REST_SECONDS) - 1
            rest = _REST_SECONDS[min(self._strike_outs, last_step)]
            self._strike_outs += 1
            self.rests_until = now + rest
            if rest:
                fault += f" It passes trials and fails real requests, so it is left out for {rest // 60} min."
            self.fall_sick(fault)

    def heard(self, event: Delta | Finish) -> None:
        """Notes a piece of a real answer."""
        self.busy_since = None
        if isinstance(event, Delta) and event.restarts and not self.thinks_first:
            self.in_doubt = True  # a prompt can draw a closing tag from any model, so a trial decides

    def turned_away(self, now: float, pause: float) -> None:
        """Notes that its server is overloaded, and is to be left for `pause` seconds."""
        if self.busy_since is None:
            _log.warning("%s at %s is overloaded, or near its quota: requests wait.", self.name, self.endpoint.url)
            self.busy_since = now
        self.busy_until = max(self.busy_until, now + pause)

    def fall_sick(self, fault: str, diagnosed: Failure | None = None) -> None:
        _log.warning("%s at %s is sick: %s", self.name, self.endpoint.url, fault)
        self.fault = fault
        self.diagnosed = diagnosed

    def recover(self) -> None:
        if self.fault:
            _log.warning("%s at %s is well again", self.name, self.endpoint.url)
        self.fault = None
        self.diagnosed = None
