"""What the arena keeps of a battle, as plain data. The rules that change it are in `arena.battles`."""

import hashlib
import re
import secrets
from dataclasses import dataclass, replace
from datetime import date, datetime
from enum import StrEnum
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from arena.models.entrant import Entrant
from arena.models.visibility import Identity, shown_to_voter
from serving.toolkit import Failure, Message

Pair = frozenset[str]
"""Two models' names, with no sides."""

Vectors = NDArray[np.floating[Any]]
"""Sentence embeddings of length one, a row for each prompt."""

SIDES = ("a", "b")
STUDYS_OWN = "study"  # what made a category that a study's file gave
_OPENING_CHARS = 700
_CLOSING_CHARS = 300
_BATTLE_ID_BYTES = 16
_TICKET = re.compile(r"(?P<battle_id>\w{1,64})(:(?P<turns>\d{1,9}))?", re.ASCII)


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
class Draw:
    """Who meets whom, with all that an audit needs to check the draw later."""

    models: tuple[str, str]  # side A, side B
    probability: float  # of this unordered pair
    eligible: tuple[str, ...]
    sampler: str


@dataclass(frozen=True)
class Ticket:
    """Says which battle, and how many of its prompts, a page was showing. The id is random, and no use to another."""

    battle_id: str
    turns: int | None = None  # None for a battle that was over: it can be reported, but not continued

    @classmethod
    def parse(cls, value: object) -> Self | None:
        """Reads what a page sent, which can be anything."""
        found = _TICKET.fullmatch(value) if isinstance(value, str) else None
        if found is None:
            return None
        return cls(found["battle_id"], int(found["turns"]) if found["turns"] else None)

    def __str__(self) -> str:
        return self.battle_id if self.turns is None else f"{self.battle_id}:{self.turns}"


@dataclass(frozen=True)
class Answer:
    """One model's reply to one prompt. It is whole if it has a finish reason.

    With neither that nor a failure, the arena cut it short. Times are from when the prompt was sent.
    """

    text: str = ""
    reasoning: str = ""
    finish_reason: str | None = None
    failure: Failure | None = None
    failure_detail: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    first_token_seconds: float | None = None  # which can be a token of hidden reasoning
    shown_after_seconds: float | None = None  # when the voter could begin to read
    seconds: float | None = None
    sent: str | None = None  # the request's settings, as JSON


Answers = tuple[Answer, ...]
"""One model's whole answers to one prompt, with one for each of its turns."""


@dataclass(frozen=True)
class Reason:
    """Why a voter chose as they did, as far as they cared to say."""

    tags: tuple[str, ...] = ()
    note: str = ""


NO_REASON = Reason()


@dataclass(frozen=True)
class Turn:
    """A prompt, and both sides' answers to it."""

    prompt: str
    answers: tuple[Answer, Answer] = (Answer(), Answer())
    asked: datetime | None = None  # once stored
    dropped: State | None = None  # how it ended, if it is a follow-up that the battle went on without

    def seconds_on_show(self, now: datetime) -> float:
        """How long ago the answers began to appear, for people read them as they stream."""
        since_asked = (now - (self.asked or now)).total_seconds()
        hidden = max(answer.shown_after_seconds or 0 for answer in self.answers)
        return max(0.0, round(since_asked - hidden, 3))


