"""Reads and validates `arena.toml`."""

from arena.config.loading import LOCAL_CONFIG, config_source, load_config, parse_config
from arena.config.tables import (
    Access,
    BoardSettings,
    Caps,
    Config,
    ConfigForLabels,
    LabelSettings,
    Limits,
    ModelEntry,
    PageSettings,
    PoolSettings,
    Reasons,
    SamplingDefaults,
    StudySettings,
)

__all__ = [
    "LOCAL_CONFIG",
    "Access",
    "BoardSettings",
    "Caps",
    "Config",
    "ConfigForLabels",
    "LabelSettings",
    "Limits",
    "ModelEntry",
    "PageSettings",
    "PoolSettings",
    "Reasons",
    "SamplingDefaults",
    "StudySettings",
    "config_source",
    "load_config",
    "parse_config",
]
