"""Reads an engine's log for its progress, and for why it stopped."""

import re
from pathlib import Path

from serving.engines import Launch

_DECORATION = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\u2500-\u257f]|\(\w+ pid=\d+\)")
_ERROR = re.compile(r"(Error|Exception|\berror|No such option):(?!.*root cause)")  # vLLM's last words only point back
_NO_DOWNLOAD = re.compile(
    r"RepositoryNotFound|GatedRepo|LocalEntryNotFound|HFValidationError|HfHubHTTPError|not a valid model identifier"
    r"|couldn't connect to|Invalid repository ID|Repo id must|Can't load the configuration"
)
_NO_GPU = "Failed to infer device type"
_NO_RAY = re.compile(r"No module named 'ray'|Please install Ray")


def last_line(log: Path) -> str:
    return _log_lines(log)[-1]


def _log_lines(log: Path) -> list[str]:
    text = _DECORATION.sub("", log.read_text(errors="replace"))
    return [line.strip() for line in text.splitlines() if line.strip()] or [""]


def explain_exit(launch: Launch, log: Path) -> str:
    lines = _log_lines(log)
    if any(map(_NO_DOWNLOAD.search, lines)):
        return (
            f"Could not download {launch.model}. Check its spelling and the connection to huggingface.co; "
            f"a gated model also needs HF_TOKEN. The engine's log is {log}."
        )
    if launch.ray and any(map(_NO_RAY.search, lines)):
        return f'{launch.model} has ray = true, and Ray is not installed. Run: pip install "pairwise-arena[ray]".'
    if any(_NO_GPU in line for line in lines):
        return (
            f"vllm found no GPU for {launch.model}. Check the driver with nvidia-smi, or use "
            f'engine = "transformers", which needs none. The engine\'s log is {log}.'
        )
    cause = next(filter(_ERROR.search, reversed(lines)), lines[-1]) or "it printed nothing"
    return f"{launch.engine} could not start {launch.model}: {cause[:400]}\nIts log is {log}."
