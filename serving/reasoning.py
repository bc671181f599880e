"""Separates reasoning from the answer when a server leaves both in the content."""

from serving.chat import Delta

_OPEN, _CLOSE = "<think>", "</think>"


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
