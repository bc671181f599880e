"""How often 95% intervals hold the truth in simulated arenas: `python -m tests.benchmarks.coverage`."""

import argparse

import numpy as np

import ranking
from tests.support.votes import simulated_votes

ARENAS = {
    "300 voters with tastes, 10 models, 20,000 votes": {"models": 10, "votes": 20_000, "voters": 300, "taste": 0.5},
    "300 voters with tastes, 30 models, 10,000 votes": {"models": 30, "votes": 10_000, "voters": 300, "taste": 0.5},
    "300 voters who agree, 10 models, 5,000 votes": {"models": 10, "votes": 5000, "voters": 300},
    "40 voters with tastes, 6 models, 2,000 votes": {"models": 6, "votes": 2000, "voters": 40, "taste": 0.5},
    "No voters, 6 models, 60 votes": {"models": 6, "votes": 60},
}
WAYS = {"Default": {}, "Sandwich": {"ci": "sandwich"}, "By vote": {"cluster": "none"}}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arenas", type=int, default=200)
    arenas = parser.parse_args().arenas
    print("| Simulated arena |", " | ".join(WAYS), "| All rank ranges at once |\n|---|---|---|---|---|")
    for name, shape in ARENAS.items():
        hits = {way: [] for way in [*WAYS, "ranks"]}
        for seed in range(1000, 1000 + arenas):
            votes, truth = simulated_votes(seed, **shape)
            log = ranking.read_votes(votes)
            for way, options in WAYS.items():
                table = ranking.rank(log, min_votes=0, **options).table.set_index("model").sort_index()
                hits[way].extend(truth.between(table["lower"], table["upper"]))
                if not options:
                    hits["ranks"].append(
                        truth.rank(ascending=False).between(table["rank_best"], table["rank_worst"]).all()
                    )
        print(f"| {name} |", " | ".join(f"{np.mean(values):.1%}" for values in hits.values()), "|", flush=True)


if __name__ == "__main__":
    main()
