"""Shares this machine's GPUs among vLLM engines."""

import os
import shutil
import subprocess
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from serving.engines import EngineError, Launch

# Memory is in fractions of one GPU.
_USABLE_MEMORY = 0.9
_LEAST_UNCLAIMED_MEMORY = 0.05  # what must be left for the engines that set no `gpu_memory`
_ALL_MEMORY = 1 + 1e-9  # with room for rounding in a sum
_MEMORY_DECIMALS = 3

_NOT_A_GPU = {"", "-1"}  # in CUDA_VISIBLE_DEVICES


@dataclass(frozen=True)
class Placement:
    """What one engine is given of this machine's GPUs."""

    gpus: tuple[str, ...] = ()  # for CUDA_VISIBLE_DEVICES; none leaves the choice to the engine
    memory: float | None = None  # its share of each
    local_copies: int = 1  # of an engine that Ray spreads: how many go on this machine, and so on each of the others


def visible_gpus() -> list[str]:
    """Returns the ids of the GPUs in `CUDA_VISIBLE_DEVICES`, or if that is not set, of all that `nvidia-smi` finds."""
    listed = os.environ.get("CUDA_VISIBLE_DEVICES")
    if listed is not None:
        entries = [entry.strip() for entry in listed.split(",")]
        return [entry for entry in entries if entry not in _NOT_A_GPU]

    program = shutil.which("nvidia-smi")
    if program is None:
        return []
    query = subprocess.run([program, "--query-gpu=uuid", "--format=csv,noheader"], capture_output=True, text=True)
    if query.returncode != 0:
        return []
    return query.stdout.split()


def place(launches: Sequence[Launch], gpus: Sequence[str]) -> dict[Launch, Placement]:
    """Returns a placement for every launch, or raises `EngineError` if they do not fit.

    Each engine goes on the GPUs that it names, else on the least used. Those that share one split its memory.
    """
    placements = {launch: Placement(memory=launch.gpu_memory) for launch in launches}

    assigned = _assign_gpus(launches, gpus)
    for launch, own_gpus in assigned.items():
        # Worked out even for an engine that sets its own share, since this also checks that the shares fit.
        default_share = min(_default_share(gpu, assigned) for gpu in own_gpus)
        memory = launch.gpu_memory or round(default_share, _MEMORY_DECIMALS)
        placements[launch] = Placement(gpus=own_gpus, memory=memory)

    for launch, copies in _local_copies(launches, len(gpus)).items():
        placements[launch] = Placement(memory=launch.gpu_memory, local_copies=copies)
    return placements


def _assign_gpus(launches: Sequence[Launch], gpus: Sequence[str]) -> dict[Launch, tuple[str, ...]]:
    """Chooses GPUs for the vLLM engines that Ray does not place."""
    local = [launch for launch in launches if launch.engine == "vllm" and not launch.ray]
    assigned: dict[Launch, tuple[str, ...]] = {}
    engines_on: Counter[str] = Counter()
    for launch in sorted(local, key=_pinned_then_widest):
        if not gpus and not launch.gpus:
            continue  # vLLM may have some other device to run on
        _check_gpus_exist(launch, len(gpus))
        if launch.gpus:
            own_gpus = [gpus[index] for index in launch.gpus]
        else:
            least_used_first = sorted(gpus, key=lambda gpu: engines_on[gpu])
            own_gpus = least_used_first[: launch.width]
        assigned[launch] = tuple(own_gpus)
        engines_on.update(own_gpus)
    return assigned


def _pinned_then_widest(launch: Launch) -> tuple[bool, int]:
    """A sort key that puts first the engines with the least choice: those that name their GPUs, then the widest."""
    return not launch.gpus, -launch.width


def _check_gpus_exist(launch: Launch, gpu_count: int) -> None:
    if launch.gpus:
        highest_index = max(launch.gpus)
        needed = f"GPU {highest_index}"
    else:
        highest_index = launch.width - 1
        needed = f"{launch.width} GPUs"
    if highest_index >= gpu_count:
        raise EngineError(
            f"{launch.model} needs {needed}, and this machine has {gpu_count}, numbered from 0. "
            "To use other machines' GPUs, set ray = true."
        )


def _default_share(gpu: str, assigned: dict[Launch, tuple[str, ...]]) -> float:
    """The memory for each engine on this GPU that sets no `gpu_memory`. Raises `EngineError` if too much is claimed."""
    sharers = [launch for launch, own_gpus in assigned.items() if gpu in own_gpus]
    claims = [launch.gpu_memory for launch in sharers if launch.gpu_memory]
    claimed = sum(claims)
    without_claim = len(sharers) - len(claims)
    claimable = _USABLE_MEMORY - _LEAST_UNCLAIMED_MEMORY if without_claim else _ALL_MEMORY
    if claimed > claimable:
        names = ", ".join(launch.model for launch in sharers)
        raise EngineError(f"{names} share a GPU, and their gpu_memory leaves too little of it. Lower some.")
    return (_USABLE_MEMORY - claimed) / max(without_claim, 1)


def _local_copies(launches: Sequence[Launch], gpu_count: int) -> dict[Launch, int]:
    """Counts the copies that go on this machine, of each engine that Ray spreads.

    vLLM needs one of each here. Spare GPUs then go, a copy at a time, to the engine that has the fewest.
    """
    copies = {launch: 1 for launch in launches if launch.spans_machines}
    spare_gpus = gpu_count - sum(launch.tensor_parallel for launch in copies)
    while True:
        wanting_more = [launch for launch in copies if copies[launch] < launch.data_parallel]
        fitting = [launch for launch in wanting_more if launch.tensor_parallel <= spare_gpus]
        if not fitting:
            return copies
        with_fewest = min(fitting, key=lambda launch: copies[launch])
        copies[with_fewest] += 1
        spare_gpus -= with_fewest.tensor_parallel
