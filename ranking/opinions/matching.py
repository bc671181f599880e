"""Matches a judge's verdicts to human votes on the same battles."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ranking.board.selection import Selection, has
from ranking.errors import InputError
from ranking.logs.judges import ask_for_one, judges_in
from ranking.logs.request import request_for
from ranking.logs.tables.files import Source
from ranking.logs.values import Column, recoded
from ranking.logs.votelog import VoteLog, read
from ranking.methods.comparisons import Bools, Floats, Ints, sums
from ranking.opinions.row_numbers import ids_only_number_rows

KEYS = ("battle_id", "question_id", "turn")
_LEAD_BY_OUTCOME = np.array([1.0, -1.0, 0.0])  # side A's, after a win, a loss and a tie
_ONLY_ROW_NUMBERS = (
    "The votes and the verdicts share only an id column, which seems to number each file's own rows. Name a column "
    "that both have with --column question_id=NAME, or if one id is one battle in both, pass --column battle_id=id."
)
_NONE = -1  # no battle, key or code, as pandas marks them


@dataclass(frozen=True, eq=False)
class Side:
    """One log's rows. Each pair is turned so that its models are in the order of their names."""

    pair: Ints  # (rows,) the same number in both logs
    turned: Floats  # (rows,) -1 where that swapped A and B, else 1
    lead: Floats  # (rows,) 1, -1 or 0, for the pair's first model
    battle: Ints  # (rows,) the judged battle, or -1 for a human vote on none

    @property
    def is_judged(self) -> Bools:
        """Which rows are on a battle that has a verdict."""
        return self.battle >= 0


@dataclass(frozen=True, eq=False)
class Match:
    """The human votes and the judge's verdicts, over one numbering of the judged battles."""

    key: str  # what they were matched by, in words
    people: Side
    judge: Side
    verdict: Floats  # (battles,) the judge's lead; a battle's rows that disagree make a tie

    @property
    def battles(self) -> int:
        """How many battles were judged."""
        return len(self.verdict)


@dataclass(frozen=True)
class _Key:
    """Columns that, with the pair of models, tell one battle from another."""

    words: str
    required: str
    optional: tuple[str, ...] = ()  # used if both logs have them


_KEYS_TO_TRY = (
    _Key("battle id", required="battle_id"),
    _Key("question, turn and pair", required="question_id", optional=("turn",)),
)


def read_verdicts(source: Source, optional: Collection[str], name: str | None, beside: VoteLog) -> VoteLog:
    """Reads one judge's verdicts, from a vote log or from an arena's database.

    `name` chooses the judge, and is needed if there are several. The file is read as the human votes `beside` it were,
    but takes their column names only where it needs them.
    """
    own = request_for(source, optional={*optional, *KEYS, "voter", "prompt_digest"})
    hints = replace(beside._request, names_are_hints=True)
    log = read(replace(hints, sources=own.sources, optional=own.optional, view="judge_log", judge=name))
    if log.table.empty:
        raise InputError("There are no verdicts yet. `arena judge` makes them.")
    judges = judges_in(log.table)
    if len(judges) > 1:
        raise InputError(ask_for_one(judges))
    unused = ["share_a"]  # a fractional preference is a verdict for the side that it favours
    if ids_only_number_rows(beside, log):
        if not (has(beside.table, "question_id") and has(log.table, "question_id")):
            raise InputError(_ONLY_ROW_NUMBERS)
        unused.append("battle_id")
    return replace(log, table=log.table.drop(columns=unused, errors="ignore"))


def match(people: Selection, judge: Selection) -> Match:
    """Finds the judged battle of each human vote, by the first key under which the logs share a battle."""
    models = pd.Index(sorted({name.casefold() for name in (*people.names, *judge.names)}))
    human_side = _oriented(people, models)
    judge_side = _oriented(judge, models)
    pairs = np.concatenate([human_side.pair, judge_side.pair])
    tried = []
    for key in _KEYS_TO_TRY:
        if not _both_have(people, judge, key.required):
            tried.append(f"{key.words} (not both have {key.required})")
            continue
        row_keys = _row_keys(people, judge, pairs, key)
        human_keys, judge_keys = np.split(row_keys, [len(human_side.pair)])
        human_battle, judge_battle = _number_battles(human_keys, judge_keys)
        if (human_battle == _NONE).all():
            tried.append(f"{key.words} (none is in both)")
            continue
        mean_lead = sums(judge_battle, judge_side.lead, 0) / np.bincount(judge_battle)
        return Match(
            key=key.words,
            people=replace(human_side, battle=human_battle),
            judge=replace(judge_side, battle=judge_battle),
            verdict=np.trunc(mean_lead),
        )
    raise InputError(f"The votes and the verdicts have no battle in common. Tried: {'; '.join(tried)}.")


def _both_have(people: Selection, judge: Selection, column: str) -> bool:
    return has(people.table, column) and has(judge.table, column)


def _oriented(selection: Selection, models: "pd.Index[str]") -> Side:
    """A log's rows, not yet matched to battles. `models` are both logs' names, case-folded and in order."""
    votes = selection.votes
    number = models.get_indexer(pd.Index([name.casefold() for name in selection.names]))
    model_a = number[votes.a]
    model_b = number[votes.b]
    turned = np.where(model_a < model_b, 1.0, -1.0)
    return Side(
        pair=np.minimum(model_a, model_b) * len(models) + np.maximum(model_a, model_b),
        turned=turned,
        lead=turned * _LEAD_BY_OUTCOME[votes.outcome],
        battle=np.full(len(turned), _NONE),
    )


def _row_keys(people: Selection, judge: Selection, pairs: Ints, key: _Key) -> Ints:
    """A number for each human row and then each of the judge's, equal on one battle. -1 lacks the required column."""
    required = _shared_codes(people.table[key.required], judge.table[key.required])
    keys = _combined(pairs, required)
    for column in key.optional:
        if _both_have(people, judge, column):
            keys = _combined(keys, _shared_codes(people.table[column], judge.table[column]))
    return np.where(required == _NONE, _NONE, keys)


def _combined(keys: Ints, codes: Ints) -> Ints:
    """A number for each distinct pairing of a key and a code. A missing code counts as one more value."""
    from_zero = codes + 1
    base = int(from_zero.max()) + 1
    return pd.factorize(keys * base + from_zero)[0]


def _number_battles(human_keys: Ints, judge_keys: Ints) -> tuple[Ints, Ints]:
    """The judged battle of each human row, or -1, and that of each of the judge's rows."""
    # A verdict without a key is a battle of its own, which no human vote can match.
    unmatchable = _NONE - 1 - np.arange(len(judge_keys))
    judge_battle, battle_keys = pd.factorize(np.where(judge_keys == _NONE, unmatchable, judge_keys))
    human_battle = pd.Index(battle_keys).get_indexer(pd.Index(human_keys))
    return human_battle, judge_battle


def _shared_codes(first: Column, second: Column) -> Ints:
    """Numbers the cells of one column and then the other, so that equal values are equal. -1 is a missing one."""
    if not isinstance(first.dtype, pd.CategoricalDtype):
        return np.asarray(pd.factorize(pd.concat([first, second]))[0], int)
    category_codes = pd.factorize(first.cat.categories.append(second.cat.categories))[0]
    of_first, of_second = np.split(category_codes, [len(first.cat.categories)])
    return np.concatenate(
        [recoded(first.cat.codes.to_numpy(), of_first), recoded(second.cat.codes.to_numpy(), of_second)], dtype=int
    )
