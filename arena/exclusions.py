"""Reasons to doubt a vote. Such a vote is kept, and left out of the standings."""

import re
from enum import StrEnum

from arena.battle import Battle, Verdict
from arena.roster import Entrant


class Exclusion(StrEnum):
    NAMED_ITSELF = "named_itself"
    IDENTICAL_ANSWERS = "identical_answers"


def exclusion(battle: Battle, verdict: Verdict) -> Exclusion | None:
    if any(_names(entrant, battle.said(side)) for side, entrant in enumerate(battle.entrants)):
        return Exclusion.NAMED_ITSELF
    if verdict in {Verdict.A, Verdict.B} and battle.said(0).strip() == battle.said(1).strip():
        return Exclusion.IDENTICAL_ANSWERS
    return None


def _names(entrant: Entrant, text: str) -> bool:
    """Whole words only. A word written with capitals must match them, so that "PaLM" leaves palm oil alone."""
    for term in filter(None, (entrant.name, entrant.provider, *entrant.aliases)):
        flags = re.NOFLAG if term.isalpha() and not term.islower() else re.IGNORECASE
        if re.search(rf"(?<![^\W_]){re.escape(term)}(?![^\W_])", text, flags):
            return True
    return False
