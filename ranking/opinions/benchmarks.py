"""How each benchmark's order of the models compares with the arena's."""

import math
from dataclasses import replace
from statistics import NormalDist

import numpy as np
import pandas as pd

from ranking.board.standings import Benchmark, Standings
from ranking.methods.ranks import gap_errors
from ranking.wording import listed, plural


def with_benchmarks(standings: Standings, scores: pd.DataFrame) -> Standings:
    board = standings.table.query("group == group.min()").set_index("model")["score"]
    exact = {name.casefold(): name for name in board.index}
    tails = pd.Series(board.index, [_tail(name) for name in board.index])
    by_tail = tails[~tails.index.duplicated(keep=False)].to_dict()
    matched = scores["model"].map(lambda name: exact.get(name.casefold()) or by_tail.get(_tail(name)))
    unmatched, warnings = sorted(set(scores["model"][matched.isna()])), standings.warnings
    if unmatched:  # on a public board, one of them could be a private model's
        names = plural(len(unmatched), "name") if standings.method["public"] else listed(unmatched, most=50)
        warnings += (f"In the benchmarks, but not on this board: {names}.",)
    known = scores.assign(model=matched).dropna(subset="model").drop_duplicates(["model", "benchmark"], keep="last")
    results = [
        _compare(str(name), own.set_index("model"), board, standings) for name, own in known.groupby("benchmark")
    ]
    return replace(standings, benchmarks=tuple(results), warnings=warnings)


def _tail(name: str) -> str:
    """The same for `org/House-8B` and `house-8b`."""
    return name.rpartition("/")[2].casefold()


def _compare(name: str, own: pd.DataFrame, board: "pd.Series[float]", standings: Standings) -> Benchmark:
    higher, size = bool(own["higher_is_better"].iloc[0]), len(own)
    theirs, ours = own["score"] * (1 if higher else -1), board[own.index]
    z = NormalDist().inv_cdf((1 + standings.method["confidence"]) / 2)
    lead, their_lead = (np.subtract.outer(values.to_numpy(), values.to_numpy()) for values in (ours, theirs))
    noise = z * gap_errors(standings.covariance.loc[own.index, own.index].to_numpy())
    their_noise = z * np.hypot.outer(own["error"].to_numpy(float), own["error"].to_numpy(float))
    pairs = sorted(
        zip(*np.nonzero((lead > noise) & (their_lead < -their_noise)), strict=True), key=lambda pair: -lead[pair]
    )
    disagreements = tuple((own.index[above], own.index[below]) for above, below in pairs)
    if theirs.nunique() < 2 or ours.nunique() < 2:
        return Benchmark(name, size, higher, None, None, None, disagreements)
    rho = float(theirs.rank().corr(ours.rank()))
    lower, upper = -1.0, 1.0
    if size > 3:  # Bonett and Wright (2000); a perfect order is taken as half a swap short of one
        nearest = 1 - 6 / (size**3 - size)
        centre, margin = math.atanh(max(-nearest, min(rho, nearest))), z * math.sqrt((1 + rho**2 / 2) / (size - 3))
        lower, upper = min(rho, math.tanh(centre - margin)), max(rho, math.tanh(centre + margin))
    return Benchmark(name, size, higher, rho, lower, upper, disagreements)
