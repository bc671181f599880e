"""Reads the models out of a config: who they are, and where they answer."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace

from arena.config import Config, ModelEntry
from arena.errors import SetupError
from arena.models.entrant import Entrant
from serving.toolkit import TRIAL_PROMPT, Endpoint, Launch, Trial


def entrants(config: Config, role: str = "entrant") -> list[Entrant]:
    """The models with this role."""
    return [_entrant(entry, config) for entry in config.models if entry.role == role]


def everyone(config: Config) -> list[Entrant]:
    """The models of every role."""
    return [_entrant(entry, config) for entry in config.models]


def named(name: str, models: Sequence[Entrant]) -> Entrant:
    for model in models:
        if model.name.casefold() == name.casefold():
            return model
    raise SetupError(f'The config has no such model as "{name}". It has: {", ".join(model.name for model in models)}.')


def check_are_served(models: Sequence[Entrant], config: Config) -> None:
    filed = {entry.name for entry in config.models if entry.answers}
    for model in models:
        if model.name in filed:
            raise SetupError(f'"{model.name}" is a file of answers, so it can be asked nothing.')


def to_ask(name: str, config: Config) -> Entrant:
    """The model that a command names, in any role."""
    model = named(name, everyone(config))
    check_are_served([model], config)
    return model


def guard(config: Config) -> Entrant | None:
    return next(iter(entrants(config, "guard")), None)


def trials(config: Config) -> dict[str, Trial]:
    """What each model is asked in order to prove itself: the opening of a battle, with a harmless prompt."""
    return {model.name: Trial(tuple(model.opening(TRIAL_PROMPT)), model.sampling) for model in everyone(config)}


def launches(config: Config) -> list[Launch]:
    """The engines that the arena must start. Models with equal ones share them."""
    return list(dict.fromkeys(launch for entry in config.models for launch in launches_of(entry)))


def local_replicas(config: Config, running: Mapping[Launch, Endpoint]) -> dict[str, list[Endpoint]]:
    """The servers of each model that has an `engine`, once those are running."""
    return {
        entry.name: [
            replace(running[launch], omit=frozenset(entry.omit), account=_account(entry))
            for launch in launches_of(entry)
        ]
        for entry in config.models
        if entry.engine
    }


def remote_replicas(config: Config, variables: Mapping[str, str] = os.environ) -> dict[str, list[Endpoint]]:
    """The servers of each model that has a `url`."""
    replicas = {}
    for entry in config.models:
        if entry.url:
            key = _api_key(entry, variables)
            replicas[entry.name] = [
                Endpoint(url, entry.served_as, key, frozenset(entry.omit), _account(entry)) for url in entry.url
            ]
    return replicas


def check_keys(config: Config) -> None:
    """Raises `SetupError` if a model's key is not in the environment."""
    for entry in config.models:
        _api_key(entry, os.environ)


def _entrant(entry: ModelEntry, config: Config) -> Entrant:
    return Entrant(
        name=entry.name,
        model=entry.served_as,
        sampling=entry.sampling(config.sampling),
        system_prompt=entry.system_prompt,
        provider=entry.provider,
        family=entry.family,
        licence=entry.licence,
        price=entry.price,
        aliases=tuple(entry.aliases),
        private=entry.private,
    )


def _account(entry: ModelEntry) -> str | None:
    return entry.name if entry.is_paid_for else None


def launches_of(entry: ModelEntry) -> list[Launch]:
    if entry.engine is None:
        return []
    gpus_each = entry.tensor_parallel * entry.data_parallel
    return [
        Launch(
            engine=entry.engine,
            model=entry.served_as,
            arguments=tuple(entry.engine_args),
            replica=replica,
            gpus=tuple(entry.gpus[replica * gpus_each : (replica + 1) * gpus_each]),
            gpu_memory=entry.gpu_memory,
            tensor_parallel=entry.tensor_parallel,
            data_parallel=entry.data_parallel,
            ray=entry.ray,
        )
        for replica in range(entry.replicas)
    ]


def _api_key(entry: ModelEntry, variables: Mapping[str, str]) -> str | None:
    if entry.api_key_env is None:
        return None
    if key := variables.get(entry.api_key_env, "").strip():
        return key
    variable = entry.api_key_env if entry.api_key_env.isupper() else "that api_key_env names"  # it could be the key
    raise SetupError(f'"{entry.name}" takes its key from the environment variable {variable}, which is not set.')
