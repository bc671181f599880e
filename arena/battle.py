"""A battle and its rules, free of browser, database and clock."""

import hashlib
import re
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from itertools import pairwise

from arena.config import Limits
from arena.errors import RefusedError
from arena.roster import Entrant
from serving.toolkit import Failure, Message

SIDES = ("a", "b")
_NO_ANSWER = "(no answer)"  # stands for an empty one in a history, since some APIs refuse an empty message


class State(StrEnum):
    ANSWERING = "answering"
    READY = "ready"  # for a vote or a follow-up
    VOTED = "voted"
    FAILED = "failed"
    STOPPED = "stopped"
    ABANDONED = "abandoned"

    @property
    def is_open(self) -> bool:
        return self in {State.ANSWERING, State.READY}


class Verdict(StrEnum):
    A = "model_a"
    B = "model_b"
    TIE = "tie"
    BOTH_BAD = "both_bad"


@dataclass(frozen=True)
class Answer:
    """It is whole if it has a finish reason. With neither that nor a failure, the arena cut it short."""

    text: str = ""
    reasoning: str = ""
    finish_reason: str | None = None
    failure: Failure | None = None
    failure_detail: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    first_token_seconds: float | None = None
    seconds: float | None = None
    sent: str | None = None  # the request's settings, as JSON


@dataclass(frozen=True)
class Turn:
    prompt: str
    answers: tuple[Answer, Answer] = (Answer(), Answer())
    asked: datetime | None = None  # once stored

    def seconds_on_show(self, now: datetime) -> float:
        """Since the answers began to appear, for people read them as they stream."""
        wait = max(answer.first_token_seconds or 0 for answer in self.answers)
        return max(0.0, round((now - (self.asked or now)).total_seconds() - wait, 3))


@dataclass(frozen=True)
class Battle:
    id: str
    voter: str
    entrants: tuple[Entrant, Entrant]
    state: State
    turns: tuple[Turn, ...]
    verdict: Verdict | None = None
    excluded: str | None = None
    codenames: tuple[str | None, str | None] = (None, None)  # of the entrants that are unpublished

    @property
    def ticket(self) -> str:
        """Says which battle, and how much of it, a page was showing. It is random, and no use to another voter."""
        return f"{self.id}:{len(self.turns)}"

    @property
    def prompt_digest(self) -> str:
        """Equal for battles that open with the same words."""
        opening = self.turns[0].prompt
        return hashlib.sha256(" ".join(re.findall(r"\w+", opening.casefold()) or [opening]).encode()).hexdigest()[:16]

    def said(self, side: int) -> str:
        """All of one side's answers."""
        return "\n\n".join(turn.answers[side].text for turn in self.turns)

    def messages(self, side: int) -> list[Message]:
        """What one side is sent for the last turn: its own history alone, without its reasoning."""
        messages = self.entrants[side].opening(self.turns[0].prompt)
        for answered, following in pairwise(self.turns):
            answer = answered.answers[side].text
            messages.append(Message(role="assistant", content=answer if answer.strip() else _NO_ANSWER))
            messages.append(Message(role="user", content=following.prompt))
        return messages


def storable(text: str) -> str:
    """JSON can carry lone surrogates and NULs, which SQLite refuses or cuts the text at."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "\ufffd")


def checked_prompt(prompt: object, limits: Limits) -> str:
    if not isinstance(prompt, str) or not prompt.strip():
        raise RefusedError("Type a prompt first.")
    if len(prompt) > limits.prompt_chars:
        raise RefusedError(
            f"That prompt is too long: it has {len(prompt):,} characters, and the limit is {limits.prompt_chars:,}."
        )
    return storable(prompt).strip("\r\n").rstrip()


def check_ready(battle: Battle, ticket: str) -> None:
    """A vote or a follow-up needs whole answers, and a page that was showing all of them."""
    if not battle.state.is_open:
        raise RefusedError("That battle is over. Start a new one.")
    if ticket != battle.ticket:
        raise RefusedError("This battle went on in another tab. Here is the whole of it.")
    if battle.state is State.ANSWERING:
        raise RefusedError("Wait until both answers are complete.")


def check_follow_up(battle: Battle, ticket: str, limits: Limits) -> None:
    check_ready(battle, ticket)
    if len(battle.turns) >= limits.turns:
        raise RefusedError(f"This battle has reached the limit of {limits.turns} turns. Time to vote!")
