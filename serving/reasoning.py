"""Separates reasoning from the answer when a server leaves both in the content."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from serving.chat import Delta, Message

_OPEN, _CLOSE = "<think>", "</think>"
_UNQUOTED_CLOSE = re.compile(f"(?<!`){_CLOSE}|{_CLOSE}(?!`)")
_END_OF_THOUGHT = re.compile(r"([A-Za-z0-9.!?。]|(?<!\d)[.!?] )\Z")  # not "1. ", which starts a list's item
_WORD_AND_SPACE = re.compile(r"[A-Za-z] \Z")


class Lead(Enum):
    """What a reply starts with. Some chat templates open `<think>` themselves, and then it holds only the close."""

    REASONING = auto()  # so nothing is shown before the tag
    UNSURE = auto()  # so text is shown, and taken back if the tag comes
    ANSWER = auto()  # so a closing tag alone is the model's own text


def expected_lead(thinks_first: bool, messages: Sequence[Message]) -> Lead:
    if thinks_first:
        return Lead.REASONING
    asked_about_tags = any("think>" in message["content"] for message in messages)
    return Lead.ANSWER if asked_about_tags else Lead.UNSURE


class ReasoningSplitter:
    """Takes reasoning out of a stream's text, whether both of its tags are there or only the closing one."""

    def __init__(self, lead: Lead) -> None:
        self._pair = ThinkSplitter()
        self._lead = lead
        self._before_tag = ""  # the text so far, while a closing tag could still make reasoning of it
        self._just_closed = False

    def feed(self, text: str, reasoning: str = "") -> Delta:
        """`reasoning` is what the server itself has told apart."""
        split = self._pair.feed(text)
        return self._take(split.text, reasoning + split.reasoning, ended=False)

    def flush(self, cut: bool) -> Delta:
        """What was held back. A reply that was `cut` short of the tag that it owed never got to its answer."""
        split = self._pair.flush()
        delta = self._take(split.text, split.reasoning, ended=True)
        if self._lead is not Lead.REASONING:
            return delta
        return Delta(reasoning=self._before_tag) if cut else Delta(text=self._before_tag)

    def _take(self, text: str, reasoning: str, ended: bool) -> Delta:
        if reasoning:  # it has come by another way, so the text is the answer
            text = self._give_up() + text
        if self._lead is Lead.ANSWER:
            return Delta(self._answer(text), reasoning)

        searched = max(0, len(self._before_tag) - len(_CLOSE))
        self._before_tag += text
        tag = _UNQUOTED_CLOSE.search(self._before_tag, searched)
        undecided = Delta() if self._lead is Lead.REASONING else Delta(text)
        if tag is None:
            return undecided
        before, after = self._before_tag[: tag.start()], self._before_tag[tag.end() :]
        if not after and not ended:  # the next character tells a tag from a mention of one
            return undecided
        if self._lead is Lead.UNSURE and not _ends_reasoning(before, after):
            self._give_up()
            return Delta(text)
        self._lead, self._just_closed = Lead.ANSWER, True
        return Delta(self._answer(after), before, restarts=True)

    def _give_up(self) -> str:
        """Stops looking for a closing tag, and returns the text that was held back for one."""
        held = self._before_tag if self._lead is Lead.REASONING else ""
        self._lead = Lead.ANSWER
        return held

    def _answer(self, text: str) -> str:
        if self._just_closed:
            text = text.lstrip("\r\n")
            self._just_closed = not text
        return text


def _ends_reasoning(before: str, after: str) -> bool:
    """Whether a closing tag stands where reasoning would end, and not where an answer would write about it."""
    in_code = before.count("`") % 2 == 1
    if in_code or _OPEN in before:
        return False
    if not before or before.endswith("\n"):
        return not after.startswith(" ")
    if _WORD_AND_SPACE.search(before):
        return after.startswith("\n")
    return bool(_END_OF_THOUGHT.search(before))


class ThinkSplitter:
    """Takes a leading `<think>…</think>` out of a stream, however the chunks cut the tags.

    A tag later in the answer is the model's own text, and stays.
    """

    def __init__(self) -> None:
        self._held = ""
        self._thinking = False
        self._thought = False
        self._answering = False

    def feed(self, chunk: str) -> Delta:
        if self._answering:
            return Delta(text=chunk)
        self._held += chunk
        if not self._thinking and not self._thought:
            start = self._held.lstrip()
            if _OPEN.startswith(start) and start != _OPEN:
                return Delta()
            if start.startswith(_OPEN):
                self._thinking, self._held = True, start.removeprefix(_OPEN)
        reasoning = self._take_reasoning() if self._thinking else ""
        if self._thinking:
            return Delta(reasoning=reasoning)
        # Blank lines ahead of the answer would show which model had been thinking.
        text, self._held = self._held.lstrip("\r\n"), ""
        self._answering = bool(text)
        return Delta(text, reasoning)

    def flush(self) -> Delta:
        """What was held back as the possible start of a tag, once the stream has ended."""
        held, self._held = self._held, ""
        return Delta(reasoning=held) if self._thinking else Delta(text=held)

    def _take_reasoning(self) -> str:
        reasoning, closed, rest = self._held.partition(_CLOSE)
        if closed:
            self._thinking, self._thought, self._held = False, True, rest
            return reasoning
        cut = max(0, len(reasoning) - len(_CLOSE) + 1)
        self._held = reasoning[cut:]
        return reasoning[:cut]
