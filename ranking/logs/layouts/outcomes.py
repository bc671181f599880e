"""The ways of giving an outcome that belong to no one source: a winner and a loser, scores, wins and shares."""

import numpy as np
import pandas as pd

from ranking.logs.codes import WINNERS, winner_by_lead
from ranking.logs.layouts.layout import Layout, Reshaped
from ranking.logs.values import Fault, counts, flags, numbers
from ranking.methods.comparisons import Floats

_WINNER_BY_TALLY = dict(zip(("wins_a", "wins_b", "ties", "both_bad"), WINNERS, strict=True))
_NOT_A_PREFERENCE = "is not from 1 (the first model is better) to 2 (the second is)"
_OTHER_PREFERENCES = (
    "For the first model's share of the win, from 0 to 1, pass --column share_a=preference. "
    "For codes, pass --column winner=preference."
)


def _winner_and_loser(frame: pd.DataFrame) -> Reshaped:
    tied: Floats = np.zeros(len(frame))
    faults = []
    if "ties" in frame:
        tied, fault = flags("ties", frame["ties"])
        faults.append(fault)
    winner = winner_by_lead(np.where(tied == 1, 0.0, 1.0))
    return frame.assign(model_a=frame["winner"], model_b=frame["loser"], winner=winner), faults


def _scores(frame: pd.DataFrame) -> Reshaped:
    """A row with neither score is a game not yet played."""
    score_a, unread_a = numbers("score_a", frame["score_a"])
    score_b, unread_b = numbers("score_b", frame["score_b"])
    faults = [
        unread_a,
        unread_b,
        Fault(np.isnan(score_a) & ~np.isnan(score_b), "score_a", frame["score_a"], "is empty"),
        Fault(np.isnan(score_b) & ~np.isnan(score_a), "score_b", frame["score_b"], "is empty"),
    ]
    with np.errstate(invalid="ignore"):  # infinite scores, which are faults
        return frame.assign(winner=winner_by_lead(score_a - score_b)), faults


def _wins(frame: pd.DataFrame) -> Reshaped:
    """Makes a row of each count that is not 0. Only ties may be left empty."""
    tallies = [name for name in _WINNER_BY_TALLY if name in frame]
    read = [counts(name, frame[name], empty=np.nan if name.startswith("wins") else 0) for name in tallies]
    count = np.column_stack([values for values, _ in read])  # (rows, tallies)
    row, tally = np.nonzero(count)
    winner = pd.Categorical.from_codes(tally, pd.Index([_WINNER_BY_TALLY[name] for name in tallies]))
    faults = [
        Fault(fault.rows[row] & (tally == number), fault.column, fault.values.iloc[row], fault.problem)
        for number, (_, own_faults) in enumerate(read)
        for fault in own_faults
    ]
    return frame.iloc[row].assign(winner=winner, count=count[row, tally]), faults


def with_shares(frame: pd.DataFrame, share_a: Floats) -> pd.DataFrame:
    """The rows with A's share of each win, and the side that it favours as the winner."""
    return frame.assign(share_a=share_a, winner=winner_by_lead(share_a - 0.5))


def _shares(frame: pd.DataFrame) -> Reshaped:
    share_a, _ = numbers("share_a", frame["share_a"])  # its faults are found with the verdicts
    return frame.assign(winner=winner_by_lead(share_a - 0.5)), []


def _preferences(frame: pd.DataFrame) -> Reshaped:
    preference, unread = numbers("preference", frame["preference"])
    wrong = unread.rows | (preference < 1) | (preference > 2)
    fault = Fault(wrong, "preference", frame["preference"], _NOT_A_PREFERENCE, _OTHER_PREFERENCES)
    return with_shares(frame, np.where(wrong, np.nan, 2 - preference)), [fault]


WINNER_AND_LOSER = Layout(
    "winners and losers", ("winner", "loser"), _winner_and_loser, optional=("ties",), has_sides=False
)
SCORES = Layout("pairs of scores, where the higher wins", ("model_a", "model_b", "score_a", "score_b"), _scores)
WINS = Layout(
    "wins for each side", ("model_a", "model_b", "wins_a", "wins_b"), _wins, ("ties", "both_bad"), is_tally=True
)
SHARES = Layout("the first model's share of each win", ("model_a", "model_b", "share_a"), _shares)
PREFERENCES = Layout(
    "preferences from 1 (the first model) to 2 (the second)", ("model_a", "model_b", "preference"), _preferences
)
