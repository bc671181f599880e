"""The entrants: who they are, and where they answer."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace

from arena.config import Config, ModelEntry
from arena.errors import SetupError
from serving.toolkit import TRIAL_PROMPT, Endpoint, Launch, Message, Sampling, Trial


@dataclass(frozen=True)
class Entrant:
    """A model with the terms on which it competes."""

    name: str
    model: str
    sampling: Sampling
    system_prompt: str = ""
    provider: str | None = None
    family: str | None = None
    licence: str | None = None
    price: float | None = None
    aliases: tuple[str, ...] = ()
    private: bool = False  # as entered; the ledger says whether it has since been published

    def opening(self, prompt: str) -> list[Message]:
        system = [Message(role="system", content=self.system_prompt)] if self.system_prompt else []
        return [*system, Message(role="user", content=prompt)]


def entrants(config: Config, role: str = "entrant") -> list[Entrant]:
    return [_entrant(entry, config) for entry in config.models if entry.role == role]


def _entrant(entry: ModelEntry, config: Config) -> Entrant:
    return Entrant(
        name=entry.name,
        model=entry.model or entry.name,
        sampling=entry.sampling(config.sampling),
        system_prompt=entry.system_prompt,
        provider=entry.provider,
        family=entry.family,
        licence=entry.licence,
        price=entry.price,
        aliases=tuple(entry.aliases),
        private=entry.private,
    )


def trials(config: Config) -> dict[str, Trial]:
    """What each model is asked in order to prove itself: the opening of a battle, with a harmless prompt."""
    models = [_entrant(entry, config) for entry in config.models]
    return {model.name: Trial(tuple(model.opening(TRIAL_PROMPT)), model.sampling) for model in models}


def launches(config: Config) -> dict[str, list[Launch]]:
    """The engines behind each model that the arena serves itself."""
    return {entry.name: [_launch(entry, n) for n in range(entry.replicas)] for entry in config.models if entry.engine}


def _launch(entry: ModelEntry, replica: int) -> Launch:
    width = entry.tensor_parallel * entry.data_parallel
    return Launch(
        engine=str(entry.engine),
        model=entry.model or entry.name,
        arguments=tuple(entry.engine_args),
        replica=replica,
        gpus=tuple(entry.gpus[replica * width : (replica + 1) * width]),
        gpu_memory=entry.gpu_memory,
        tensor_parallel=entry.tensor_parallel,
        data_parallel=entry.data_parallel,
        ray=entry.ray,
    )


def local_replicas(config: Config, running: Mapping[Launch, Endpoint]) -> dict[str, list[Endpoint]]:
    """The servers of each model that has an `engine`, once those are running."""
    omitted = {entry.name: frozenset(entry.omit) for entry in config.models}
    return {
        name: [replace(running[launch], omit=omitted[name]) for launch in own] for name, own in launches(config).items()
    }


def remote_replicas(config: Config, variables: Mapping[str, str] = os.environ) -> dict[str, list[Endpoint]]:
    """The servers of each model that has a `url`."""
    return {
        entry.name: [
            Endpoint(url, entry.model or entry.name, _api_key(entry, variables), frozenset(entry.omit))
            for url in entry.url
        ]
        for entry in config.models
        if entry.url
    }


def _api_key(entry: ModelEntry, variables: Mapping[str, str]) -> str | None:
    if entry.api_key_env is None:
        return None
    if key := variables.get(entry.api_key_env, "").strip():
        return key
    variable = entry.api_key_env if entry.api_key_env.isupper() else "that api_key_env names"  # it could be the key
    raise SetupError(f'"{entry.name}" takes its key from the environment variable {variable}, which is not set.')
