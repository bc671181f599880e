"""Separates reasoning from the answer when a server leaves both in the content."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from serving.chat import Delta, Message

_OPEN = "<think>"
_CLOSE = "</think>"
_EITHER_TAG = "think>"
_UNQUOTED_CLOSE = re.compile(f"(?<!`){_CLOSE}|{_CLOSE}(?!`)")  # any that is not between two backticks
_END_OF_THOUGHT = re.compile(r"([A-Za-z0-9.!?。]|(?<!\d)[.!?] )\Z")  # not "1. ", which starts a list's item
_WORD_AND_SPACE = re.compile(r"[A-Za-z] \Z")


class Lead(Enum):
    """What a reply starts with. Some chat templates open `<think>` themselves, and then it holds only the close."""

    REASONING = auto()  # so nothing is shown before the tag
    UNSURE = auto()  # so text is shown, and taken back if the tag comes
    ANSWER = auto()  # so a closing tag alone is the model's own text


def expected_lead(thinks_first: bool, messages: Sequence[Message]) -> Lead:
    """Returns what a reply is likely to start with. One to a chat that mentions the tags may well quote them."""
    if thinks_first:
        return Lead.REASONING
    mentions_tags = any(_EITHER_TAG in message["content"] for message in messages)
    return Lead.ANSWER if mentions_tags else Lead.UNSURE


class ReasoningSplitter:
    """Takes reasoning out of a stream's text, whether both of its tags are there or only the closing one.

    A `ThinkSplitter` removes a pair of tags. What is left is searched for a closing tag until the lead is `ANSWER`.
    """

    def __init__(self, lead: Lead) -> None:
        self._pair_splitter = ThinkSplitter()
        self._lead = lead
        self._undecided = ""  # the text so far, while a closing tag could still make reasoning of it
        self._just_closed = False  # the tag has come, and nothing but newlines since

    def feed(self, text: str, reasoning: str = "") -> Delta:
        """Takes the stream's next text, and returns what can be passed on now.

        `reasoning` is what the server itself has told apart.
        """
        delta = self._pair_splitter.feed(text)
        return self._split(delta.text, reasoning + delta.reasoning, stream_ended=False)

    def flush(self, cut: bool) -> Delta:
        """Returns what was held back, once the stream has ended. `cut` says that the model did not stop by itself."""
        held = self._pair_splitter.flush()
        delta = self._split(held.text, held.reasoning, stream_ended=True)
        if self._lead is not Lead.REASONING:
            return delta
        # The expected tag never came. Either the reply was cut while still reasoning, or it had no reasoning.
        if cut:
            return Delta(reasoning=self._undecided)
        return Delta(text=self._undecided)

    def _split(self, text: str, reasoning: str, stream_ended: bool) -> Delta:
        """Searches the next text for a closing tag that nothing opened, and returns what can be passed on now."""
        if reasoning:  # it has come by another way, so all of the text is the answer
            if self._lead is Lead.REASONING:
                text = self._undecided + text
            self._lead = Lead.ANSWER
        if self._lead is Lead.ANSWER:
            return Delta(self._strip_after_tag(text), reasoning)

        search_from = max(0, len(self._undecided) - len(_CLOSE))  # the tag may have begun in an earlier chunk
        self._undecided += text
        tag = _UNQUOTED_CLOSE.search(self._undecided, search_from)
        if tag:
            before = self._undecided[: tag.start()]
            after = self._undecided[tag.end() :]
            if after or stream_ended:  # it takes the next character to tell a tag from a mention of one
                return self._split_at_tag(before, after, latest_text=text)
        if self._lead is Lead.REASONING:
            return Delta()
        return Delta(text)

    def _split_at_tag(self, before: str, after: str, latest_text: str) -> Delta:
        """Ends the search. What came before the tag is reasoning, unless the answer only mentions the tag."""
        only_mentioned = self._lead is Lead.UNSURE and not _ends_reasoning(before, after)
        self._lead = Lead.ANSWER
        if only_mentioned:
            return Delta(text=latest_text)
        self._just_closed = True
        return Delta(text=self._strip_after_tag(after), reasoning=before, restarts=True)

    def _strip_after_tag(self, text: str) -> str:
        """Drops the newlines between the closing tag and the answer, however many chunks they take."""
        if self._just_closed:
            text = text.lstrip("\r\n")
            if text:
                self._just_closed = False
        return text


def _ends_reasoning(before: str, after: str) -> bool:
    """Whether a closing tag stands where reasoning would end, and not where an answer would write about it."""
    in_code = before.count("`") % 2 == 1
    if in_code or _OPEN in before:
        return False
    starts_line = not before or before.endswith("\n")
    if starts_line:
        return not after.startswith(" ")  # not "</think> is a tag"
    if _WORD_AND_SPACE.search(before):
        return after.startswith("\n")  # not "it ends with </think>, and"
    return bool(_END_OF_THOUGHT.search(before))


class ThinkSplitter:
    """Takes a leading `<think>…</think>` out of a stream, however the chunks cut the tags.

    A tag later in the answer is the model's own text, and stays.
    """

    def __init__(self) -> None:
        self._held = ""  # text that is not yet passed on, since it may be part of a tag
        self._opened = False  # the opening tag has come
        self._inside_tags = False  # and the closing one has not
        self._answering = False  # the answer has begun, so the rest passes through

    def feed(self, chunk: str) -> Delta:
        """Takes the stream's next text, and returns what is now known to be answer or reasoning."""
        if self._answering:
            return Delta(text=chunk)
        self._held += chunk

        if not self._opened:
            start = self._held.lstrip()
            if start.startswith(_OPEN):
                self._opened = True
                self._inside_tags = True
                self._held = start.removeprefix(_OPEN)
            elif _OPEN.startswith(start):  # it may yet become the tag
                return Delta()

        reasoning = ""
        if self._inside_tags:
            reasoning = self._take_reasoning()
        if self._inside_tags:  # still, so the closing tag has not come
            return Delta(reasoning=reasoning)

        # Blank lines ahead of the answer would show which model had been thinking.
        text = self._held.lstrip("\r\n")
        self._held = ""
        self._answering = bool(text)
        return Delta(text=text, reasoning=reasoning)

    def flush(self) -> Delta:
        """Returns what was held back as the possible start of a tag, once the stream has ended."""
        held = self._held
        self._held = ""
        if self._inside_tags:
            return Delta(reasoning=held)
        return Delta(text=held)

    def _take_reasoning(self) -> str:
        """Removes and returns the held text up to the closing tag, or up to where that could have begun."""
        reasoning, closing_tag, rest = self._held.partition(_CLOSE)
        if closing_tag:
            self._inside_tags = False
            self._held = rest
            return reasoning
        possible_tag_start = max(0, len(reasoning) - len(_CLOSE) + 1)
        self._held = reasoning[possible_tag_start:]
        return reasoning[:possible_tag_start]
