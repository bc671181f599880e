"""The engines that can be launched, and the command line of each."""

import os
import shutil
import sysconfig
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

LOOPBACK = "127.0.0.1"


class EngineError(Exception):
    """An engine cannot be started. The message says why, and what to do."""


@dataclass(frozen=True)
class _Engine:
    """What it takes to install and start one kind of engine."""

    extra: str  # of this distribution, which installs the engine
    modules: tuple[str, ...] = ()  # what its command needs beyond itself
    arguments: tuple[str, ...] = ()
    key_variable: str = ""  # which, if it is set, makes the engine ask for that key


ENGINES = {
    "transformers": _Engine(extra="local", modules=("transformers", "torch", "accelerate", "openai")),
    # By default the model's own generation_config.json overrides settings, and can cap max_tokens.
    "vllm": _Engine(extra="vllm", arguments=("--generation-config", "vllm"), key_variable="VLLM_API_KEY"),
}


@dataclass(frozen=True)
class Launch:
    """One server process. Entrants with equal launches share it."""

    engine: str
    model: str
    arguments: tuple[str, ...] = ()
    replica: int = 0  # tells apart launches that would otherwise share a process
    # The rest are for vLLM.
    gpus: tuple[int, ...] = ()  # indexes into the visible GPUs
    gpu_memory: float | None = None  # a fraction of each
    tensor_parallel: int = 1
    data_parallel: int = 1
    ray: bool = False

    @property
    def width(self) -> int:
        """How many GPUs it takes."""
        return self.tensor_parallel * self.data_parallel

    @property
    def spans_machines(self) -> bool:
        """Whether Ray is to spread its data-parallel copies over a cluster."""
        return self.ray and self.data_parallel > 1

    def command(self, port: int, gpu_memory: float | None = None, local_copies: int = 1) -> list[str]:
        """Returns the command line that serves the model on loopback. Raises `EngineError` if it is not installed.

        `gpu_memory` and `local_copies` come from its `Placement`.
        """
        return [
            _find_program(self),
            "serve",
            self.model,
            *ENGINES[self.engine].arguments,
            *_gpu_flags(self, gpu_memory=gpu_memory, local_copies=local_copies),
            *self.arguments,
            *("--host", LOOPBACK),
            *("--port", str(port)),
        ]


def _find_program(launch: Launch) -> str:
    engine = ENGINES[launch.engine]
    # This environment's commands come first, whether or not it was activated.
    own_scripts = sysconfig.get_path("scripts")
    program = shutil.which(launch.engine, path=own_scripts) or shutil.which(launch.engine)
    if program is None or not all(find_spec(module) for module in engine.modules):
        raise EngineError(
            f"{launch.model} needs the {launch.engine} engine, which is not installed. "
            f'Run: pip install "pairwise-arena[{engine.extra}]". '
            "Or use servers that are already running: `arena init` writes a config for them."
        )
    return program


def _gpu_flags(launch: Launch, gpu_memory: float | None, local_copies: int) -> list[str]:
    """vLLM's flags for memory and parallelism, where they differ from its defaults."""
    flags = []
    if gpu_memory:
        flags += ["--gpu-memory-utilization", str(gpu_memory)]
    if launch.tensor_parallel > 1:
        flags += ["--tensor-parallel-size", str(launch.tensor_parallel)]
    if launch.data_parallel > 1:
        flags += ["--data-parallel-size", str(launch.data_parallel)]
    if launch.spans_machines:
        flags += ["--data-parallel-backend", "ray"]
    if launch.ray:
        flags += ["--distributed-executor-backend", "ray"]
    if launch.spans_machines and local_copies:
        # Left out, it is the whole size, and vLLM looks for every copy's GPUs on this one machine.
        flags += ["--data-parallel-size-local", str(local_copies)]
    return flags


def environment(program: str, engine_count: int) -> dict[str, str]:
    """Returns the environment variables for one of several engines.

    They are given equal shares of the cores, as each would otherwise claim all.
    """
    cores = os.cpu_count() or 1
    threads = max(1, cores // engine_count)
    defaults = {
        "OMP_NUM_THREADS": str(threads),
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "VLLM_NO_USAGE_STATS": "1",
        "RAY_USAGE_STATS_ENABLED": "0",
    }
    # vLLM builds kernels with the `ninja` beside it, which is on the path only if its environment was activated.
    path = os.pathsep.join([str(Path(program).parent), *os.get_exec_path()])
    return {**defaults, **os.environ, "PATH": path, "PYTHONUNBUFFERED": "1"}
