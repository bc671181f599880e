"""Real votes, against what their publishers and other software found."""

import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import ranking

POINTS = 400 / math.log(10)


def log_odds(standings, baseline):
    scores = standings.table.set_index("model")["score"]
    return (scores - scores[baseline]) / POINTS


@pytest.mark.parametrize("ci", ["bootstrap", "sandwich"])
def test_chatbot_arenas_board(public_data, ci):
    folder = public_data / "chatbot-arena-2024-08"
    standings = ranking.rank(folder / "counts.csv", anchor="mixtral-8x7b-instruct-v0.1=1114", ci=ci, verify=True)
    both = standings.table.merge(pd.read_csv(folder / "published.csv"), on="model", suffixes=("", "_published"))
    difference = (both["score"] - both["score_published"]).abs()
    assert len(both) > 125 and standings.votes["used"] == 1_670_250
    assert difference.median() < 0.1 and difference.max() < 3
    assert standings.method["verify_difference"] < 0.01
    ratio = (both["upper"] - both["lower"]) / (both["upper_published"] - both["lower_published"])
    assert ratio.median() == approx(1, abs=0.06)


def test_evalicas_strengths_on_llmfao(public_data):
    standings = ranking.rank(public_data / "llmfao" / "crowd-comparisons.csv", rounds=20)
    theirs = np.log(pd.read_csv(public_data / "llmfao" / "evalica-strengths.csv", index_col="model")["strength"])
    assert dict(log_odds(standings, "GPT 4")) == approx(dict(theirs - theirs["GPT 4"]), abs=1e-4)
    assert (standings.method["cluster"], standings.method["clusters"]) == ("voter", 124)


@pytest.mark.parametrize(("name", "effect"), [("crowd", 0.09), ("gpt4-crowd", -0.35), ("gpt3-crowd", 0.89)])
def test_the_left_sides_advantage_on_llmfao(public_data, name, effect):
    standings = ranking.rank(public_data / "llmfao" / f"{name}-comparisons.csv", position_control=True, rounds=20)
    assert standings.effects["position"].estimate == approx(effect, abs=0.005)


def test_bradleyterry2_on_baseball(public_data):
    path = public_data / "textbook" / "baseball.csv"
    expected = {"Baltimore": 0, "Boston": 1.1077, "Cleveland": 0.6839, "Detroit": 1.4364}
    expected |= {"Milwaukee": 1.5814, "New York": 1.2476, "Toronto": 1.2945}
    assert dict(log_odds(ranking.rank(path), "Baltimore")) == approx(expected, abs=1e-4)
    standings = ranking.rank(path, position_control=True, ci="sandwich")
    home = standings.effects["position"]
    assert (home.estimate, log_odds(standings, "Baltimore")["Milwaukee"]) == approx((0.3023, 1.6196), abs=1e-4)
    assert (home.upper - home.lower) / 2 / 1.96 == approx(0.1309, rel=0.02)


def test_plackettluce_on_puddings(public_data):
    standings = ranking.rank(public_data / "textbook" / "pudding.csv", method="davidson")
    assert list(log_odds(standings, "brand-1").sort_index()) == approx(
        [0, 0.2202, 0.153, 0.1753, 0.1339, 0.3771], abs=1e-3
    )
    assert standings.effects["tie"].estimate == approx(-0.2919, abs=1e-3)


def test_mt_bench_and_llmfaos_text_are_read_whole(public_data):
    assert ranking.rank(public_data / "mt-bench" / "human.jsonl", rounds=20).votes["used"] == 3355
    assert ranking.rank(public_data / "mt-bench" / "gpt4_pair.jsonl", rounds=20).votes["used"] == 2400
    styled = ranking.rank(
        public_data / "llmfao" / "votes-with-text.parquet", style_control=True, cluster="prompt", rounds=20
    )
    assert (styled.votes["used"], styled.method["clusters"]) == (8931, 13)
