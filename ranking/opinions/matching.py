"""Matches a judge's verdicts to human votes on the same battles."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ranking.board.selection import Selection, has
from ranking.errors import InputError
from ranking.logs.files import Source
from ranking.logs.judges import ask_for_one, judges_in
from ranking.logs.votelog import VoteLog, read, request_for
from ranking.methods.comparisons import Floats, Ints, sums

KEYS = ("battle_id", "question_id", "turn")
_LEAD = np.array([1.0, -1.0, 0.0])  # by outcome


@dataclass(frozen=True, eq=False)
class Side:
    """One log's rows. Each pair is turned so that its models are in the order of their names."""

    pair: Ints
    turned: Floats  # -1 where that swapped A and B
    lead: Floats  # 1, -1 or 0, for the pair's first model
    battle: Ints  # the judged battle, or -1 for a human vote on none


@dataclass(frozen=True, eq=False)
class Match:
    key: str  # in words
    people: Side
    judge: Side
    verdict: Floats  # (battles,) a battle's rows that disagree make a tie


def read_verdicts(
    source: Source, optional: Collection[str], name: str | None = None, columns: Mapping[str, str] | None = None
) -> VoteLog:
    """One judge's verdicts, from a vote log or from an arena's database."""
    request = request_for(source, columns, optional={*optional, *KEYS, "voter"})
    log = read(replace(request, view="judge_log", judge=name))
    if log.table.empty:
        raise InputError("There are no verdicts yet. `arena judge` makes them.")
    judges = judges_in(log.table)
    if len(judges) > 1:
        raise InputError(ask_for_one(judges))
    return log


def match(people: Selection, judge: Selection) -> Match:
    names = pd.Index(sorted({name.casefold() for name in (*people.names, *judge.names)}))
    ours, theirs = (_oriented(selection, names) for selection in (people, judge))
    tried = []
    for words, columns in (("battle id", ["battle_id"]), ("question, turn and pair", ["question_id", "turn"])):
        usable = [name for name in columns if has(people.table, name) and has(judge.table, name)]
        if columns[0] not in usable:
            tried.append(f"{words} (not both have {columns[0]})")
            continue
        key = np.concatenate([ours.pair, theirs.pair])
        for name in usable:
            codes = _shared_codes(people.table[name], judge.table[name])
            known = (key >= 0) & ((codes >= 0) | (name != columns[0]))
            key = np.where(known, pd.factorize(key * (int(codes.max()) + 2) + codes + 1)[0], -1)
        human_key, judge_key = np.split(key, [len(ours.pair)])
        battle, judged = pd.factorize(np.where(judge_key < 0, -2 - np.arange(len(judge_key)), judge_key))
        found = pd.Index(judged).get_indexer(pd.Index(human_key))
        if (found >= 0).any():
            mean = sums(battle, theirs.lead, 0) / np.bincount(battle)
            return Match(words, replace(ours, battle=found), replace(theirs, battle=battle), np.trunc(mean))
        tried.append(f"{words} (none is in both)")
    raise InputError(f"The votes and the verdicts have no battle in common. Tried: {'; '.join(tried)}.")


def _oriented(selection: Selection, names: "pd.Index[str]") -> Side:
    number, votes = names.get_indexer(pd.Index([name.casefold() for name in selection.names])), selection.votes
    a, b = number[votes.a], number[votes.b]
    turned = np.where(a < b, 1.0, -1.0)
    return Side(np.minimum(a, b) * len(names) + np.maximum(a, b), turned, turned * _LEAD[votes.outcome], a)


def _shared_codes(first: pd.Series, second: pd.Series) -> Ints:
    if isinstance(first.dtype, pd.CategoricalDtype):
        codes = pd.factorize(first.cat.categories.append(second.cat.categories))[0]
        own = np.split(codes, [len(first.cat.categories)])
        shared: Ints = np.concatenate(
            [np.append(c, -1)[s.cat.codes] for c, s in zip(own, (first, second), strict=True)]
        )
        return shared
    return np.asarray(pd.factorize(pd.concat([first, second]))[0], int)
