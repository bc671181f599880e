"""Reads a config file, and says where it is wrong."""

import re
import tomllib
from difflib import get_close_matches
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import (
    ValidationError,
)
from pydantic_core import ErrorDetails

from arena.config.tables import (
    Access,
    BoardSettings,
    Caps,
    Config,
    LabelSettings,
    Limits,
    ModelEntry,
    PageSettings,
    PoolSettings,
    Reasons,
    SamplingDefaults,
    StudySettings,
    Table,
)
from arena.errors import SetupError

LOCAL_CONFIG = Path("arena.toml")
_TABLES: dict[str, type[Table]] = {
    "models": ModelEntry,
    "sampling": SamplingDefaults,
    "limits": Limits,
    "pool": PoolSettings,
    "access": Access,
    "page": PageSettings,
    "budget": Caps,
    "board": BoardSettings,
    "study": StudySettings,
    "reasons": Reasons,
    "labels": LabelSettings,
}


def config_source(path: Path | None = None) -> Path | None:
    """The file that `load_config` reads, unless that is the built-in one."""
    return path or (LOCAL_CONFIG if LOCAL_CONFIG.exists() else None)


def load_config(path: Path | None = None, kind: type[Config] = Config) -> Config:
    """The config at `path`, else `./arena.toml`, else the built-in one."""
    source = config_source(path) or files("arena") / "default.toml"
    try:
        text = source.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SetupError(f"Cannot read {source}: {error.strerror}. `arena init` writes a config.") from error
    except UnicodeDecodeError as error:
        raise SetupError(f"{source} is not UTF-8 text. Save it as UTF-8.") from error
    return parse_config(text, str(source), path.parent if path else Path(), kind)


def parse_config(text: str, source: str, folder: Path, kind: type[Config] = Config) -> Config:
    """`source` is what a message calls the text. Its paths are relative to `folder`."""
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = " A name with spaces or accents needs quotes." if "Expected '=' after a key" in str(error) else ""
        raise SetupError(f"{source} is not valid TOML: {error}.{hint}") from error
    try:
        return kind.model_validate(document, context=folder)
    except ValidationError as error:
        raise SetupError("\n".join(f"{source}{_describe(fault, document)}" for fault in error.errors())) from error


def _describe(fault: ErrorDetails, document: dict[str, Any]) -> str:
    """Words a fault and its place. It never repeats a value, which could be a key pasted in the wrong place."""
    match fault["loc"]:
        case ("models", int(index), *keys):
            entry = document["models"][index]
            named = f' ("{entry["name"]}")' if isinstance(entry, dict) and "name" in entry else ""
            place, table = f", [[models]] number {index + 1}{named}", _TABLES["models"]
        case (str(name), *keys) if name in _TABLES and (keys or fault["type"] == "value_error"):
            place, table = f", [{name}]", _TABLES[name]
        case ("categories", *_):
            place, table, keys = ", [categories]", Config, []
        case location:
            place, table, keys = "", Config, list(location)
    if len(keys) > 1 and keys[0] == "budget":
        place, table, keys = f"{place}, budget", Caps, keys[1:]
    key = str(keys[0]) if keys else ""
    if fault["type"] == "extra_forbidden":
        close = get_close_matches(key.lower(), table.model_fields, n=1)
        hint = f'Did you mean "{close[0]}"?' if close else f"The keys here are {', '.join(table.model_fields)}."
        return f'{place}: unknown key "{key}". {hint}'
    if fault["type"] == "missing":
        return f'{place}: "{key}" is missing.'
    if fault["loc"] == ("models",):
        return ": each model needs a table headed [[models]], with double brackets."
    if fault["type"] == "model_type" and key:
        return f'{place}: "{key}" must be a table, with some of its own keys.'
    problem = fault["msg"].removeprefix("Value error, ")
    problem = re.sub(r"^(Input|String|List) should", "must", problem)
    return f'{place}: "{key}" {problem}.' if key else f"{place}: {problem}."
