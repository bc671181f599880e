"""Tells which votes are on the same prompt."""

import pandas as pd

from ranking.board.selection import has
from ranking.errors import InputError
from ranking.methods.comparisons import Ints


def has_prompts(table: pd.DataFrame) -> bool:
    """Whether any row has a prompt for `prompt_numbers` to number."""
    if has(table, "question_id"):
        return True
    return "prompt" in table and any(str(text).strip() for text in table["prompt"].dropna())


def prompt_numbers(table: pd.DataFrame) -> Ints:
    """Numbers each row's prompt, (rows,), by its text, or by `question_id` if the log has no text.

    Equal prompts, whatever their case and spacing, get one number. A vote without one gets -1.
    """
    if has(table, "prompt"):
        text = table["prompt"].astype("str").str.strip().str.lower().replace("", None)
        if text.notna().any():
            numbers, _ = pd.factorize(text.str.replace(r"\s+", " ", regex=True))
            return numbers
    if not has(table, "question_id"):
        raise InputError("--cluster prompt needs a prompt or question_id column, and the log has neither.")
    return pd.Categorical(table["question_id"]).codes
