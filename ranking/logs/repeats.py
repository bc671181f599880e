"""Finds the rows that repeat a battle, as they do when two exports overlap, and those that are other votes on one."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from ranking.logs.reading import Reading
from ranking.methods.comparisons import Bools, Ints
from ranking.wording import Caveat, marked

DETAILS = frozenset(
    {"battle_id", "voter", "source", "question_id", "prompt_digest", "category", "category_by", "turn", "time"}
)
"""The columns that tell a repeat from another vote on the same battle. They are read only if some id comes twice."""

_ALL_COUNT = marked(
    "A battle id comes again with another verdict in {rows:#row}, so all rows count, as different people's votes."
)
_FIRST_COUNTS = marked("A battle id comes again with another verdict in {rows:#row}, and only the first counts.")

_BATTLE = ["battle_digest", "model_a", "model_b"]  # the other order of a pair is another showing
_ABOUT = ("question_id", "prompt_digest", "category", "turn", "source")
_PSEUDONYM = "[0-9a-f]{16}"  # of a voter, as an arena exports it
_FEWEST_NUMBERED_REPEATS = 10  # with fewer, two files that number their rows could agree by chance
# With more disagreement than both of these, rows that share an id are several people's votes, and no corrections.
_MOST_CORRECTIONS = 2
_MOST_SHARE_CORRECTED = 0.1


def sharing_an_id(table: pd.DataFrame, readings: Sequence[Reading]) -> pd.DataFrame:
    """The votes whose id another has too, with their `file`, and whether that `is_named` battle_id and not just id."""
    ids = table["battle_digest"][table["winner"].notna() & (table["excluded"] != "invalid")].dropna()
    in_order = np.sort(ids.to_numpy(np.uint64))  # quicker than hashing them
    twice = in_order[1:][in_order[1:] == in_order[:-1]]
    rows = table.loc[ids.index[ids.isin(twice)]]
    file = np.searchsorted(np.cumsum([reading.rows for reading in readings]), rows.index, side="right")
    is_named = np.array([reading.has_battle_ids for reading in readings])[file]
    return rows.assign(file=file, is_named=is_named)


def battle_numbers(sharing: pd.DataFrame, rows: int) -> "pd.Series[int]":
    """For each of the log's rows, a number that it shares with the other votes on its battle, if there are any."""
    model_a, model_b = (sharing[side].cat.codes for side in ("model_a", "model_b"))
    battles = sharing.assign(
        first=np.minimum(model_a, model_b),
        second=np.maximum(model_a, model_b),
        file=sharing["file"].mask(sharing["is_named"], -1),  # an `id` need mean nothing outside its file
    )
    about = [name for name in ("battle_digest", "first", "second", "file", "source") if name in battles]
    grouped = battles.groupby(about, dropna=False, observed=True)
    is_shared = grouped["battle_digest"].transform("size") > 1
    return grouped.ngroup()[is_shared].reindex(range(rows)).astype("Int64")


def find_repeats(sharing: pd.DataFrame, details: Callable[[], pd.DataFrame]) -> tuple[Ints, list[str]]:
    """The rows among those `sharing` an id that repeat an earlier one, and a warning if some give another verdict.

    `details` gives all the log's rows with the columns in `DETAILS`.
    """
    unnamed = sharing[~sharing["is_named"]]
    if len(unnamed.drop_duplicates([*_BATTLE, "winner"])) > unnamed["battle_digest"].nunique():
        sharing = sharing[sharing["is_named"]]  # rows that share an `id` differ, so it names no battle
    if sharing.empty:
        return np.zeros(0, int), []
    rows = details().loc[sharing.index].assign(**sharing[[*_BATTLE, "file", "is_named"]])
    if _agree_by_chance(rows[~rows["is_named"]]):
        rows = rows[rows["is_named"]]
    rows["tallied"] = rows["winner"].where(rows["count"] != 1)  # a tally has a row for each outcome
    rows = _without_changeable_categories(rows)
    battle = [*_BATTLE, "tallied", *(name for name in _ABOUT if _every_file_has(rows, name))]
    same_vote = [*battle, "voter"] if "voter" in rows else battle
    repeated = rows.duplicated(same_vote)
    disagreeing = int((repeated & ~rows.duplicated([*same_vote, "winner"])).sum())
    if disagreeing > max(_MOST_CORRECTIONS, _MOST_SHARE_CORRECTED * repeated.sum()):
        return np.zeros(0, int), [Caveat(_ALL_COUNT, rows=disagreeing)]
    repeats = rows.index[repeated.to_numpy() | _under_another_pseudonym(rows, battle)].to_numpy()
    if not disagreeing:
        return repeats, []
    return repeats, [Caveat(_FIRST_COUNTS, "To count every row, pass --column battle_id=.", rows=disagreeing)]


def _agree_by_chance(rows: pd.DataFrame) -> bool:
    """Whether equal rows under one `id` could be only a few that two files have numbered alike."""
    repeats = len(rows) - rows["battle_id"].nunique()
    return bool(rows["battle_id"].str.isdigit().all()) and repeats < _FEWEST_NUMBERED_REPEATS


def _without_changeable_categories(rows: pd.DataFrame) -> pd.DataFrame:
    """An arena can label a battle again between two exports, so such a category does not tell battles apart."""
    if "category_by" not in rows or "category" not in rows:
        return rows
    is_an_arenas = rows["category_by"].notna() & (rows["category_by"] != "import")
    is_changeable = is_an_arenas.groupby(rows["battle_digest"]).transform("any")
    return rows.assign(category=rows["category"].astype("str").mask(is_changeable, ""))


def _every_file_has(rows: pd.DataFrame, column: str) -> bool:
    return column in rows and bool(rows.groupby("file")[column].count().all())


def _under_another_pseudonym(rows: pd.DataFrame, battle: list[str]) -> Bools:
    """Marks the votes that an earlier export has too, although each export renames the voters.

    An arena's own battle has one vote. Any other is known by its instant, where that is its alone, or by coming from
    an arena that had imported it.
    """
    repeats = np.zeros(len(rows), bool)
    if "source" in rows:
        repeats |= (rows["source"] == "arena") & rows.duplicated(battle)
    if "source" in rows and "voter" in rows:
        repeats |= _in_an_earlier_export(rows, battle)
    if "time" in rows:
        is_its_alone = rows.groupby("time")["battle_digest"].transform("nunique") == 1
        is_instant = is_its_alone & (rows["time"] != rows["time"].dt.floor("min"))
        same_instant = [*battle, "winner", "time"]
        repeats |= is_instant & rows.duplicated(same_instant) & ~rows.duplicated([*same_instant, "file"])
    return np.asarray(repeats)


def _in_an_earlier_export(rows: pd.DataFrame, battle: list[str]) -> Bools:
    """Among votes from an arena's export or database, a file's second equal vote repeats another file's second."""
    voter = rows["voter"].astype("str")
    is_as_stored = voter.str.split(":").str[0] == rows["source"].astype("str")
    is_an_arenas = rows["is_named"] & rows["source"].notna() & (voter.str.fullmatch(_PSEUDONYM) | is_as_stored)
    vote = [*battle, "winner", *(["time"] if "time" in rows else [])]
    exported = rows[is_an_arenas]
    copy = exported.groupby([*vote, "file"], dropna=False, observed=True).cumcount()
    repeats = exported.assign(copy=copy).duplicated([*vote, "copy"])
    return np.asarray(repeats.reindex(rows.index, fill_value=False))
