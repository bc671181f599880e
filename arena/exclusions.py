"""Reasons to doubt a vote. Such a vote is kept, and left out of the standings."""

import re
from enum import StrEnum

from arena.battle import Battle, Verdict
from arena.config import Limits
from arena.roster import Entrant

_ENOUGH_SECONDS = 5  # to see that one of two long answers is nonsense
_BREAK = r"[\s*_-]{0,5}"
_INTRODUCTION = r"I am|I['’]m|my name is|I am called|call me"


class Exclusion(StrEnum):
    NAMED_ITSELF = "named_itself"
    IDENTICAL_ANSWERS = "identical_answers"
    TOO_QUICK = "too_quick"
    REPEATED_PROMPT = "repeated_prompt"


def exclusion(battle: Battle, verdict: Verdict, seconds: float, earlier: int, limits: Limits) -> Exclusion | None:
    """`seconds` is how long the last answers were on show; `earlier`, the voter's votes on this same prompt."""
    if any(_names(entrant, battle.said(side)) for side, entrant in enumerate(battle.entrants)):
        return Exclusion.NAMED_ITSELF
    if verdict in {Verdict.A, Verdict.B} and battle.said(0).strip() == battle.said(1).strip():
        return Exclusion.IDENTICAL_ANSWERS
    shown = sum(len(answer.text) for answer in battle.turns[-1].answers)
    if limits.reading_speed and seconds < min(shown / limits.reading_speed, _ENOUGH_SECONDS):
        return Exclusion.TOO_QUICK
    if earlier >= limits.repeats:
        return Exclusion.REPEATED_PROMPT
    return None


def _names(entrant: Entrant, text: str) -> bool:
    """Whole words only. A word written with capitals must match them, so that "PaLM" leaves palm oil alone."""
    for term in filter(None, (entrant.name, entrant.provider, *entrant.aliases)):
        flags = re.NOFLAG if term.isalpha() and not term.islower() else re.IGNORECASE
        if re.search(_whole(_BREAK.join(map(re.escape, re.split(r"[\s_-]+", term)))), text, flags):
            return True
    # The first word of a name, such as "llama", is too common to count unless the model says that it is one.
    stem = re.match(r"[^\W\d_]{3,}", entrant.name.rpartition("/")[2])
    return bool(stem and re.search(_whole(f"(?:{_INTRODUCTION}){_BREAK}{stem[0]}"), text, re.IGNORECASE))


def _whole(pattern: str) -> str:
    return rf"(?<![^\W_]){pattern}(?![^\W_])"
