"""Gives stored battles their categories and languages. Each batch is stored as it is done, so a run can resume."""

from collections.abc import Callable, Sequence

import numpy as np

from arena.labelling.encoder import LANGUAGES, MODEL, Encoder
from arena.labels.classifier import Classifier
from arena.labels.examples import Examples
from arena.labels.language import IDENTIFIER, language
from arena.records import Labels, Vectors
from arena.store import Store
from arena.store.labels import Due, Scope


class Labeller:
    def __init__(self, examples: Examples, encoder: Encoder) -> None:
        self._examples = examples
        self._encoder = encoder
        self._signature = examples.signature(MODEL)
        self._classifier: Classifier | None = None

    def scope(self, outdated: bool = True, overwrite: bool = False) -> Scope:
        return Scope(classifier=self._signature, identifier=IDENTIFIER, outdated=outdated, overwrite=overwrite)

    def learn(self) -> Classifier:
        """The first call takes some seconds, to load the model and read the examples."""
        if self._classifier is None:
            self._classifier = Classifier(self._examples, self._encoder.meanings(self._examples.prompts))
        return self._classifier

    async def label(self, store: Store, scope: Scope, advance: Callable[[float], None] = lambda _: None) -> int:
        """Returns how many battles it labelled."""
        labelled = 0
        for battles in store.labels.due(scope):
            meanings = self._meanings(battles)
            labels = self._labels([battle.prompt for battle in battles], meanings)
            for_topics = [row if own.language in LANGUAGES else None for row, own in zip(meanings, labels, strict=True)]
            await store.write(store.labels.save, battles, labels, for_topics)
            labelled += len(battles)
            advance(len(battles))
        return labelled

    def _labels(self, prompts: Sequence[str], meanings: Vectors) -> list[Labels]:
        categories = self.learn().categories(prompts, meanings)
        return [
            Labels(category, self._signature, language(prompt), IDENTIFIER)
            for prompt, category in zip(prompts, categories, strict=True)
        ]

    def _meanings(self, battles: Sequence[Due]) -> Vectors:
        """Those that are stored are used again, so that new categories take little time."""
        prompts = [battle.prompt for battle in battles if battle.meaning is None]
        new = iter(self._encoder.meanings(prompts) if prompts else ())
        return np.array([next(new) if battle.meaning is None else battle.meaning for battle in battles])
