"""How often 95% intervals hold the truth in simulated arenas: `python -m tests.benchmarks.coverage`."""

import argparse
from collections import defaultdict
from functools import partial

import numpy as np

import ranking
from tests.support.votes import judged_against_baseline, simulated_votes

TASTE = 0.5
LUCK = 0.7  # as in real logs


def crowd(voters, models, votes, taste=TASTE, **shape):
    return partial(simulated_votes, voters=voters, models=models, votes=votes, taste=taste, **shape)


def study(raters, prompts, votes):
    """Six models, and raters who do about as much as each other."""
    return crowd(raters, 6, votes, unevenness=0.5, prompts=prompts, luck=LUCK)


ARENAS = {
    "300 voters with tastes, 10 models, 20,000 votes": crowd(300, 10, 20_000),
    "300 voters with tastes, 30 models, 10,000 votes": crowd(300, 30, 10_000),
    "300 voters who agree, 10 models, 5,000 votes": crowd(300, 10, 5000, taste=0),
    "40 voters with tastes, 6 models, 2,000 votes": crowd(40, 6, 2000),
    "No voters, 6 models, 60 votes": crowd(0, 6, 60, taste=0),
    "300 voters, 10,000 votes, no prompt twice": crowd(300, 10, 10_000, prompts=1, luck=LUCK, repeated=0),
    "300 voters, 10,000 votes, 5% on 20 prompts": crowd(300, 10, 10_000, prompts=20, luck=LUCK, repeated=0.05),
    "5 raters, 50 prompts, 300 votes": study(5, 50, 300),
    "12 raters, 100 prompts, 600 votes": study(12, 100, 600),
    "12 raters, 300 prompts, 1,200 votes": study(12, 300, 1200),
    "30 raters, 80 prompts, 3,000 votes": study(30, 80, 3000),
    "As MT-Bench: 65 voters, 80 prompts, 3,400 votes": crowd(65, 6, 3400, taste=0.2, prompts=80, luck=LUCK),
    "As LLMFAO: 124 voters, 13 prompts, 9,000 votes": crowd(124, 20, 9000, taste=0.2, prompts=13, luck=LUCK),
    "As Arena-Hard: one judge, 250 prompts, a strong win as 3 rows": judged_against_baseline,
    "As AlpacaEval: one judge, 800 prompts": partial(judged_against_baseline, prompts=800, strong_rows=1),
    "One judge, 8 prompts, 600 votes": crowd(0, 6, 600, taste=0, prompts=8, luck=LUCK),
}
COLUMNS = ("Default", "Sandwich", "Prompts ignored", "By vote", "All rank ranges at once")


def measure(votes, truth):
    """Whether each column's intervals hold the truth in one arena, and two mean widths."""
    log = ranking.read_votes(votes)
    without_prompts = votes.drop(columns="question_id", errors="ignore")
    boards = {
        "Default": ranking.rank(log, min_votes=0),
        "Sandwich": ranking.rank(log, min_votes=0, ci="sandwich"),
        "Prompts ignored": ranking.rank(without_prompts, min_votes=0),
        "By vote": ranking.rank(log, min_votes=0, cluster="none"),
    }
    tables = {way: board.table.set_index("model").sort_index() for way, board in boards.items()}
    figures = {way: truth.between(table["lower"], table["upper"]).mean() for way, table in tables.items()}
    default = tables["Default"]
    true_ranks = truth.rank(ascending=False)
    figures["All rank ranges at once"] = true_ranks.between(default["rank_best"], default["rank_worst"]).all()
    for name, table in (("width", default), ("width ignoring prompts", tables["Prompts ignored"])):
        figures[name] = (table["upper"] - table["lower"]).mean()
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arenas", type=int, default=200)
    arenas = parser.parse_args().arenas
    headings = ["Simulated arena", *COLUMNS, "Mean width", "With prompts ignored"]
    print("|", " | ".join(headings), "|\n" + "|---" * len(headings) + "|")
    for name, simulate in ARENAS.items():
        figures = defaultdict(list)
        for seed in range(1000, 1000 + arenas):
            for figure, value in measure(*simulate(seed)).items():
                figures[figure].append(value)
        shares = [f"{np.mean(figures[column]):.1%}" for column in COLUMNS]
        widths = [f"{np.mean(figures[width]):.1f}" for width in ("width", "width ignoring prompts")]
        print("|", " | ".join([name, *shares, *widths]), "|", flush=True)


if __name__ == "__main__":
    main()
