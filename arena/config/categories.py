"""A maintainer's own categories, each with its example prompts."""

from typing import Annotated

from pydantic import BeforeValidator

from ranking.toolkit import is_showable, listed, marked

OTHER = marked("other")

_MOST_CATEGORIES = 100
_MOST_EXAMPLES = 2000  # in all
_MOST_NAME_CHARS = 40
_ENOUGH_EXAMPLES = 3


def doubts_about(categories: dict[str, list[str]]) -> list[str]:
    """What is allowed, and may not be meant."""
    thin = [name for name, examples in categories.items() if name != OTHER and len(examples) < _ENOUGH_EXAMPLES]
    advice = "Give each category about five, each in its own quotes."
    return [f"[categories] has under {_ENOUGH_EXAMPLES} examples for {listed(thin)}. {advice}"] if thin else []


def _categories(table: object) -> dict[str, list[str]]:
    if not isinstance(table, dict):
        raise ValueError('needs a line for each category, as in billing = ["an example", "another"]')
    categories: dict[str, list[str]] = {}
    for key, examples in table.items():
        name = label_name(key)
        if name.casefold() in map(str.casefold, categories):
            raise ValueError(f'"{name}" is given twice, since letter case makes no difference')
        categories[name] = _examples(name, examples)
    if len(categories) > _MOST_CATEGORIES or sum(map(len, categories.values())) > _MOST_EXAMPLES:
        raise ValueError(f"can have at most {_MOST_CATEGORIES} categories, and {_MOST_EXAMPLES:,} examples in all")
    if list(categories) == [OTHER]:
        raise ValueError(f'takes the place of our categories, so it needs more than "{OTHER}"')
    _check_none_is_shared(categories)
    return categories


def label_name(text: str) -> str:
    """A category or language as it is stored. Raises `ValueError` if it is unfit to name a board."""
    name = text.strip()
    if len(name) > _MOST_NAME_CHARS or not is_showable(name):
        raise ValueError(f"a name must be one line of 1 to {_MOST_NAME_CHARS} characters")
    return OTHER if name.casefold() == OTHER else name


def _examples(name: str, given: object) -> list[str]:
    if isinstance(given, dict):
        raise ValueError(f'"{name}" needs a list of example prompts, and not a table. Put a name with a dot in quotes')
    examples = [given] if isinstance(given, str) else given
    if not isinstance(examples, list) or not examples or not all(map(_is_a_prompt, examples)):
        raise ValueError(f'"{name}" needs a list of example prompts, none blank, as in ["an example", "another"]')
    return [example.strip() for example in examples]


def _is_a_prompt(example: object) -> bool:
    return isinstance(example, str) and bool(example.strip())


def _check_none_is_shared(categories: dict[str, list[str]]) -> None:
    owners: dict[str, str] = {}
    for name, examples in categories.items():
        for example in examples:
            owner = owners.setdefault(example.casefold(), name)
            if owner != name:
                raise ValueError(f'"{owner}" and "{name}" share an example, and a prompt has only one category')


Categories = Annotated[dict[str, list[str]], BeforeValidator(_categories)]
