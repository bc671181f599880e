"""The engines that can be launched, and the command line of each."""

import os
import shutil
import sysconfig
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path


class EngineError(Exception):
    """An engine cannot be started. The message says why, and what to do."""


@dataclass(frozen=True)
class _Engine:
    extra: str  # of this distribution, which installs the engine
    modules: tuple[str, ...] = ()  # what its command needs beyond itself
    arguments: tuple[str, ...] = ()
    key_variable: str = ""  # which, if it is set, makes the engine ask for that key


ENGINES = {
    "transformers": _Engine("local", modules=("transformers", "torch", "accelerate", "openai")),
    # By default the model's own generation_config.json overrides settings, and can cap max_tokens.
    "vllm": _Engine("vllm", arguments=("--generation-config", "vllm"), key_variable="VLLM_API_KEY"),
}


@dataclass(frozen=True)
class Launch:
    """One server process. Entrants with equal launches share it."""

    engine: str
    model: str
    arguments: tuple[str, ...] = ()
    replica: int = 0
    # The rest are for vLLM.
    gpus: tuple[int, ...] = ()
    gpu_memory: float | None = None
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
        engine = ENGINES[self.engine]
        # This environment's commands come first, whether or not it was activated.
        program = shutil.which(self.engine, path=sysconfig.get_path("scripts")) or shutil.which(self.engine)
        if program is None or not all(map(find_spec, engine.modules)):
            raise EngineError(
                f"{self.model} needs the {self.engine} engine, which is not installed. "
                f'Run: pip install "pairwise-arena[{engine.extra}]". '
                "Or use servers that are already running: `arena init` writes a config for them."
            )
        address = ["--host", "127.0.0.1", "--port", str(port)]
        settings = {
            "--gpu-memory-utilization": gpu_memory,
            "--tensor-parallel-size": self.tensor_parallel > 1 and self.tensor_parallel,
            "--data-parallel-size": self.data_parallel > 1 and self.data_parallel,
            "--data-parallel-backend": self.spans_machines and "ray",
            "--distributed-executor-backend": self.ray and "ray",
            # Left out, it is the whole size, and vLLM looks for every copy's GPUs on this one machine.
            "--data-parallel-size-local": self.spans_machines and local_copies,
        }
        flags = [word for flag, value in settings.items() if value for word in (flag, str(value))]
        return [program, "serve", self.model, *engine.arguments, *flags, *self.arguments, *address]


def environment(program: str, engines: int) -> dict[str, str]:
    """The variables for one of several engines. They share the cores, as each would otherwise claim all."""
    threads = max(1, (os.cpu_count() or 1) // engines)
    defaults = {
        "OMP_NUM_THREADS": str(threads),
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "VLLM_NO_USAGE_STATS": "1",
        "RAY_USAGE_STATS_ENABLED": "0",
    }
    # vLLM builds kernels with the `ninja` beside it, which is on the path only if its environment was activated.
    path = os.pathsep.join([str(Path(program).parent), *os.get_exec_path()])
    return {**defaults, **os.environ, "PATH": path, "PYTHONUNBUFFERED": "1"}
