"""Votes until every interval is within ±25 points, by pairing: `python -m tests.benchmarks.pairing`."""

import argparse

import numpy as np
import pandas as pd

import ranking
from arena.pairing.odds import Odds

POINTS = 400 / np.log(10)
BATCH = 50  # votes between updates of the odds


class Simulation:
    def __init__(self, seed, models=40, spread=120):
        self.random = np.random.default_rng(seed)
        self.names = [f"m{n:02}" for n in range(models)]
        self.strength = self.random.normal(0, spread / POINTS, models)
        self.wins = np.zeros((models, models))
        self.log = []

    def play(self, odds, votes=BATCH):
        chances = odds.chances.ravel() / 2
        drawn = self.random.choice(len(chances), votes, p=chances)
        a, b = np.divmod(drawn, len(odds.names))
        won = self.random.random(votes) < 1 / (1 + np.exp(self.strength[b] - self.strength[a]))
        np.add.at(self.wins, (np.where(won, a, b), np.where(won, b, a)), 1)
        self.log.append((a, b, won, 2 * chances[drawn]))

    def odds(self, pairing, kin=None):
        return (
            Odds.uniform(self.names)
            if pairing == "uniform"
            else Odds.informative(self.names, kin or {}, self.wins, self.names)
        )

    def widest(self):
        """From the Fisher information at the truth."""
        p = 1 / (1 + np.exp(self.strength[:, None] - self.strength))
        information = (self.wins + self.wins.T) * p * (1 - p)
        if not information.any(axis=1).all():
            return np.inf
        laplacian = np.diag(information.sum(axis=1)) - information + 1 / len(p) + 1e-9 * np.eye(len(p))
        return 1.96 * POINTS * np.sqrt(np.diag(np.linalg.inv(laplacian)).max() - 1 / len(p))

    def votes(self):
        a, b, won, probability = map(np.concatenate, zip(*self.log, strict=True))
        names = np.array(self.names)
        votes = pd.DataFrame({"model_a": names[a], "model_b": names[b], "winner": np.where(won, "model_a", "model_b")})
        return votes.assign(draw_probability=probability, time=1_780_000_000 + 60 * np.arange(len(a)))

    def audit(self, models=None):
        return ranking.run_audits(self.votes(), models, ["sampling"]).audits[0]


def votes_needed(seed, pairing, newcomers):
    simulation = Simulation(seed)
    if newcomers:
        simulation.play(Odds.uniform(simulation.names[:-newcomers]), 60_000)
    votes = 0
    while simulation.widest() > 25:
        simulation.play(simulation.odds(pairing))
        votes += BATCH
    return votes, simulation


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arenas", type=int, default=20)
    seeds = range(parser.parse_args().arenas)
    print("| 40 models | Informative | Uniform | Ratio | Sampling audit clear |\n|---|---|---|---|---|")
    for name, newcomers in (("3 newcomers", 3), ("Cold start", 0)):
        runs = [votes_needed(seed, "informative", newcomers) for seed in seeds]
        ours, even = (
            np.mean([votes for votes, _ in runs]),
            np.mean([votes_needed(s, "uniform", newcomers)[0] for s in seeds]),
        )
        clear = sum(simulation.audit().status == "clear" for _, simulation in runs)
        print(f"| {name} | {ours:,.0f} | {even:,.0f} | {ours / even:.2f} | {clear} of {len(runs)} |")


if __name__ == "__main__":
    main()
