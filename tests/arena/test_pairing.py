from collections import Counter
from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import chisquare

from arena.pairing.odds import FLOOR, HEADROOM, Odds
from ranking.audit.evidence import Evidence
from ranking.audit.runner import audit_evidence, columns_for
from ranking.board.inputs import gather_inputs
from ranking.board.settings import Settings
from ranking.logs.votelog import as_log
from tests.benchmarks.pairing import Simulation, votes_needed

NAMES = ["ash", "birch", "cedar"]
LOPSIDED = Odds.informative(NAMES, {}, np.array([[0, 5000, 25], [5000, 0, 25], [25, 25, 0.0]]), NAMES)


@pytest.mark.parametrize("odds", [Odds.uniform([*NAMES, "oak"]), LOPSIDED])
def test_draws_follow_their_logged_probability_and_sides_stay_even(odds):
    random = Random(0)
    counts = Counter((draw.models, draw.probability) for draw in (odds.draw(random) for _ in range(8000)))
    assert len(counts) == len(odds.names) * (len(odds.names) - 1)
    assert chisquare(list(counts.values()), [8000 * probability / 2 for _, probability in counts]).pvalue > 0.01


def test_a_model_with_few_votes_is_drawn_more_up_to_the_cap():
    assert LOPSIDED.chances.sum(axis=1) == approx([0.6, 0.6, 0.8], abs=0.005)


@given(st.integers(2, 12), st.integers(0, 10**6))
def test_any_history_gives_probabilities_between_the_floor_and_the_cap(models, seed):
    random, names = np.random.default_rng(seed), list("abcdefghijklm"[: models + 1])
    wins = random.poisson(random.choice([0, 1, 3000], (models + 1, models + 1), p=[0.6, 0.2, 0.2])) * 1.0
    chances = Odds.informative(names[:-1], {}, wins, names).chances
    pairs, even = chances[np.triu_indices(models, 1)], 2 / models
    assert pairs.sum() == approx(1) and pairs.min() >= FLOOR / len(pairs) - 1e-12
    assert chances.sum(axis=1).max() <= even + HEADROOM * (1 - even) + 1e-9


def test_variants_do_not_multiply_a_providers_share():
    def share(variants):
        names = [f"m{n}" for n in range(10 + variants)]
        wins = np.pad(np.full((10, 10), 200.0), (0, variants))
        chances = Odds.informative(names, dict.fromkeys(names[10:], "one"), wins, names).chances
        return 1 - np.triu(chances[:10, :10]).sum()

    assert share(5) == approx(share(1), rel=0.001)


@pytest.mark.parametrize("models", [3, 4, 6, 12])
def test_siblings_meet_about_as_often_as_each_meets_another_model(models):
    simulation = Simulation(0, models, spread=30)
    for _ in range(40):
        simulation.play(simulation.odds("informative", dict.fromkeys(simulation.names[:2], "family")))
    met = simulation.wins + simulation.wins.T
    assert met[0, 1] == approx(met[:2, 2:].mean(), rel=0.4)
    assert met[0, 1] >= 0.4 * 2000 / (models * (models - 1) / 2)  # of what uniform draws would give


@given(st.lists(st.integers(0, 3), min_size=2, max_size=10), st.integers(0, 10**6))
def test_any_grouping_gives_every_pair_a_chance_and_no_group_more_than_its_cap(groups, seed):
    names = [f"m{number}" for number in range(len(groups))]
    wins = np.random.default_rng(seed).choice([0.0, 3.0, 900.0], (len(names), len(names)))
    chances = Odds.informative(names, dict(zip(names, map(str, groups), strict=True)), wins, names).chances
    pairs = chances[np.triu_indices(len(names), 1)]
    assert pairs.sum() == approx(1) and pairs.min() > 0 and chances == approx(chances.T)
    even = min(1, 2 / len(set(groups)))
    for group in set(groups):
        others = np.array(groups) != group
        share = 1 - np.triu(chances[np.ix_(others, others)]).sum()
        assert share <= even + HEADROOM * (1 - even) + 1e-9


def test_newcomers_settle_in_far_fewer_votes_and_the_audit_is_clear():
    votes, simulation = votes_needed(0, "informative", newcomers=3)
    assert votes <= 0.3 * votes_needed(0, "uniform", newcomers=3)[0]
    assert simulation.audit().status == "clear"


def test_a_long_run_with_a_family_and_an_outlier_is_clear_in_the_audit():
    simulation = Simulation(1, models=8)
    simulation.strength[7] = -3
    kin = dict.fromkeys(simulation.names[:4], "family")
    for _ in range(300):
        simulation.play(simulation.odds("informative", kin))
    models = pd.DataFrame({"model": simulation.names, "family": [kin.get(name, name) for name in simulation.names]})
    assert simulation.audit(models.assign(provider=models["family"])).status == "clear"


def test_hiding_the_variants_makers_does_not_make_the_public_audit_blame_the_others():
    simulation = Simulation(0, models=9, spread=30)
    providers = ["open-1", "open-2", "open-3", *["hush"] * 3, *["mum"] * 3]
    for _ in range(50):
        simulation.play(simulation.odds("informative", dict(zip(simulation.names, providers, strict=True))))
    models = pd.DataFrame({"model": simulation.names, "provider": providers})
    models["published"] = ["2026-01-01"] * 3 + [None] * 6

    settings = Settings(public=True)
    masked = gather_inputs(as_log(simulation.votes(), columns_for(["sampling"])), settings, models)
    (public,) = audit_evidence(Evidence(masked.log.table, masked.models), ["sampling"])
    assert public.status == simulation.audit(models).status == "clear"
    assert max(finding.figures.get("ratio", 0) for finding in public.findings) > 1.5
