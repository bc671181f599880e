import os
import signal
import subprocess
import sys

import pytest

from serving import launcher
from serving.engine_log import explain_exit
from serving.engines import Launch
from tests.support import engine
from tests.support.commands import ArenaProcess, eventually, run, write_config


def test_the_commands_in_these_tests_run_the_launcher_of_this_checkout(tmp_path):
    environment, _ = engine.install(tmp_path)
    command = [sys.executable, "-c", "from serving import launcher; print(launcher.__file__)"]
    imported = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert imported.strip() == launcher.__file__


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_entrants_share_an_engine_that_ends_with_the_arena(tmp_path, ending):
    environment, starts = engine.install(tmp_path)
    shared = {"engine": "vllm", "model": "org/model", "engine_args": ["--enforce-eager"]}
    models = [{"name": name, "system_prompt": name, **shared} for name in ("terse", "chatty")]
    write_config(tmp_path / "arena.toml", models)
    with ArenaProcess(tmp_path, env=environment) as arena:
        (start,) = starts()
        assert " ".join(start["arguments"]).startswith("serve org/model --generation-config vllm")
        assert " ".join(start["arguments"][:-1]).endswith("--enforce-eager --host 127.0.0.1 --port")
        assert "org/model is ready" in arena.output()
        assert all(map(engine.is_running, start["pids"]))
        arena.process.send_signal(ending)
        assert arena.process.wait(30) == (0 if ending == signal.SIGINT else -9)
        eventually(lambda: not any(map(engine.is_running, start["pids"])))
        assert "Traceback" not in arena.output()


def test_an_engine_that_dies_at_the_start_is_explained_and_the_others_stopped(tmp_path):
    environment, starts = engine.install(tmp_path)
    write_config(tmp_path / "arena.toml", [{"name": name, "engine": "vllm"} for name in ("fine", "too-big")])
    result = run("arena", "serve", "--port", 0, cwd=tmp_path, env=environment)
    assert result.returncode == 2
    assert "could not start too-big: torch.OutOfMemoryError: CUDA out of memory." in result.stderr
    assert "Traceback" not in result.stderr
    eventually(lambda: not any(map(engine.is_running, starts()[0]["pids"])))


def test_engines_share_gpus_and_one_that_dies_is_restarted(tmp_path):
    environment, starts = engine.install(tmp_path)
    models = [
        {"name": "wide", "engine": "vllm", "tensor_parallel": 2},
        {"name": "small", "engine": "vllm", "gpus": [1]},
    ]
    write_config(tmp_path / "arena.toml", models, "[pool]\nprobe_seconds = 0.1")
    with ArenaProcess(tmp_path, env=environment | {"CUDA_VISIBLE_DEVICES": "4,5"}) as arena:
        wide, small = starts()
        assert (sorted(wide["gpus"].split(",")), small["gpus"]) == (["4", "5"], "5")
        assert "--gpu-memory-utilization 0.45 --tensor-parallel-size 2" in " ".join(wide["arguments"])
        os.kill(small["pids"][0], signal.SIGKILL)
        eventually(lambda: "is well again" in arena.output())
        assert starts()[2]["arguments"] == small["arguments"]
        assert not engine.is_running(small["pids"][1])


def test_an_engine_is_sent_the_key_that_it_finds_in_the_environment(tmp_path):
    environment, _ = engine.install(tmp_path)
    write_config(tmp_path / "arena.toml", [{"name": name, "engine": "vllm"} for name in ("ash", "birch")])
    result = run("arena", "check", cwd=tmp_path, env=environment | {"VLLM_API_KEY": "sk-local"})
    assert result.returncode == 0 and "sk-local" not in result.stdout + result.stderr


def test_an_engine_that_refuses_the_arena_is_not_waited_for(tmp_path):
    environment, _ = engine.install(tmp_path)
    locked = {"engine": "vllm", "model": "org/model", "engine_args": ["--api-key", "sk-local"]}
    write_config(tmp_path / "arena.toml", [{"name": name, **locked} for name in ("ash", "birch")])
    result = run("arena", "check", cwd=tmp_path, env=environment)
    assert result.returncode == 2 and "Take --api-key out of engine_args" in result.stderr


@pytest.mark.parametrize(
    ("last_words", "advice"),
    [
        ("RuntimeError: Failed to infer device type, please set the environment variable", "found no GPU"),
        ("ValueError: Ray is required for multi-node inference. Please install Ray with `pip install ray`.", "[ray]"),
    ],
)
def test_what_vllm_lacks_is_named(tmp_path, last_words, advice):
    (tmp_path / "log").write_text(last_words)
    assert advice in explain_exit(Launch("vllm", "org/model", ray=True), tmp_path / "log")
