"""The layouts that vote logs come in, each recognised by its columns and rewritten in ours."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ranking.logs.table import MissingColumnError
from ranking.logs.text import TURN_BREAK, plain_text, turn_list
from ranking.logs.values import Fault, field, flags, label, labels, lookup, nested

Reshaped = tuple[pd.DataFrame, list[Fault]]
"""Rows with `model_a`, `model_b` and `winner`, indexed by the row of the file that each came from."""


@dataclass(frozen=True)
class Layout:
    required: tuple[str, ...]
    reshape: Callable[[pd.DataFrame], Reshaped]
    optional: tuple[str, ...] = ()
    has_sides: bool = True


def _renaming(*names: str) -> Layout:
    renames = dict(zip(names, ("model_a", "model_b", "winner"), strict=True))
    return Layout(names, lambda frame: (frame.rename(columns=renames), []))


_ONE_HOT = ("winner_model_a", "winner_model_b", "winner_tie")


def _kaggle(frame: pd.DataFrame) -> Reshaped:
    marks, faults = zip(*(flags(name, frame[name]) for name in _ONE_HOT), strict=True)
    chosen = np.nan_to_num(marks)
    winner = pd.Categorical.from_codes(
        np.where(chosen.any(axis=0), chosen.argmax(axis=0), -1), pd.Index(["model_a", "model_b", "tie"])
    )
    several = Fault(
        chosen.sum(axis=0) > 1, "winner", pd.Series(winner), f"is not the only 1 among {', '.join(_ONE_HOT)}"
    )
    texts = {
        name: frame[name].map(lambda cell: TURN_BREAK.join(turn_list(cell)))
        for name in ("prompt", "response_a", "response_b")
        if name in frame
    }
    return frame.assign(winner=winner, **texts), [*faults, several]


def _comparia(frame: pd.DataFrame) -> Reshaped:
    winner = lookup(labels(frame["chosen_model_name"]), str, "").astype(object)
    faults = []
    if "both_equal" in frame:
        equal, fault = flags("both_equal", frame["both_equal"])
        winner[(equal == 1) & (winner == "")] = "tie"
        faults.append(fault)
    return frame.rename(columns={"model_a_name": "model_a", "model_b_name": "model_b"}).assign(winner=winner), faults


def _fastchat_raw(frame: pd.DataFrame) -> Reshaped:
    votes = frame[lookup(labels(frame["type"]), lambda kind: kind.lower().endswith("vote"), False)]
    votes = votes[~labels(votes["type"]).isin(["upvote", "downvote"])]  # thumbs on a single model's answer
    columns: dict[str, Any] = {"winner": votes["type"]}
    for index, side in enumerate("ab"):
        states = [field(cell, index) for cell in votes["states"]]
        columns[f"model_{side}"] = [field(state, "model_name") for state in states]
        columns[f"conversation_{side}"] = pd.Series(map(_fastchat_messages, states), votes.index, object)
    if "models" in votes:
        shown = (label(field(cell, 0)).removeprefix("###").strip() for cell in votes["models"])
        columns["anony"] = [name in {"", "Model A"} for name in shown]
    if "ip" in votes:
        columns["voter"] = labels(votes["ip"], lambda ip: ip and hashlib.sha256(ip.encode()).hexdigest()[:16])
    return votes.assign(**columns), []


def _fastchat_messages(state: object) -> list[dict[str, str]]:
    """Roles have a different name in each model's template, but they always alternate."""
    said = (nested(field(state, "messages")) or [])[field(state, "offset") or 0 :]
    return [{"role": ("user", "assistant")[i % 2], "content": plain_text(field(m, 1))} for i, m in enumerate(said)]


def _open_webui(frame: pd.DataFrame) -> Reshaped:
    """Thumbs on the sibling answers to one message become one vote for each pair with a thumb in it."""
    exchanges: dict[object, list[int]] = defaultdict(list)
    for row, meta in enumerate(frame["meta"]):
        chat = label(field(meta, "chat_id"))
        exchanges[(chat, label(field(meta, "message_index"))) if chat else row].append(row)
    data = [nested(cell) for cell in frame["data"]]
    votes = []
    for rows in exchanges.values():
        thumbs = {label(field(data[row], "model_id")): label(field(data[row], "rating")) for row in rows}
        siblings = {label(name) for row in rows for name in nested(field(data[row], "sibling_model_ids")) or []}
        models = sorted(siblings | set(thumbs))
        if len(models) == 1:
            votes.append((rows[-1], models[0], models[0], "tie", "no_opponent"))
        for a, b in combinations(models, 2):
            if a in thumbs or b in thumbs:
                votes.append((rows[-1], a, b, _thumb_verdict(thumbs.get(a, ""), thumbs.get(b, "")), ""))
    table = pd.DataFrame(votes, columns=["row", "model_a", "model_b", "winner", "excluded"]).set_index("row")
    return frame.loc[table.index].assign(**{name: table[name].to_numpy() for name in table.columns}), []


def _thumb_verdict(a: str, b: str) -> str:
    worth = {"1": 1, "": 0, "0": 0, "-1": -1}
    if unknown := [rating for rating in (a, b) if rating not in worth]:
        return f"rating {unknown[0]}"
    if worth[a] == worth[b]:
        return {1: "tie", 0: "", -1: "both_bad"}[worth[a]]
    return "model_a" if worth[a] > worth[b] else "model_b"


LAYOUTS = (
    _renaming("model_a", "model_b", "winner"),  # ours, FastChat's cleaned battles, LMArena's and MT-Bench
    _renaming("left", "right", "winner"),  # evalica and LLMFAO
    _renaming("left", "right", "label"),  # Crowd-Kit
    _renaming("model_a", "model_b", "choice"),  # compar:IA
    Layout(("model_a", "model_b", *_ONE_HOT), _kaggle),
    Layout(("model_a_name", "model_b_name", "chosen_model_name"), _comparia, ("both_equal",)),
    Layout(("type", "states"), _fastchat_raw, ("models", "ip")),
    Layout(("data", "meta"), _open_webui, has_sides=False),
)


def recognise(keys: Collection[str]) -> Layout:
    for layout in LAYOUTS:
        if all(name in keys for name in layout.required):
            return layout
    closest = max(LAYOUTS[:2], key=lambda layout: sum(name in keys for name in layout.required))
    missing = [name for name in closest.required if name not in keys]
    ours = LAYOUTS[0].required[closest.required.index(missing[0])]
    raise MissingColumnError(
        f"there is no {' or '.join(missing)} column among: {', '.join(list(keys)[:20])}. "
        f"If one has another name, pass --column {ours}=NAME.",
        matched=len(closest.required) - len(missing),
    )
