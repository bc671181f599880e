"""The audits' power and false alarms, and the correction's accuracy: `python -m tests.benchmarks.audits`."""

import argparse
from collections import Counter
from itertools import product

import numpy as np

import ranking
from ranking.simulation.season import simulate
from ranking.simulation.world import Fault, Plan


def flagged(plan, only=None):
    season = simulate(plan)
    return [a.name for a in ranking.run_audits(season.votes, season.models, only).audits if a.status == "flagged"]


def selection_errors(seeds, **shape):
    """For each arena: the published variant's raw and corrected errors, and whether the corrected interval held."""
    rows = []
    for seed in seeds:
        season = simulate(Plan(faults=frozenset({Fault.SUBMISSIONS}), seed=seed, **shape))
        found = ranking.run_audits(season.votes, season.models, ["submissions"]).audits[0].findings[0]
        truth, figures = season.truth.set_index("model")["score"][found.subject], found.figures
        held = figures["corrected_lower"] <= truth <= figures["corrected_upper"]
        rows.append((figures["score"] - truth, figures["corrected"] - truth, held))
    return np.array(rows).T


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=["power", "correction"])
    parser.add_argument("--arenas", type=int, default=200)
    options = parser.parse_args()
    seeds = range(1000, 1000 + options.arenas)
    if options.study == "power":
        alarms = Counter(name for seed in seeds for name in flagged(Plan(seed=seed)))
        print("| Audit | Flags a fair arena | Catches its fault |\n|---|---|---|")
        for fault in Fault:
            caught = np.mean([bool(flagged(Plan(faults=frozenset({fault}), seed=seed), [fault])) for seed in seeds])
            print(f"| `{fault}` | {alarms[fault] / len(seeds):.1%} | {caught:.1%} |", flush=True)
        return
    print("| Variants | Spread | Later votes | Median error | Corrected | Interval covers |\n|---|---|---|---|---|---|")
    for variants, spread, later in product((3, 10, 27), (0, 15), (False, True)):
        raw, corrected, held = selection_errors(seeds, variants=variants, variant_spread=spread, later_votes=later)
        errors = f"{np.median(raw):+.1f} | {np.median(corrected):+.1f} | {held.mean():.1%}"
        print(f"| {variants} | {spread} | {'yes' if later else 'no'} | {errors} |", flush=True)


if __name__ == "__main__":
    main()
