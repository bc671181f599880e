"""Times one peer's work on a CSV. `speed.py` runs this with the Python that has the peers; it prints CPU seconds."""

import sys
import time

import numpy as np
import pandas as pd


def arenakit(path):
    """From the CSV to scores with intervals, and none of its probes."""
    from arenakit.boot import bootstrap
    from arenakit.schema import Arena, load_battles

    result = bootstrap(Arena(load_battles(path)), n_resamples=1000)
    print(np.percentile(result.scores, [2.5, 97.5], axis=0).shape, file=sys.stderr)
    return time.process_time()


def choix(path):
    """1,000 refits of resampled counts, each started from the full fit."""
    from choix import ilsr_pairwise_dense

    cells = pd.read_csv(path).value_counts(["model_a", "model_b", "winner"]).reset_index()
    names = pd.Index(sorted({*cells["model_a"], *cells["model_b"]}))
    a, b, m = names.get_indexer(cells["model_a"]), names.get_indexer(cells["model_b"]), len(names)
    share = cells["winner"].map({"model_a": 1, "model_b": 0, "tie": 0.5}).to_numpy(float)
    counts, random = cells["count"].to_numpy(), np.random.default_rng(0)

    def fit(n, start=None):
        wins = np.bincount(a * m + b, n * share, m * m) + np.bincount(b * m + a, n * (1 - share), m * m)
        return ilsr_pairwise_dense(wins.reshape(m, m), initial_params=start)

    full, start = fit(counts), time.process_time()
    for _ in range(1000):
        fit(random.multinomial(counts.sum(), counts / counts.sum()), full)
    return time.process_time() - start


def arena_rank(path):
    """The style-controlled fit of a loaded table, without intervals."""
    from arena_rank.models.contextual_bradley_terry import ContextualBradleyTerry
    from arena_rank.utils.data_utils import ContextualPairDataset

    votes, features = pd.read_csv(path), ["length", "headers", "lists", "bold"]
    start = time.process_time()
    for name in features:
        a, b = votes[f"{name}_a"], votes[f"{name}_b"]
        votes[name] = (a - b) / (a + b + 1)
    dataset = ContextualPairDataset.from_pandas(votes, features, reweighted=False)
    model = ContextualBradleyTerry(len(dataset.competitors), len(features))
    model.fit(dataset)
    model.params["ratings"].block_until_ready()
    return time.process_time() - start


if __name__ == "__main__":
    print({"arenakit": arenakit, "choix": choix, "arena-rank": arena_rank}[sys.argv[1]](sys.argv[2]))
