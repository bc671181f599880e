"""Gives a function one keyword for each of the `Settings`, so that they are spelt out in one place."""

import inspect
from collections.abc import Callable
from dataclasses import Field, fields
from functools import wraps
from typing import Any, TypeVar

from ranking.board.settings import Settings

Result = TypeVar("Result")


def takes_settings(
    annotate: Callable[[Field[Any]], Any],
) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """Replaces a function's last parameter, `settings`, with the keywords that make one.

    `annotate` gives each keyword's annotation, which `help` shows and from which Typer makes a flag.
    """
    keywords = [
        inspect.Parameter(one.name, inspect.Parameter.KEYWORD_ONLY, default=one.default, annotation=annotate(one))
        for one in fields(Settings)
    ]

    def decorate(function: Callable[..., Result]) -> Callable[..., Result]:
        signature = inspect.signature(function)
        others = [parameter for parameter in signature.parameters.values() if parameter.name != "settings"]

        @wraps(function)
        def with_keywords(*arguments: Any, **options: Any) -> Result:
            chosen = {one.name: options.pop(one.name) for one in keywords if one.name in options}
            return function(*arguments, **options, settings=Settings(**chosen))

        parameters = [*others, *keywords]
        with_keywords.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        with_keywords.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return with_keywords

    return decorate
