"""The example prompts that define a set of categories."""

import hashlib
import json
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Self

from arena.config.categories import OTHER
from arena.records import excerpt
from ranking.toolkit import marked

# Those of `examples.toml`, for the catalogues.
CATEGORIES = (
    marked("advice"),
    marked("code"),
    marked("knowledge"),
    marked("maths"),
    marked("translation"),
    marked("writing"),
    OTHER,
)

_DIGEST_CHARS = 8


@dataclass(frozen=True)
class Examples:
    prompts: tuple[str, ...]
    categories: tuple[str, ...]  # of each prompt
    cover_everything: bool  # as ours are meant to; a maintainer's leave room for a prompt that is like none

    @classmethod
    def of(cls, own: Mapping[str, Sequence[str]]) -> Self:
        """A maintainer's `own` categories, or ours if there are none. Their order makes no difference."""
        given = own or _built_in()
        pairs = sorted({(category, prompt) for category, prompts in given.items() for prompt in map(excerpt, prompts)})
        categories, prompts = zip(*pairs, strict=True)
        return cls(prompts, categories, cover_everything=not own)

    def signature(self, method: str) -> str:
        """Names a method that has learnt from these. It changes whenever they do."""
        digest = hashlib.sha256(json.dumps([self.categories, self.prompts]).encode()).hexdigest()
        return f"{method}:{digest[:_DIGEST_CHARS]}"


@cache
def _built_in() -> dict[str, list[str]]:
    return tomllib.loads((files("arena.labels") / "examples.toml").read_text(encoding="utf-8"))
