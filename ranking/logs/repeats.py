"""Finds the rows that repeat a battle, as they do when two exports overlap."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from ranking.logs.reading import Reading
from ranking.methods.comparisons import Bools
from ranking.wording import plural

DETAILS = frozenset({"voter", "source", "question_id", "turn", "time"})
"""The columns that tell a repeat from another vote on the same battle. They are read only if some id comes twice."""

_BATTLE = ["battle_id", "model_a", "model_b"]  # the other order of a pair is another showing
_FEWEST_NUMBERED_REPEATS = 10  # with fewer, two files that number their rows could agree by chance


def find_repeats(
    table: pd.DataFrame, readings: Sequence[Reading], details: Callable[[], pd.DataFrame]
) -> tuple[Bools, list[str]]:
    """Marks each row that repeats an earlier one's battle and voter, and warns of any that give another verdict.

    `details` gives the same rows with the columns in `DETAILS`.
    """
    repeats = np.zeros(len(table), bool)
    if "battle_id" not in table:
        return repeats, []
    ids = table["battle_id"][table["excluded"] != "invalid"].dropna()
    if ids.nunique() == len(ids):
        return repeats, []

    file = np.repeat(np.arange(len(readings)), [reading.rows for reading in readings])
    rows = details().assign(**table[_BATTLE], file=file).loc[ids.index[ids.duplicated(keep=False)]]
    is_named = np.array([reading.has_battle_ids for reading in readings])[rows["file"]]
    if not _ids_name_battles(rows[~is_named]):
        rows = rows[is_named]

    same_vote = [name for name in (*_BATTLE, "question_id", "turn", "source", "voter") if name in rows]
    repeated = rows.duplicated(same_vote)
    disagreeing = int((repeated & ~rows.duplicated([*same_vote, "winner"])).sum())
    repeats[rows.index[repeated | _under_another_pseudonym(rows)]] = True
    return repeats, [_disagreement(disagreeing)] if disagreeing else []


def _ids_name_battles(rows: pd.DataFrame) -> bool:
    """Whether a column that is only called `id` names battles: if so, rows that share an id never differ."""
    ids = rows["battle_id"].nunique()
    if len(rows.drop_duplicates([*_BATTLE, "winner"])) > ids:
        return False
    are_numbers = rows["battle_id"].str.isdigit().all()
    return not are_numbers or len(rows) - ids >= _FEWEST_NUMBERED_REPEATS


def _under_another_pseudonym(rows: pd.DataFrame) -> "pd.Series[bool]":
    """Marks the votes that an earlier export has too, at the same instant. Each export renames the voters."""
    if "time" not in rows:
        return pd.Series(False, rows.index)
    is_instant: pd.Series[bool] = rows["time"].notna() & (rows["time"] != rows["time"].dt.floor("min"))
    same_instant = [*_BATTLE, "winner", "time"]
    if "source" in rows:  # as our own exports have, which may have been joined in one file
        return is_instant & rows.duplicated(same_instant)
    return is_instant & rows.duplicated(same_instant) & ~rows.duplicated([*same_instant, "file"])


def _disagreement(rows: int) -> str:
    return (
        f"A battle id comes again with another verdict in {plural(rows, 'row')}, and only the first counts. If those "
        "are other people's votes, pass --column voter=NAME, or ignore the ids with --column battle_id=."
    )
