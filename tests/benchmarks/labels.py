"""Measures labels on real prompts, and topics' strengths on simulated votes.

python -m tests.benchmarks.labels accuracy PUBLIC_DATA
python -m tests.benchmarks.labels strengths [ARENAS]
python -m tests.benchmarks.labels scale PUBLIC_DATA [PROMPTS]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from arena.labelling.encoder import Encoder
from arena.labels.language import language
from tests.benchmarks.imports import HEADING, report
from tests.support.commands import write_config
from tests.support.labels import (
    DISTINCT_INTENTS,
    Remembering,
    categories_of,
    own_categories,
    read_prompts,
    unseen_prompts,
)
from tests.support.topics import KINDS, departures_in, votes_with_topics

DRAWS = 20


def accuracy(folder):
    public_data = Path(folder)
    unseen = unseen_prompts(public_data)
    questions = read_prompts(public_data, "banking77")
    print(f"{len(unseen)} unseen prompts, {unseen['is_foreign'].sum()} not in English")
    for name, meanings in {"light": None, "by meaning": Remembering(Encoder()).meanings}.items():
        is_right = categories_of(unseen["prompt"], {}, meanings) == unseen["label"]
        print(f"{name}: {is_right.mean():.1%}, outside English {is_right[unseen['is_foreign']].mean():.1%}")
        print("  by category:", is_right.groupby(unseen["label"]).mean().round(2).to_dict())
        _print_own_categories(questions, unseen, meanings)

    prompts = read_prompts(public_data, "languages")
    is_right = prompts["prompt"].map(language) == prompts["label"]
    print(f"language: {is_right.mean():.1%}, African {is_right[prompts['label'] != 'en'].mean():.1%}")
    print("  by language:", is_right.groupby(prompts["label"]).mean().round(3).to_dict())


def _print_own_categories(questions, unrelated, meanings):
    every_intent = sorted(set(questions["label"]))
    choices = {
        "ten distinct intents": lambda _: DISTINCT_INTENTS,
        "ten at random": lambda random: random.choice(every_intent, 10, replace=False),
        "all 77": lambda _: every_intent,
    }
    for name, choose in choices.items():
        random = np.random.default_rng(19)
        right = []
        other = []
        for _ in range(DRAWS):
            own, rest = own_categories(questions, choose(random), random)
            right.append(np.mean(categories_of(rest["prompt"], own, meanings) == rest["label"]))
            other.append(np.mean(categories_of(unrelated["prompt"], own, meanings) == "other"))
        print(f"  {name}: {np.mean(right):.1%} (least {min(right):.1%}); unrelated as other {np.mean(other):.1%}")


def strengths(count=500):
    seeds = range(int(count))
    for name, kind in KINDS.items():
        share = np.mean([bool(departures_in(votes_with_topics(seed, **kind))) for seed in seeds])
        print(f"no effect, {name}: {share:.1%} of simulated arenas show any")
    for lead in (50, 100, 150, 250):
        arenas = (votes_with_topics(seed, lead=lead, votes=30_000) for seed in seeds)
        found = [departures_in(votes).get(("topic-1", "model-0")) for votes in arenas]
        shown = [points for points in found if points]
        print(f"a lead of {lead}: shown in {len(shown) / len(found):.1%}, as {np.median(shown or [0]):.0f} points")


def scale(folder, count=100_000):
    """Real prompts, each made different by a number, with simulated votes. Labelling runs beside a live writer."""
    files = ("categories", "banking77", "languages")
    real = pd.concat(read_prompts(Path(folder), name)["prompt"] for name in files).to_numpy()
    print(HEADING)
    for prompts in (int(count) // 10, int(count)):
        votes = votes_with_topics(0, votes=prompts).drop(columns="topic")
        texts = np.random.default_rng(0).choice(real, prompts)
        votes["prompt"] = [f"{text} ({number})" for number, text in enumerate(texts)]
        with tempfile.TemporaryDirectory() as scratch:
            log, database, config = (Path(scratch, name) for name in ("votes.csv", "arena.db", "arena.toml"))
            votes.to_csv(log)
            importing = ["import", log, "--source", "simulated", "--db", database]
            subprocess.run([sys.executable, "-m", "arena", *importing], check=True, capture_output=True)
            report(f"{prompts:,} prompts of {votes['prompt'].str.len().mean():.0f} characters", ["label"], database)
            models = [{"name": name, "engine": "transformers"} for name in "ab"]  # which are never started
            write_config(config, models, '[categories]\ncards = ["Where is my card?"]')
            report("The same with new categories", ["label", "--config", config], database)


if __name__ == "__main__":
    {"accuracy": accuracy, "strengths": strengths, "scale": scale}[sys.argv[1]](*sys.argv[2:])
