"""Tells which votes are on the same prompt."""

import pandas as pd

from ranking.board.selection import has
from ranking.errors import InputError
from ranking.methods.comparisons import Ints

PROMPT_COLUMNS = ("prompt_digest", "question_id")


def has_prompts(table: pd.DataFrame) -> bool:
    """Whether any row has a prompt for `prompt_numbers` to number."""
    return any(has(table, name) for name in PROMPT_COLUMNS)


def prompt_numbers(table: pd.DataFrame) -> Ints:
    """Numbers each row's prompt, (rows,), by its text or by `question_id`: whichever shows more repeats.

    Equal prompts, whatever their case and spacing, get one number. A vote without one gets -1.
    """
    numberings = [pd.factorize(table[name])[0] for name in PROMPT_COLUMNS if has(table, name)]
    if not numberings:
        raise InputError("--cluster prompt needs a prompt or question_id column, and the log has neither.")
    return max(numberings, key=_repeats)


def _repeats(numbers: Ints) -> int:
    """How many rows are on the prompt of an earlier one."""
    return int((numbers >= 0).sum() - (numbers.max() + 1))
