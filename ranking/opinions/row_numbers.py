"""Tells whether two logs' `id` columns name the same battles, or only number each log's own rows."""

import pandas as pd

from ranking.logs.votelog import VoteLog

_NEARLY_ALL = 0.95  # of the ids in both logs, that must be on the same pair and prompt in each
_LEAST_VARIETY = 0.25  # of the ids, that must differ in those from the id before: else any order would agree
_PROMPTS = ("question_id", "prompt_digest")  # the first that both logs have is compared


def ids_only_number_rows(votes: VoteLog, verdicts: VoteLog) -> bool:
    """False of columns called `battle_id`, of ids that are no numbers, and of those that their rows bear out."""
    logs = (votes, verdicts)
    is_named = all(reading.has_battle_ids for log in logs for reading in log._readings)
    if is_named or not all("battle_id" in log.table for log in logs):
        return False
    if not all(log.table["battle_id"].dropna().str.isdigit().all() for log in logs):
        return False
    prompts = [name for name in _PROMPTS if all(name in log.table and log.table[name].notna().all() for log in logs)]
    ours, theirs = (_battles(log.table, prompts[:1]) for log in logs)
    shared = ours[ours["battle_id"].isin(theirs["battle_id"])]
    if shared.empty:
        return False
    borne_out = shared.merge(theirs)["battle_id"].nunique() / shared["battle_id"].nunique()
    about = shared.drop(columns="battle_id")
    is_varied = (about != about.shift()).any(axis=1).iloc[1:].mean() >= _LEAST_VARIETY
    counts_up = (ours["battle_id"].astype(float).diff().iloc[1:] == 1).all()
    return bool(borne_out < _NEARLY_ALL or (counts_up and not is_varied))


def _battles(table: pd.DataFrame, prompts: list[str]) -> pd.DataFrame:
    """Each distinct id with its pair, in either order and any letter case, and its prompt."""
    model_a, model_b = (table[side].astype("str").str.lower() for side in ("model_a", "model_b"))
    in_order = model_a < model_b
    battles = table[["battle_id", *prompts]].astype("str")
    battles = battles.assign(first=model_a.where(in_order, model_b), second=model_b.where(in_order, model_a))
    return battles.dropna().drop_duplicates()
