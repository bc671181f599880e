"""The labels that a battle starts with, which go by wording alone."""

from functools import lru_cache

from arena.labels.classifier import Classifier
from arena.labels.examples import Examples
from arena.labels.language import IDENTIFIER, language
from arena.records import Labels, excerpt

_METHOD = "tf-idf"


class LightLabeller:
    def __init__(self, examples: Examples) -> None:
        self._classifier = Classifier(examples)
        self._signature = examples.signature(_METHOD)

    def label(self, prompt: str) -> Labels:
        """The first call in a process takes a second, to load the language identifier."""
        text = excerpt(prompt)
        (category,) = self._classifier.categories([text])
        return Labels(category, self._signature, language(text), IDENTIFIER)


@lru_cache(maxsize=2)
def light_labeller(examples: Examples) -> LightLabeller:
    """One that is kept, so that a reload learns nothing anew unless the examples have changed."""
    return LightLabeller(examples)
