"""Model judges and benchmarks, measured against human votes."""

import json
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import spearmanr
from typer.testing import CliRunner

import ranking
from ranking import agree, fit
from ranking.opinions.matching import read_verdicts
from tests.support.votes import POINTS


def run(command, *arguments):
    """A command's JSON output, or its error message if it fails."""
    result = CliRunner().invoke(command.app, [*map(str, arguments), "--format", "json"], catch_exceptions=False)
    return json.loads(result.stdout) if result.exit_code == 0 else result.stderr


def test_the_published_figures(public_data):
    bench = run(agree, public_data / "mt-bench" / "human.jsonl", public_data / "mt-bench" / "gpt4_pair.jsonl")
    assert (bench["agreement"], bench["agreement_without_ties"]) == approx((0.66, 0.85), abs=0.01)
    folder = public_data / "llmfao"
    crowd = run(agree, folder / "crowd-comparisons.csv", folder / "gpt4-crowd-comparisons.csv")
    assert (crowd["rank_correlation"], crowd["matched_by"]) == (approx(0.73, abs=0.005), "battle id")


def test_a_small_case_worked_by_hand(tmp_path):
    people, judge = tmp_path / "people.csv", tmp_path / "judge.csv"
    rows = "1,ash,oak,model_a,9,1\n1,oak,ash,model_b,1,9\n2,ash,oak,model_b,9,1\n2,ash,oak,tie,9,1\n3,ash,oak,tie,1,1\n"
    people.write_text("question_id,model_a,model_b,winner,length_a,length_b\n" + rows)
    judge.write_text("question_id,model_a,model_b,winner,judge\n1,oak,ash,ash,ash\n2,ash,oak,tie (inconsistent),ash\n")
    result = run(agree, people, judge)
    expected = {"pairs": 4, "agreement": 3 / 4, "agreement_without_ties": 1, "kappa": (3 / 4 - 3 / 8) / (5 / 8)}
    expected |= {"human_agreement": 1 / 2, "consistency": 1 / 2, "prefers_own": 1, "people_prefer_longer": 2 / 3}
    assert {name: result[name] for name in expected} == approx(expected)
    assert result["intervals"]["prefers_own"]["lower"] < 0.5
    judge.write_text("question_id,model_a,model_b,winner\n9,oak,ash,ash\n")
    tried = "Tried: battle id (not both have battle_id); question, turn and pair (none is in both)"
    assert tried in run(agree, people, judge)


def save_verdicts(folder, *judges):
    """Saves two human votes, and one verdict by each of the judges, from the first battle on."""
    people, verdicts = folder / "people.csv", folder / "verdicts.csv"
    people.write_text("battle_id,model_a,model_b,winner\n1,ash,oak,ash\n2,ash,oak,oak\n")
    rows = "".join(f"{number},ash,oak,ash,{judge},maths\n" for number, judge in enumerate(judges, 1))
    verdicts.write_text("battle_id,model_a,model_b,winner,judge,category\n" + rows)
    return people, verdicts


@pytest.mark.parametrize(
    ("judges", "message"),
    [
        (["elm"], 'No verdict is by "yew". There are verdicts by elm.'),
        (["fir", "elm"], 'No verdict is by "yew". There are verdicts by elm, fir.'),
        ([""], "the verdicts name no judge"),
        (["YEW", "Yew", "elm"], "There are verdicts by YEW, Yew. Choose one"),
    ],
)
def test_a_judge_name_that_does_not_pick_out_one_judge_is_refused(tmp_path, judges, message):
    people, verdicts = save_verdicts(tmp_path, *judges)
    assert message in run(agree, people, verdicts, "--judge-name", "yew")
    assert message in run(fit, people, "--judge", verdicts, "--judge-name", "yew")
    with pytest.raises(ranking.InputError, match=message):
        ranking.rank(people, judge=verdicts, judge_name="yew")


def test_a_judge_name_is_refused_if_the_verdicts_have_no_judge_column(tmp_path):
    people, _ = save_verdicts(tmp_path)
    assert "the verdicts name no judge" in run(agree, people, people, "--judge-name", "yew")


