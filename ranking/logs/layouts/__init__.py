"""The layouts that vote logs come in, each recognised by its columns and rewritten in ours."""

from collections.abc import Collection

from ranking.logs.layouts import alpaca_eval, comparia, fastchat, kaggle, open_webui, outcomes
from ranking.logs.layouts.layout import Layout

OURS = Layout("pairs with their winners", ("model_a", "model_b", "winner"))  # also LMArena's, MT-Bench's and evalica's

# The first that fits is taken.
LAYOUTS = (
    comparia.BY_TURN,
    OURS,
    kaggle.ONE_HOT,
    comparia.BY_NAME,
    fastchat.SERVER_LOG,
    fastchat.JUDGMENTS,
    open_webui.NESTED,
    open_webui.FLAT,
    alpaca_eval.ANNOTATIONS,
    outcomes.WINNER_AND_LOSER,
    outcomes.WINS,
    outcomes.SHARES,
    outcomes.PREFERENCES,
    outcomes.SCORES,
)


def recognise(keys: Collection[str], named: Collection[str]) -> Layout | None:
    """The first layout whose required columns are all among `keys`, of those that use most of what the user `named`."""
    fitting = [layout for layout in LAYOUTS if all(name in keys for name in (*layout.required, *layout.marks))]
    return max(fitting, key=lambda layout: sum(name in named for name in layout.required), default=None)
