"""compar:IA's votes, older and newer."""

import pandas as pd

from ranking.logs.layouts.layout import Layout, Reshaped
from ranking.logs.values import flags, labels, lookup


def _by_name(frame: pd.DataFrame) -> Reshaped:
    """The older layout names the chosen model, and marks a tie in a column of its own."""
    winner = lookup(labels(frame["chosen_model_name"]), str, missing="").astype(object)
    faults = []
    if "both_equal" in frame:
        equal, fault = flags("both_equal", frame["both_equal"])
        winner[(equal == 1) & (winner == "")] = "tie"
        faults.append(fault)
    return frame.assign(winner=winner), faults


BY_NAME = Layout("compar:IA's votes", ("model_a", "model_b", "chosen_model_name"), _by_name, ("both_equal",))
# Each turn has its own vote. Its messages are under `response_a`, whereas `full_conversation_a` goes on past the vote.
BY_TURN = Layout(
    "compar:IA's turns",
    ("model_a", "model_b", "winner"),
    marks=("comparison_id", "full_conversation_a"),
    names={"battle_id": "response_id", "conversation_a": "response_a", "conversation_b": "response_b"},
)