@pytest.mark.parametrize("judges", [["Elm", "Elm"], ["Elm", "fir", "Elm"], ["ELM", "Elm", "ELM"]])
def test_a_judge_name_matches_in_any_letter_case_but_prefers_its_own(tmp_path, judges):
    people, verdicts = save_verdicts(tmp_path, *judges)
    assert run(agree, people, verdicts, "--judge-name", "ELM")["verdicts"] == 2


def test_several_judges_need_a_name(tmp_path):
    assert "There are verdicts by elm, fir. Choose one" in run(agree, *save_verdicts(tmp_path, "elm", "fir"))


def test_the_chosen_judge_survives_loading_another_column(tmp_path):
    people, verdicts = save_verdicts(tmp_path, "elm", "fir", "elm")
    table = read_verdicts(verdicts, optional=(), name="fir", beside=ranking.read_votes(people)).load("category").table
    assert table[["voter", "category"]].to_numpy().tolist() == [["fir", "maths"]]


def judged_arena(seed, skill):
    """4,000 judged battles, of which people voted on 500. The judge also favours the first model heavily."""
    random = np.random.default_rng(seed)
    strength = np.linspace(-0.6, 0.6, 6)
    a = random.integers(6, size=4000)
    b = (a + random.integers(1, 6, size=4000)) % 6
    margin = strength[a] - strength[b] + random.logistic(size=4000)
    seen = skill * margin + 0.5 * random.logistic(size=4000) + 1.0 * (a == 0) - 1.0 * (b == 0)
    battles = pd.DataFrame({"model_a": a, "model_b": b, "battle_id": range(4000)})
    people = battles.assign(winner=np.where(margin > 0, "model_a", "model_b"))
    judge = battles.assign(winner=np.where(seen > 0, "model_a", "model_b"))
    return people[:500], judge, 1000 + POINTS * strength


@pytest.mark.parametrize(("skill", "least", "most"), [(1, 0.5, 0.85), (0, 0.95, 1.05)])
def test_a_biased_judge_narrows_intervals_that_still_hold_and_a_useless_one_does_no_harm(skill, least, most):
    covered, ratios = [], []
    for seed in range(70):
        people, judge, truth = judged_arena(seed, skill)
        plain = ranking.rank(people, ci="sandwich", rounds=2).table.sort_values("model")
        powered = ranking.rank(people, judge=judge, ci="sandwich", rounds=2).table.sort_values("model")
        covered.extend((powered["lower"] <= truth) & (truth <= powered["upper"]))
        ratios.append((powered["upper"] - powered["lower"]).sum() / (plain["upper"] - plain["lower"]).sum())
    assert np.mean(covered) >= 0.92 and least < np.mean(ratios) < most


def test_benchmarks_from_a_table_and_from_the_harness(tmp_path):
    names = list("abcde")
    rows = []
    for better, worse in pairwise(names):
        rows += [(better, worse, "model_a", 300), (better, worse, "model_b", 100)]
    votes = tmp_path / "votes.csv"
    pd.DataFrame(rows, columns=["model_a", "model_b", "winner", "count"]).to_csv(votes)
    (tmp_path / "table.csv").write_text(
        "Model;MMLU;Wiki perplexity\nA;80,5%;3\nb;60;4\nc;70;5\nd;50;6\ne;40;\nghost;1;1\n"
    )
    for name, score in zip(names, (0.5, 0.52, 0.3, 0.2, 0.9), strict=True):
        results = {"quiz": {"alias": "quiz", "acc,none": score, "acc_stderr,none": 0.02}}
        (tmp_path / f"results_{name}.json").write_text(json.dumps({"results": results, "model_name": f"org/{name}"}))
    result = run(fit, votes, "--baseline", "b", "--benchmarks", tmp_path / "table.csv", *tmp_path.glob("results*"))
    mmlu, quiz, perplexity = result["benchmarks"]
    assert mmlu["correlation"] == approx(spearmanr([5, 4, 3, 2, 1], [80.5, 60, 70, 50, 40])[0])
    assert mmlu["lower"] < mmlu["correlation"] < mmlu["upper"] and mmlu["disagreements"] == [["b", "c"]]
    assert (perplexity["correlation"], perplexity["higher_is_better"], perplexity["models"]) == (approx(1), False, 4)
    assert quiz["disagreements"] == [[name, "e"] for name in "abcd"]  # a and b are within the benchmark's own error
    assert "ghost" in result["warnings"][0] and result["standings"][0]["win_rate"] == approx(0.75)