@dataclass(frozen=True)
class Battle:
    """A voter's conversation with two models. Pairs are in the order of `SIDES`."""

    id: str
    voter: str
    entrants: tuple[Entrant, Entrant]
    state: State
    turns: tuple[Turn, ...]
    verdict: Verdict | None = None
    reason: Reason = NO_REASON
    excluded: str | None = None
    reported: bool = False
    codenames: tuple[str | None, str | None] = (None, None)  # of the entrants that are unpublished
    question_id: str | None = None  # of its prompt, if it was dealt in a study
    reference: str | None = None  # an answer that the study gives as a guide
    is_sealed: bool = False  # its study is still running, so not even a vote reveals the models

    @property
    def ticket(self) -> Ticket:
        return Ticket(self.id, len(self.turns) if self.state.is_open else None)

    @property
    def conversation(self) -> list[Turn]:
        """The turns that the models are sent, and that a vote covers."""
        return [turn for turn in self.turns if not turn.dropped]

    @property
    def stopped_turns(self) -> int:
        """How many follow-ups were dropped through no fault of the models."""
        return sum(turn.dropped in {State.STOPPED, State.ABANDONED} for turn in self.turns)

    @property
    def ending(self) -> State:
        """How the last turn ended. That is the battle's own state, unless the turn was dropped."""
        return self.turns[-1].dropped or self.state

    @property
    def prompt_digest(self) -> str:
        """A key that is equal for battles that open with the same words."""
        opening = self.turns[0].prompt
        words = re.findall(r"\w+", opening.casefold()) or [opening]
        return hashlib.sha256(" ".join(words).encode()).hexdigest()[:16]

    def identity(self, side: int) -> Identity:
        """What its voter may know of one side's model."""
        is_revealed = self.state is State.VOTED and not self.is_sealed
        return shown_to_voter(self.entrants[side], self.codenames[side], is_revealed)

    def said(self, side: int) -> str:
        """All of one side's answers in the conversation."""
        return "\n\n".join(turn.answers[side].text for turn in self.conversation)

    def wrote(self, side: int) -> str:
        """All that its voter may have read of one side, in dropped turns too."""
        return "\n\n".join(turn.answers[side].text for turn in self.turns)

    def with_answers(self, answers: tuple[Answer, Answer], ending: State) -> Self:
        """The battle once its last turn has come to this. A follow-up that is cut short leaves it open for a vote."""
        *earlier, last = self.turns
        if earlier and not ending.is_open:
            return replace(self, state=State.READY, turns=(*earlier, replace(last, answers=answers, dropped=ending)))
        return replace(self, state=ending, turns=(*earlier, replace(last, answers=answers)))

    def messages(self, side: int) -> list[Message]:
        """What one side is sent for the last turn: its own history alone, without its reasoning."""
        turns = self.conversation
        answers = [turn.answers[side].text for turn in turns[:-1]]
        return self.entrants[side].conversation([turn.prompt for turn in turns], answers)


@dataclass(frozen=True)
class Deal:
    """A battle of a study, with no more than dealing needs."""

    battle_id: str
    question_id: str
    pair: Pair
    state: State


@dataclass(frozen=True)
class Exposure:
    """How often a prompt of a study has been dealt: in all, and with one pair of models."""

    deals: int = 0
    pair_deals: int = 0
    pair_votes: int = 0


@dataclass(frozen=True)
class PublicBattle:
    """A battle as any reader may see it. Its text is masked, and of an answer it has only that and how it ended."""

    models: tuple[str, str]
    verdict: Verdict
    category: str | None
    day: date  # of the vote, in UTC
    turns: tuple[Turn, ...]


@dataclass(frozen=True)
class Sample:
    """The battles that are shown for one model, newest first, and the bound on their length."""

    model: str
    battles: tuple[PublicBattle, ...]
    most_chars: int  # of one battle


@dataclass(frozen=True)
class Labels:
    """A battle's category and language, and what made each."""

    category: str | None = None
    category_by: str | None = None
    language: str | None = None
    language_by: str | None = None


@dataclass(frozen=True, eq=False)
class Region:
    """The prompts whose cosine similarity to a centre is at least its reach."""

    centre: Vectors
    reach: float


def excerpt(prompt: str) -> str:
    """What a prompt is labelled by. A long one has what it asks before or after what it pastes."""
    if len(prompt) <= _OPENING_CHARS + _CLOSING_CHARS:
        return prompt
    return f"{prompt[:_OPENING_CHARS]}\n{prompt[-_CLOSING_CHARS:]}"


def new_battle_id() -> str:
    return secrets.token_hex(_BATTLE_ID_BYTES)


def storable(text: str) -> str:
    """Replaces the lone surrogates and NULs that JSON can carry, and that SQLite refuses or cuts the text at."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "\ufffd")
