"""What a judge is shown, and how its reply is read."""

import hashlib
import re
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Self

from arena.errors import SetupError

UNPARSED = "unparsed"
_VERDICT = re.compile(r"\[\[\s*(a|b|c|tie)\s*\]\]|\A\W*(a|b|tie)\W*\Z", re.IGNORECASE)
_REQUIRED = {"prompt", "answer_a", "answer_b"}


@dataclass(frozen=True)
class Case:
    battle_id: str
    models: tuple[str, str]
    prompt: str
    answers: tuple[str, str]
    question_id: str | None = None
    turn: int | None = 1
    category: str | None = None
    language: str | None = None
    checklist: str = ""


@dataclass(frozen=True)
class Rubric:
    template: Template
    suffix: str  # added to the judge's name, so that verdicts under two rubrics never mix

    @classmethod
    def load(cls, path: Path | None) -> Self:
        try:
            template = Template((path or files("arena.judging") / "rubric.txt").read_text(encoding="utf-8-sig"))
        except (OSError, UnicodeError) as error:
            raise SetupError(
                f"Cannot read {path} as UTF-8 text: {getattr(error, 'strerror', None) or error}."
            ) from error
        if missing := _REQUIRED - set(template.get_identifiers()):
            raise SetupError(f"{path} has no ${min(missing)}. A rubric needs $prompt, $answer_a and $answer_b.")
        return cls(template, f"+{digest(template.template)[:6]}" if path else "")

    def question(self, case: Case, swapped: bool) -> str:
        first, second = case.answers[::-1] if swapped else case.answers
        checklist = case.checklist and f"\nA good answer meets these points:\n{case.checklist}\n"
        return self.template.safe_substitute(prompt=case.prompt, answer_a=first, answer_b=second, checklist=checklist)


def parse_verdict(reply: str, swapped: bool) -> str:
    """The winner by its side in the battle. A reply with no verdict, or with two, is not guessed at."""
    said = {(marked or bare).lower().replace("c", "tie") for marked, bare in _VERDICT.findall(reply)}
    if len(said) != 1:
        return UNPARSED
    (choice,) = said
    return "tie" if choice == "tie" else "model_a" if (choice == "a") != swapped else "model_b"


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
