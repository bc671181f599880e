"""Reads an engine's log for its progress, and for why it stopped."""

import re
from pathlib import Path

from serving.engines import Launch

_MAX_CAUSE_CHARS = 400

_DECORATION = re.compile(
    r"\x1b\[[0-9;?]*[A-Za-z]"  # terminal escapes
    r"|[\u2500-\u257f]"  # box drawing
    r"|\(\w+ pid=\d+\)"  # vLLM's name for the process that wrote the line
)
# vLLM's last error only points back to the "root cause", so it is passed over.
_ERROR = re.compile(r"(Error|Exception|\berror|No such option):(?!.*root cause)")
_NO_DOWNLOAD = re.compile(
    r"RepositoryNotFound|GatedRepo|LocalEntryNotFound|HFValidationError|HfHubHTTPError|not a valid model identifier"
    r"|couldn't connect to|Invalid repository ID|Repo id must|Can't load the configuration"
)
_NO_GPU = "Failed to infer device type"
_NO_RAY = re.compile(r"No module named 'ray'|Please install Ray")


def last_line(log: Path) -> str:
    """Returns the last line that has any text, or "" if none has."""
    lines = _read_lines(log)
    return lines[-1] if lines else ""


def explain_exit(launch: Launch, log: Path) -> str:
    """Words why an engine exited while it was starting, and what to do."""
    lines = _read_lines(log)
    if any(_NO_DOWNLOAD.search(line) for line in lines):
        return (
            f"Could not download {launch.model}. Check its spelling and the connection to huggingface.co; "
            f"a gated model also needs HF_TOKEN. The engine's log is {log}."
        )
    if launch.ray and any(_NO_RAY.search(line) for line in lines):
        return f'{launch.model} has ray = true, and Ray is not installed. Run: pip install "pairwise-arena[ray]".'
    if any(_NO_GPU in line for line in lines):
        return (
            f"vllm found no GPU for {launch.model}. Check the driver with nvidia-smi, or use "
            f'engine = "transformers", which needs none. The engine\'s log is {log}.'
        )
    cause = _likely_cause(lines)[:_MAX_CAUSE_CHARS]
    return f"{launch.engine} could not start {launch.model}: {cause}\nIts log is {log}."


def _likely_cause(lines: list[str]) -> str:
    """The last line that reports an error, or failing that the last of all."""
    if not lines:
        return "it printed nothing"
    for line in reversed(lines):
        if _ERROR.search(line):
            return line
    return lines[-1]


def _read_lines(log: Path) -> list[str]:
    """The lines that have any text, without their decoration."""
    text = _DECORATION.sub("", log.read_text(errors="replace"))
    lines = [line.strip() for line in text.splitlines()]
    return [line for line in lines if line]
