"""Keeps names and other people's text as text, wherever they are printed."""

import re

_FORMULA = re.compile(r"\s*'*[-=+@]|[\t\r]")


def for_terminal(text: str) -> str:
    """Spells out control characters, which could otherwise move the cursor or recolour the screen."""
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def for_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", for_terminal(text))


def for_spreadsheet(text: str) -> str:
    """An apostrophe stops a cell from running as a formula. Our readers take it off again."""
    return f"'{text}" if _FORMULA.match(text) else text
