"""A model as the arena knows it."""

from dataclasses import dataclass

from serving.toolkit import Message, Sampling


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
        """The messages that put a first prompt to it."""
        system = [Message(role="system", content=self.system_prompt)] if self.system_prompt else []
        return [*system, Message(role="user", content=prompt)]
