"""Tells whether two logs' `id` columns name the same battles, or only number each log's own rows."""

import pandas as pd

from ranking.logs.votelog import VoteLog

_NEARLY_ALL = 0.95  # of the ids in both logs, that must be on the same pair and prompt in each
_LEAST_VARIETY = 0.25  # of the ids, that must differ in those from the id before: else any order would agree
_PROMPTS = ("question_id", "prompt_digest")


def ids_only_number_rows(votes: VoteLog, verdicts: VoteLog) -> bool:
    """False of columns called `battle_id`, and of ids that the rest of their rows bear out."""
    logs = (votes, verdicts)
    is_named = all(reading.has_battle_ids for log in logs for reading in log._readings)
    if is_named or not all("battle_id" in log.table for log in logs):
        return False
    prompts = [name for name in _PROMPTS if all(name in log.table and log.table[name].notna().all() for log in logs)]
    ours, theirs = (_battles(log.table, prompts[:1]) for log in logs)
    shared = ours[ours["battle_id"].isin(theirs["battle_id"])]
    if shared.empty:
        return False
    borne_out = shared.merge(theirs)["battle_id"].nunique() / shared["battle_id"].nunique()
    if borne_out < _NEARLY_ALL:
        return True
    about = shared.drop(columns="battle_id")
    variety = (about != about.shift()).any(axis=1).iloc[1:].mean()
    return bool(shared["battle_id"].str.isdigit().all() and not variety >= _LEAST_VARIETY)


def _battles(table: pd.DataFrame, prompts: list[str]) -> pd.DataFrame:
    """Each distinct id with its pair, in either order and any letter case, and its prompt."""
    model_a, model_b = (table[side].astype("str").str.lower() for side in ("model_a", "model_b"))
    in_order = model_a < model_b
    battles = table[["battle_id", *prompts]].astype("str")
    battles = battles.assign(first=model_a.where(in_order, model_b), second=model_b.where(in_order, model_a))
    return battles.dropna().drop_duplicates()
