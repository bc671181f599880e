"""How often labels are right."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.labels.examples import CATEGORIES, Examples
from arena.labels.language import language
from arena.labels.light import light_labeller
from tests.arena.labels.conftest import OWN, SUBJECTS
from tests.support.labels import DISTINCT_INTENTS, categories_of, own_categories, read_prompts, unseen_prompts


@pytest.fixture(scope="module")
def unseen(public_data):
    return unseen_prompts(public_data)


def test_by_meaning_the_category_of_real_prompts_is_right_in_any_language(unseen, encoder):
    is_right = categories_of(unseen["prompt"], {}, encoder.meanings) == unseen["label"]
    assert is_right.mean() >= 0.8
    assert is_right[unseen["is_foreign"]].mean() >= 0.75


def test_the_light_classifier_is_right_for_three_real_prompts_in_four(unseen):
    assert np.mean(categories_of(unseen["prompt"], {}) == unseen["label"]) >= 0.75


def test_no_example_is_a_prompt_that_they_are_measured_on(public_data):
    measured = [read_prompts(public_data, name)["prompt"] for name in ("categories", "banking77", "languages")]
    words = pd.concat(measured).str.casefold().str.split().map(tuple)
    examples = {tuple(prompt.casefold().split()) for prompt in Examples.of({}).prompts}
    assert [prompt for prompt in examples & set(words) if len(prompt) > 5] == []  # a greeting has few wordings


def test_the_language_of_real_prompts_is_right_in_africa_and_in_short_english(public_data):
    prompts = read_prompts(public_data, "languages")
    is_right = prompts["prompt"].map(language) == prompts["label"]
    assert is_right[prompts["label"] == "en"].all()
    assert is_right[prompts["label"] != "en"].mean() >= 0.95


def test_five_examples_each_tell_ten_intents_apart_and_from_other_prompts(public_data, unseen, encoder):
    own, rest = own_categories(read_prompts(public_data, "banking77"), DISTINCT_INTENTS, np.random.default_rng(0))
    assert np.mean(categories_of(rest["prompt"], own, encoder.meanings) == rest["label"]) >= 0.9
    assert np.mean(categories_of(unseen["prompt"], own, encoder.meanings) == "other") >= 0.9


def test_english_examples_label_other_languages(encoder):
    prompts = [*SUBJECTS["bread"][8:], *SUBJECTS["dogs"][8:], *SUBJECTS["planets"][8:]]
    assert list(categories_of(prompts, OWN, encoder.meanings)) == ["baking"] * 8 + ["pets"] * 8 + ["other"] * 8


@pytest.mark.parametrize("by_meaning", [False, True])
def test_one_category_with_one_example_is_enough(encoder, by_meaning):
    own = {"pets": ["How do I stop my dog barking?"]}
    prompts = ["How can I stop the dog barking at night?", "Solve 2x + 1 = 9"]
    assert list(categories_of(prompts, own, encoder.meanings if by_meaning else None)) == ["pets", "other"]


def test_what_a_long_prompt_asks_at_its_end_is_heard():
    pasted = "The committee met on Tuesday, and the harbour was closed for the winter. " * 200
    prompt = pasted + "Translate this into Spanish, please."
    assert light_labeller(Examples.of({})).label(prompt).category == "translation"


def test_the_light_labels_of_model_written_prompts():
    """They are model-labelled too, and need no one else's data."""
    prompts = pd.read_csv(Path(__file__).with_name("labelled_prompts.csv"))
    labels = pd.DataFrame(map(light_labeller(Examples.of({})).label, prompts["prompt"]))
    assert (labels["category"] == prompts["category"]).mean() >= 0.75
    assert (labels["language"] == prompts["language"]).mean() >= 0.9


@given(st.text(min_size=1))
def test_any_text_gets_a_light_label(text):
    assert light_labeller(Examples.of({})).label(text).category in CATEGORIES
    assert light_labeller(Examples.of(OWN)).label(text).category in {*OWN, "other"}
