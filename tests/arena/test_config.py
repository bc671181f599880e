import re
from pathlib import Path

import pytest

from arena.config import load_config
from arena.config.categories import doubts_about
from arena.errors import SetupError
from arena.models import roster
from serving.chat import Sampling

FIRST = '[[models]]\nname = "ash"\nurl = "http://127.0.0.1:8000/v1"\n'
SECOND = FIRST + '[[models]]\nname = "birch"\n'
BOTH = SECOND + 'engine = "vllm"\n'


@pytest.fixture
def load(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "arena.toml").write_text(text, encoding)
        return load_config(tmp_path / "arena.toml")

    return read


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            BOTH + "temprature = 1",
            '[[models]] number 2 ("birch"): unknown key "temprature". Did you mean "temperature"?',
        ),
        (BOTH + "[limits]\nTurns = 3", '[limits]: unknown key "Turns". Did you mean "turns"?'),
        ("colour = 1\n" + BOTH, 'unknown key "colour". The keys here are title'),
        (BOTH + "top_p = 7", '"top_p" must be less than or equal to 1'),
        (BOTH + 'max_tokens = "many"', '"max_tokens" must be a valid integer'),
        (BOTH + '[access]\nsign_in_header = "X-User"', "[access]: sign_in_header needs trusted_proxies"),
        (BOTH + '[limits]\nvoter_rate = "fast"', '"voter_rate" must look like'),
        (BOTH + "gpus = [0, 1]", "gpus must list"),
        (BOTH + 'omit = ["temprature"]', '"omit" can only name'),
        (BOTH + "extra_body = {temperature = 1}", "cannot hold temperature, which is a key of the [[models]] table"),
        (BOTH + "extra_body = {n = 2}", "cannot hold n"),
        (BOTH + "extra_body = {since = [2026-01-01]}", "put those in quotes"),
        (BOTH + "[categories]\nbilling = []", '[categories]: "billing" needs a list of example prompts'),
        (BOTH + '[categories]\nbilling = ["a", " "]', '"billing" needs a list of example prompts, none blank'),
        (BOTH + '[categories.billing]\nexamples = ["a"]', '"billing" needs a list of example prompts'),
        (BOTH + '[categories]\nbilling = ["a"]\nBilling = ["b"]', '"Billing" is given twice'),
        (BOTH + '[categories]\nbilling = ["Hi"]\nrefunds = ["hi"]', '"billing" and "refunds" share an example'),
        (BOTH + '[categories]\nother = ["a"]', 'needs more than "other"'),
        (BOTH + '[categories]\nlost card = ["a"]', "A name with spaces or accents needs quotes."),
        (BOTH + '[categories]\n"" = ["a"]', "a name must be one line of 1 to 40 characters"),
        pytest.param(BOTH + f"[categories]\nall = {list(map(str, range(2001)))}", "2,000 examples", id="examples"),
        ('categories = ["billing"]\n' + BOTH, "[categories]: needs a line for each category"),
        (BOTH + "[labels]\ntopic_voters = 1", '[labels]: "topic_voters" must be greater than or equal to 5'),
        (FIRST, "at least two models"),
        ("", "at least two models"),
        (FIRST + FIRST.replace("ash", "Ash"), 'the name "ash" is given to 2 models'),
        (SECOND, "either a url or an engine"),
        (BOTH + 'url = "http://127.0.0.1/v1"', "not both"),
        (SECOND + 'url = "localhost:8000"', '"url" must look like'),
        (SECOND + 'engine = "ollama"', "must be transformers or vllm"),
        (FIRST + '[[models]]\nengine = "vllm"', 'number 2: "name" is missing'),
        ('[models]\nname = "ash"', "double brackets"),
        (FIRST + "name = ash", "line 4"),
    ],
)
def test_a_fault_is_named_with_its_place(load, text, message):
    with pytest.raises(SetupError, match=re.escape(message)) as raised:
        load(text)
    assert "arena.toml" in str(raised.value)


@pytest.mark.parametrize(
    "line",
    [
        'api_key = "sk-1"\nurl = "http://a"',
        'api_key_env = "sk-1"\nurl = "http://a"',
        'url = "http://u:sk-1@a"',
        'url = "http://a/v1?api-version=1&key=sk-1"',
    ],
)
def test_a_key_in_the_file_is_refused_and_not_repeated(load, line):
    with pytest.raises(SetupError) as raised:
        load(SECOND + line)
    assert "api_key_env" in str(raised.value) and "sk-1" not in str(raised.value)


def test_a_file_saved_on_windows_reads_the_same(load):
    assert load(BOTH.replace("\n", "\r\n"), "utf-8-sig") == load(BOTH)


def test_an_entrants_own_sampling_overrides_the_arenas(load):
    ash, birch = roster.entrants(load(BOTH + "temperature = 0\n[sampling]\ntemperature = 1\nmax_tokens = 9"))
    assert (ash.sampling, birch.sampling) == (Sampling(1, 1, 9), Sampling(0, 1, 9))


def test_keys_come_from_the_environment(load):
    config = load(SECOND + 'url = ["http://a/v1/", "http://b/v1/chat/completions"]\napi_key_env = "BIRCH_KEY"')
    replicas = roster.remote_replicas(config, {"BIRCH_KEY": "sk-1"})["birch"]
    assert [(replica.url, replica.api_key) for replica in replicas] == [
        ("http://a/v1", "sk-1"),
        ("http://b/v1", "sk-1"),
    ]
    with pytest.raises(SetupError, match="BIRCH_KEY, which is not set"):
        roster.remote_replicas(config, {})


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[2].glob("data/*.toml")), ids=lambda path: path.name)
def test_the_example_configs_are_valid(path):
    assert len(roster.entrants(load_config(path))) >= 2


def test_a_name_can_hold_joiners_but_no_override_of_direction(load):
    persian = "می\u200cشنویم"
    assert load(BOTH.replace("ash", persian)).models[0].name == persian
    assert load(BOTH.replace("ash", "ash\u00a07B")).models[0].name == "ash 7B"
    with pytest.raises(SetupError, match="must be one line"):
        load(BOTH.replace("ash", "ash\u202e"))


def test_a_category_whose_examples_ran_together_is_doubted(load):
    config = load(BOTH + '[categories]\nbilling = ["a, b, c"]\ndelivery = ["d", "e", "f"]\nother = "g"')
    (doubt,) = doubts_about(config.categories)
    assert "under 3 examples for billing." in doubt
