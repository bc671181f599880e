"""Intervals when prompts repeat, checked against closed forms, a plain sandwich and the truth of simulations."""

import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import ranking
from ranking.methods import elo
from ranking.methods.comparisons import TIE, WIN, Comparisons
from ranking.report.captions import notes
from tests.support.votes import POINTS, judged_against_baseline, simulated_votes

Z = 1.959964


def by_model(votes, **options):
    return ranking.rank(votes, min_votes=0, **options).table.set_index("model").sort_index()


def widths(votes, **options):
    table = by_model(votes, **options)
    return (table["upper"] - table["lower"]).to_numpy()


def study(seed, voters, prompts, votes, **shape):
    shape = {"models": 6, "taste": 0.5, "unevenness": 0.5, "luck": 0.7} | shape
    return simulated_votes(seed, votes=votes, voters=voters, prompts=prompts, **shape)


def unanimous_prompts(won, lost, rows):
    """Ash wins every row of some prompts, and birch every row of the others."""
    winners = np.repeat(["model_a"] * won + ["model_b"] * lost, rows)
    prompts = np.repeat(np.arange(won + lost), rows)
    return pd.DataFrame({"question_id": prompts, "model_a": "ash", "model_b": "birch", "winner": winners})


def test_many_rows_of_one_prompt_do_not_settle_an_order():
    votes = unanimous_prompts(won=18, lost=12, rows=6)
    assert by_model(votes)[["rank_best", "rank_worst"]].to_numpy().tolist() == [[1, 2], [1, 2]]
    assert by_model(votes, cluster="none")["rank_worst"].tolist() == [1, 2]


@pytest.mark.parametrize("voters", [0, 1, 3000], ids=["no voters", "one judge", "a voter a row"])
@pytest.mark.parametrize("ci", ["bootstrap", "sandwich"])
def test_unanimous_prompts_count_as_one_vote_each(voters, ci):
    votes = unanimous_prompts(won=300, lost=200, rows=6)
    if voters:
        votes["voter"] = votes.index % voters
    standings = ranking.rank(votes, ci=ci, rounds=2000, anchor="birch=0")
    error = POINTS * math.sqrt(1 / 300 + 1 / 200)  # of the log-odds of 300 wins to 200
    ash = standings.rows[0]
    assert ash.upper - ash.lower == approx(2 * Z * error, rel=0.06)
    assert standings.covariance.loc["ash", "ash"] == approx(error**2, rel=0.1)


@pytest.mark.parametrize(
    "simulate",
    [
        lambda seed: study(seed, 5, 50, 300),
        lambda seed: study(seed, 40, 13, 2000),
        lambda seed: study(seed, 0, 8, 600),
        lambda seed: judged_against_baseline(seed, models=6, prompts=60),
    ],
    ids=["few raters", "few prompts", "few prompts and no voters", "a judge and a baseline"],
)
def test_the_default_covers_the_truth_and_ignoring_prompts_does_not(simulate):
    covered = []
    covered_without = []
    for seed in range(40):
        votes, truth = simulate(seed)
        table = by_model(votes, rounds=200)
        covered.extend(truth.between(table["lower"], table["upper"]))
        table = by_model(votes.drop(columns="question_id"), ci="sandwich", rounds=2)
        covered_without.extend(truth.between(table["lower"], table["upper"]))
    assert 0.92 <= np.mean(covered) <= 0.985
    assert np.mean(covered_without) < 0.86


