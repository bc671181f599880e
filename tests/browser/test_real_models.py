"""Real models, started by the arena's own launcher with `transformers serve`."""

import os
import re
from importlib.util import find_spec

import pytest
from playwright.sync_api import expect

from tests.support.commands import ArenaProcess, run, write_config

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module", autouse=True)
def downloaded(unavailable):
    if not find_spec("transformers"):
        unavailable("the `local` extra is not installed")
    from huggingface_hub import snapshot_download

    try:
        snapshot_download(SMALL, allow_patterns=["*.json", "*.safetensors", "*.txt"])
    except OSError as error:
        unavailable(f"{SMALL} cannot be downloaded: {error}")


def test_real_battles_run_on_the_recorded_settings_and_a_real_model_judges_them(tmp_path, visit):
    shared = {"engine": "transformers", "model": SMALL, "engine_args": ["--dtype", "float32"], "max_tokens": 16}
    write_config(tmp_path / "arena.toml", [{"name": f"t{t}", "temperature": t, **shared} for t in (0, 2)])
    with ArenaProcess(tmp_path) as arena:
        ann = visit(arena.url).agree()
        for _ in range(2):
            ann.ask("What is the capital of France?", seconds=120)
            assert "SmolLM" not in ann.received()
            ann["vote-a"].click()
            expect(ann["reveal"]).to_contain_text("t0")
            ann["new-battle"].click()
            expect(ann["reveal"]).to_be_hidden()
        answers = arena.query(
            "SELECT iif(side = 'a', model_a, model_b) AS model, * FROM answers JOIN battles ON battles.id = battle"
        )
    greedy, hot = ({row["text"] for row in answers if row["model"] == name} for name in ("t0", "t2"))
    assert len(greedy) == 1 and "Paris" in greedy.pop()
    assert len(hot) == 2
    assert all(0 < row["completion_tokens"] <= 16 for row in answers)
    assert "t2" in run("ranking.fit", cwd=tmp_path).stdout
    judged = run("arena", "judge", "--judge", "t0", cwd=tmp_path)
    cut = re.search(r"ran out of tokens in (\d) of its replies", judged.stderr)
    (stored,) = arena.query("SELECT count(winner_forward) + count(winner_swapped) AS replies FROM judgements")
    assert judged.returncode == 0 and stored["replies"] + (int(cut[1]) if cut else 0) == 4


def test_a_model_that_will_not_download_is_one_message(tmp_path):
    missing = {"engine": "transformers", "model": "HuggingFaceTB/no-such-model"}
    write_config(tmp_path / "arena.toml", [{"name": name, **missing} for name in "ab"])
    result = run("arena", "serve", "--port", 0, cwd=tmp_path, env=os.environ | {"HF_HUB_OFFLINE": "1"})
    assert result.returncode == 2
    assert "Error: Could not download HuggingFaceTB/no-such-model" in result.stderr
    assert "Traceback" not in result.stderr
