"""Makes the cases that a judge is shown: from stored battles, or from answers to a maintainer's own prompts."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.errors import SetupError
from arena.judging.keys import Keys
from arena.models.entrant import Entrant
from arena.records import SIDES, storable
from arena.store.judgements import Case, Judgements
from ranking.toolkit import Prompt, read_prompts

_QUESTION_ID_CHARS = 12


def distinct_prompts(path: Path, columns: Mapping[str, str], encoding: str) -> list[Prompt]:
    """Reads a file of prompts. Of two that are the same, the later stands."""
    read = read_prompts(path, columns, encoding)
    prompts = {prompt.text: replace(prompt, text=storable(prompt.text)) for prompt in read}
    if not prompts:
        raise SetupError(f"{path} holds no prompts.")
    return list(prompts.values())


def answer_key(prompt: Prompt, entrant: Entrant, keys: Keys) -> str:
    """An answer is gathered again if the prompt, or any of the entrant's terms, has changed."""
    return keys.of(prompt.text, entrant.name, entrant.model, entrant.system_prompt, entrant.sampling)


def played_cases(
    prompts: Sequence[Prompt], pairs: Sequence[tuple[Entrant, Entrant]], stored: Judgements, keys: Keys
) -> Iterator[Case]:
    """A case for each prompt and pair that has both of its answers."""
    for prompt in prompts:
        checklist = "\n".join(f"- {point}" for point in prompt.checklist)
        question_id = prompt.question_id or keys.of(prompt.text, length=_QUESTION_ID_CHARS)
        for a, b in pairs:
            key_a = answer_key(prompt, a, keys)
            key_b = answer_key(prompt, b, keys)
            answer_a = stored.answer(key_a)
            answer_b = stored.answer(key_b)
            if answer_a is None or answer_b is None:
                continue
            yield Case(
                battle_id=keys.of(key_a, key_b, checklist),
                models=(a.name, b.name),
                prompt=prompt.text,
                answers=(answer_a, answer_b),
                question_id=question_id,
                category=prompt.category,
                checklist=checklist,
            )


def stored_cases(stored: Judgements, keys: Keys) -> Iterator[Case]:
    """A case for each battle, this arena's or imported, that has two whole answers."""
    for battle in stored.battles():
        models = (battle["model_a"], battle["model_b"])
        prompt, answers = _as_one_exchange(battle)
        yield Case(
            battle_id=battle["battle_id"] or keys.of(models, prompt, answers),
            models=models,
            prompt=prompt,
            answers=(answers[0], answers[1]),
            question_id=battle["question_id"],
            turn=battle["turn"],
            category=battle["category"],
            language=battle["language"],
        )


def _as_one_exchange(battle: dict[str, Any]) -> tuple[str, list[str]]:
    """The first prompt and each side's answers, with any follow-ups between the answers that they came between."""
    conversations = [json.loads(battle[f"conversation_{side}"] or "[]") for side in SIDES]
    if any(len(messages) <= 2 for messages in conversations):
        return battle["prompt"], [battle["response_a"], battle["response_b"]]
    answers = ["\n\n".join(map(_marked, messages[1:])) for messages in conversations]
    return conversations[0][0]["content"], answers


def _marked(message: dict[str, str]) -> str:
    return f"[Follow-up] {message['content']}" if message["role"] == "user" else message["content"]