def test_many_voters_and_prompts_give_the_two_way_sandwich():
    """The reference is Cameron, Gelbach and Miller's formula, for a weighted logistic regression."""
    votes, _ = study(0, 400, 400, 30_000, models=4, position=0.3, taste=0.3)
    votes["draw_probability"] = np.where(votes.index % 3, 0.1, 0.4)
    favoured = (votes["question_id"] % 5 == 0) & (votes.index % 2 == 0)  # so that the side has luck too
    votes.loc[favoured, "winner"] = "model_a"
    standings = ranking.rank(votes, ci="sandwich", position_control=True, reweight=True, anchor="model-0000=0")
    table = standings.table.sort_values("model")[1:]
    side = standings.effects["position"]

    sides = np.eye(4)[votes["model_a"].cat.codes] - np.eye(4)[votes["model_b"].cat.codes]
    design = np.column_stack([sides[:, 1:], np.ones(len(votes))])
    chance = 1 / (1 + np.exp(-design @ [*table["score"] / POINTS, side.estimate]))
    weight = 1 / votes["draw_probability"].to_numpy()
    won = np.array([1, 0, 0.5])[votes["winner"].cat.codes]
    scores = pd.DataFrame(design * (weight * (won - chance))[:, None])

    def meat(*columns):
        totals = scores.groupby([votes[column] for column in columns]).sum().to_numpy()
        return totals.T @ totals

    bread = np.linalg.inv(design.T * (weight * chance * (1 - chance)) @ design)
    covariance = bread @ (meat("voter") + meat("question_id") - meat("voter", "question_id")) @ bread
    found = [*(table["upper"] - table["lower"]) / POINTS, side.upper - side.lower]
    assert found == approx(2 * Z * np.sqrt(np.diag(covariance)), rel=0.05)


def test_davidsons_rate_of_ties_allows_for_prompts():
    votes = unanimous_prompts(won=200, lost=200, rows=5)
    votes.loc[votes["question_id"] % 2 == 0, "winner"] = "tie"
    tie = ranking.rank(votes.assign(voter=votes.index), method="davidson", ci="sandwich").effects["tie"]
    assert tie.upper - tie.lower == approx(2 * Z * math.sqrt(1 / 200 + 1 / 400 + 1 / 400), rel=0.05)


def test_elos_intervals_are_as_wide_as_its_scores_vary_over_prompts():
    logs = [study(seed, 0, 10, 1500, models=4, spread=0, luck=1)[0] for seed in range(70)]
    spread = np.std([by_model(votes, method="elo", rounds=2, cluster="none")["score"] for votes in logs])
    found = np.mean([widths(votes, method="elo", rounds=100) for votes in logs[:16]])
    assert found == approx(2 * Z * spread, rel=0.2)


def test_elo_takes_a_part_of_a_vote_as_a_part_of_a_step():
    sides = np.zeros(2, int)
    split = Comparisons(2, a=sides, b=sides + 1, outcome=np.array([TIE, WIN]), count=np.array([0.4, 0.6]))
    gain = POINTS * elo.elo(elo.in_order(split, time=np.arange(2)))[0]
    assert gain == approx(4 * (0.8 - 0.5))


def test_a_model_that_met_few_prompts_is_in_doubt_however_many_votes_it_has():
    votes = unanimous_prompts(won=100, lost=100, rows=10)
    newcomer = unanimous_prompts(won=2, lost=2, rows=100).assign(model_a="cedar")
    *_, cedar = widths(pd.concat([votes, newcomer]), anchor="birch=0")
    four_votes = 2 * Z * POINTS * math.sqrt(1 / 2 + 1 / 2)
    assert 0.8 * four_votes < cedar < 1.4 * four_votes


@pytest.mark.parametrize("voters", [0, 12, 60])
def test_prompts_that_never_repeat_change_nothing(voters):
    votes, _ = study(0, voters, 1, 500, repeated=0)
    without = votes.drop(columns="question_id")
    assert ranking.rank(votes, rounds=50).to_dict() == ranking.rank(without, rounds=50).to_dict()


def test_blank_prompts_are_no_prompts():
    votes, _ = simulated_votes(0, votes=200)
    assert ranking.rank(votes.assign(prompt=" "), rounds=50).to_dict() == ranking.rank(votes, rounds=50).to_dict()


@pytest.mark.parametrize("voters", [0, 300])
def test_a_few_popular_prompts_barely_widen_a_live_arena(voters):
    votes, _ = study(0, voters, 20, 5000, repeated=0.05, taste=0)
    without = votes.drop(columns="question_id")
    assert widths(votes, ci="sandwich").mean() == approx(widths(without, ci="sandwich").mean(), rel=0.03)


