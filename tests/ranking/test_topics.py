"""Where a model is stronger or weaker than overall, on simulated votes with a known truth."""

import numpy as np
import pandas as pd
import pytest

from ranking.report.stored import report_as_json, report_from_json
from tests.support.reports import report_of
from tests.support.site import files_of, publish
from tests.support.topics import KINDS, departures_in, topics_of, votes_with_topics

ARENAS = 40


@pytest.fixture(scope="module")
def with_a_lead():
    return votes_with_topics(0, votes=30_000, lead=150)


def test_at_most_one_arena_in_twenty_shows_a_strength_that_is_not_there():
    kinds = [{"votes": 4000} | kind for name, kind in KINDS.items() if "votes" not in kind or name == "few votes"]
    shows_any = [bool(departures_in(votes_with_topics(seed, **kind))) for kind in kinds for seed in range(ARENAS)]
    assert np.mean(shows_any) <= 0.05


def test_a_lead_is_found_and_not_overstated(with_a_lead):
    """A seventh of the lead is in the overall score, and a tenth in the topic's centre, which leaves 115 points."""
    assert departures_in(with_a_lead) == {("topic-1", "model-0"): pytest.approx(115, abs=35)}


def test_a_rivals_strength_is_not_a_weakness_of_the_model_that_it_mostly_met():
    votes = votes_with_topics(1, votes=150_000, lead=200, topics=20)
    sides = votes[["model_a", "model_b"]]
    is_against_another = sides.eq("model-1").any(axis=1) & ~sides.eq("model-0").any(axis=1)
    found = departures_in(votes[~is_against_another | (votes.index % 10 == 0)])
    assert found["topic-1", "model-0"] > 100
    assert ("topic-1", "model-1") not in found


def test_one_voter_cannot_make_a_strength():
    votes = votes_with_topics(2)
    planted = votes[(votes["topic"] == "topic-5") & (votes["model_a"] == "model-3")]
    planted = pd.concat([planted] * 3).assign(voter="fan", winner="model_a")
    planted["question_id"] = -1 - np.arange(len(planted))
    assert departures_in(pd.concat([votes, planted])) == {}
    crowd = planted.assign(voter=[f"fan-{number}" for number in range(len(planted))])
    assert ("topic-5", "model-3") in departures_in(pd.concat([votes, crowd]))


def test_the_order_of_rows_and_the_sides_make_no_difference(with_a_lead):
    swapped = with_a_lead.rename(columns={"model_a": "model_b", "model_b": "model_a"})
    swapped["winner"] = swapped["winner"].replace({"model_a": "model_b", "model_b": "model_a"})
    assert departures_in(swapped.sample(frac=1, random_state=0)) == pytest.approx(departures_in(with_a_lead))


@pytest.mark.parametrize(("voters", "is_shown"), [(4, False), (5, True)])
def test_a_topic_needs_five_voters(voters, is_shown):
    votes = votes_with_topics(3, votes=500)
    votes.loc[:99, "topic"] = "rare"
    votes.loc[:99, "voter"] = [f"few-{number % voters}" for number in range(100)]
    assert ({topic.name: topic.votes for topic in topics_of(votes)}.get("rare") == 100) == is_shown


def test_without_voters_no_topic_is_public(with_a_lead):
    assert topics_of(with_a_lead.drop(columns="voter")) == ()


def test_an_unpublished_models_strength_is_withheld_with_its_score(with_a_lead):
    names = [f"model-{number}" for number in range(10)]
    models = pd.DataFrame({"model": names, "provider": names, "submitted": "2026-01-01", "published": "2026-01-01"})
    models.loc[0, "published"] = None
    report = report_of(with_a_lead, models, ci="sandwich")
    assert len(report.topics) == 12
    assert not any(topic.departures for topic in report.topics)
    assert report_from_json(report_as_json(report)).topics == report.topics


def test_a_topics_name_stays_text_on_the_site(with_a_lead, tmp_path):
    with_a_lead.replace({"topic-1": "<b>bold</b>"}).to_csv(tmp_path / "votes.csv")
    publish(tmp_path / "site", tmp_path / "votes.csv", "--ci", "sandwich")
    files = files_of(tmp_path / "site")
    assert "&lt;b&gt;bold&lt;/b&gt;" in files["index.html"]
    assert not any("<b>bold" in text for text in files.values())
