"""Shares this machine's GPUs among vLLM engines."""

import os
import shutil
import subprocess
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from serving.engines import EngineError, Launch

_USABLE_MEMORY = 0.9


@dataclass(frozen=True)
class Placement:
    gpus: tuple[str, ...] = ()  # for CUDA_VISIBLE_DEVICES; none leaves the choice to the engine
    memory: float | None = None  # its share of each
    local_copies: int = 1  # of an engine that Ray spreads: how many go on this machine, and so on each of the others


def visible_gpus() -> list[str]:
    if (listed := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [gpu.strip() for gpu in listed.split(",") if gpu.strip() not in {"", "-1"}]
    if program := shutil.which("nvidia-smi"):
        found = subprocess.run([program, "--query-gpu=uuid", "--format=csv,noheader"], capture_output=True, text=True)
        return found.stdout.split() if found.returncode == 0 else []
    return []


def place(launches: Sequence[Launch], gpus: Sequence[str]) -> dict[Launch, Placement]:
    """Each engine goes on the GPUs that it names, else the least used. Those that share one split its memory."""
    local = [launch for launch in launches if launch.engine == "vllm" and not launch.ray]
    chosen: dict[Launch, tuple[str, ...]] = {}
    load: Counter[str] = Counter()
    for launch in sorted(local, key=lambda launch: (not launch.gpus, -launch.width)):
        if not gpus and not launch.gpus:
            continue
        if max(launch.gpus, default=launch.width - 1) >= len(gpus):
            raise EngineError(
                f"{launch.model} needs "
                f"{f'GPU {max(launch.gpus)}' if launch.gpus else f'{launch.width} GPUs'}, and this "
                f"machine has {len(gpus)}, numbered from 0. To use other machines' GPUs, set ray = true."
            )
        chosen[launch] = tuple([gpus[i] for i in launch.gpus] or sorted(gpus, key=load.__getitem__)[: launch.width])
        load.update(chosen[launch])

    def fair_share(gpu: str) -> float:
        sharers = [launch for launch, own in chosen.items() if gpu in own]
        claimed, others = sum(launch.gpu_memory or 0 for launch in sharers), sum(not s.gpu_memory for s in sharers)
        if claimed > (_USABLE_MEMORY - 0.05 if others else 1 + 1e-9):
            names = ", ".join(launch.model for launch in sharers)
            raise EngineError(f"{names} share a GPU, and their gpu_memory leaves too little of it. Lower some.")
        return (_USABLE_MEMORY - claimed) / max(others, 1)

    placements = {launch: Placement(memory=launch.gpu_memory) for launch in launches}
    for launch, own in chosen.items():
        share = min(map(fair_share, own))
        placements[launch] = Placement(own, launch.gpu_memory or round(share, 3))
    for launch, copies in _local_copies(launches, len(gpus)).items():
        placements[launch] = Placement(memory=launch.gpu_memory, local_copies=copies)
    return placements


def _local_copies(launches: Sequence[Launch], gpus: int) -> dict[Launch, int]:
    """Deals this machine's GPUs out, a copy at a time, to the engines that Ray spreads. vLLM needs one of each here."""
    copies = {launch: 1 for launch in launches if launch.spans_machines}
    spare = gpus - sum(launch.tensor_parallel for launch in copies)
    while fitting := [one for one in copies if copies[one] < one.data_parallel and one.tensor_parallel <= spare]:
        launch = min(fitting, key=copies.__getitem__)
        copies[launch] += 1
        spare -= launch.tensor_parallel
    return copies