@pytest.mark.parametrize(
    ("voters", "prompts", "cluster", "said"),
    [
        (30, 80, None, "resampling 30 voters, widened for 80 repeated prompts."),
        (5, 80, None, "resampling 80 prompts, widened for 5 voters."),
        (0, 80, None, "resampling 80 prompts."),
        (5, 8, None, "resampling votes, widened for 8 repeated prompts and 5 voters."),
        (30, 80, "voter", "resampling 30 voters."),
        (30, 80, "prompt", "resampling 80 prompts."),
        (30, 80, "none", "resampling votes."),
    ],
)
def test_the_caption_says_what_was_allowed_for(voters, prompts, cluster, said):
    votes, _ = study(0, voters, prompts, 2000)
    standings = ranking.rank(votes, rounds=100, cluster=cluster)
    assert notes(standings)[0] == f"Bradley-Terry on 2,000 votes; 100 bootstrap rounds {said}"
    assert not standings.warnings


@pytest.mark.parametrize(("repeated", "cause"), [(1, "The log has only 1 prompt"), (0.95, "One prompt has most")])
def test_the_luck_of_a_lone_prompt_is_not_guessed_at(repeated, cause):
    votes, _ = study(0, 30, 1, 1000, repeated=repeated)
    standings = ranking.rank(votes, rounds=100)
    (warning,) = standings.warnings
    assert warning.startswith(cause) and warning.endswith("do not show how prompts differ.")
    assert standings.rows == ranking.rank(votes, rounds=100, cluster="voter").rows


def test_a_fit_that_does_not_converge_is_not_widened():
    votes = unanimous_prompts(won=4, lost=0, rows=5)
    votes = pd.concat([votes, votes.assign(model_a="birch", model_b="ash")[:3]])  # side A always wins
    options = {"position_control": True, "rounds": 20}
    assert ranking.rank(votes, **options).effects == ranking.rank(votes, cluster="none", **options).effects


def test_one_busy_prompt_cannot_settle_an_order():
    others = unanimous_prompts(won=200, lost=200, rows=1)
    busy = unanimous_prompts(won=1, lost=0, rows=600).assign(question_id=-1)
    assert by_model(pd.concat([others, busy]))["rank_worst"].tolist() == [2, 2]


@pytest.mark.parametrize(("voters", "prompts"), [(30, 30), (5, 30), (5, 8)])
def test_counts_row_order_and_names_make_no_difference_even_with_gaps_in_the_log(voters, prompts):
    votes, _ = study(0, voters, prompts, 3000, models=2)
    votes["voter"] = votes["voter"].mask(votes.index % 7 == 0)
    votes["question_id"] = votes["question_id"].mask(votes.index % 11 == 0)
    counted = votes.value_counts(dropna=False).reset_index().query("count > 0")
    assert widths(counted, ci="sandwich") == approx(widths(votes, ci="sandwich"), abs=0.01)

    if voters < 20:  # voters who differ only in their counts are resampled in the order of their names
        renamed = counted.assign(question_id=99 - counted["question_id"]).sample(frac=1, random_state=0)
        assert widths(renamed) == approx(widths(counted), abs=0.01)


def test_a_judge_cannot_remove_the_luck_of_the_prompts_that_it_shares():
    """A perfect judge of every battle leaves the doubt of a board that is fitted to all of them."""
    random = np.random.default_rng(0)
    prompt = np.repeat(np.arange(200), 20)
    margin = random.normal(0, 2, 200)[prompt] + random.logistic(size=len(prompt))
    winner = np.where(margin > 0, "model_a", "model_b")
    judged = pd.DataFrame({"question_id": prompt, "model_a": "ash", "model_b": "birch", "winner": winner})
    judged["battle_id"] = judged.index
    people = judged.sample(600, random_state=0)

    share = (judged["winner"] == "model_a").groupby(prompt).mean()
    error = POINTS * share.sem() / (share.mean() * (1 - share.mean()))
    helped, _ = widths(people, judge=judged, ci="sandwich", anchor="birch=0")
    alone, _ = widths(people, ci="sandwich", anchor="birch=0")
    assert 0.95 * 2 * Z * error < helped < 0.9 * alone
