"""Measures labels on prompts that people wrote, for the tests and the benchmark alike."""

import zlib

import numpy as np
import pandas as pd

from arena.labels.classifier import Classifier
from arena.labels.examples import Examples
from arena.labels.language import language

# Of Banking77, by their names alone: no two are about the same thing.
DISTINCT_INTENTS = [
    "age_limit",
    "apple_pay_or_google_pay",
    "card_arrival",
    "change_pin",
    "edit_personal_details",
    "exchange_rate",
    "lost_or_stolen_phone",
    "request_refund",
    "terminate_account",
    "transaction_charged_twice",
]
EXAMPLES_OF_AN_INTENT = 5


def read_prompts(public_data, name):
    return pd.read_csv(public_data / "prompts" / f"{name}.csv.gz", keep_default_na=False)


def unseen_prompts(public_data):
    """Two thirds of the prompts with categories, and all in Japanese. Settings were chosen on the rest."""
    prompts = read_prompts(public_data, "categories")
    is_japanese = prompts["prompt"].str.contains("[\u3040-\u30ff]")
    is_unseen = is_japanese | prompts["prompt"].map(lambda prompt: zlib.crc32(prompt.encode()) % 3 != 0)
    unseen = prompts[is_unseen]
    return unseen.assign(is_foreign=~unseen["prompt"].map(language).isin(["en", "und"]))


def categories_of(prompts, own, meanings=None):
    """By the light classifier, or with a function that gives `meanings`, by the one that `arena label` uses."""
    examples = Examples.of(own)
    if meanings is None:
        return np.array(Classifier(examples).categories(list(prompts)))
    classifier = Classifier(examples, meanings(examples.prompts))
    return np.array(classifier.categories(list(prompts), meanings(list(prompts))))


def own_categories(questions, intents, random):
    """A config's [categories] from a few questions of each intent, and the questions that are left."""
    chosen = questions[questions["label"].isin(intents)]
    examples = chosen.groupby("label").sample(EXAMPLES_OF_AN_INTENT, random_state=random)
    return examples.groupby("label")["prompt"].agg(list).to_dict(), chosen.drop(examples.index)


class Remembering:
    """An encoder that works each text out once."""

    def __init__(self, encoder):
        self._encoder = encoder
        self._known = {}
        self.pieces = encoder.pieces

    def meanings(self, texts):
        new = [text for text in texts if text not in self._known]
        if new:
            self._known.update(zip(new, self._encoder.meanings(new), strict=True))
        return np.array([self._known[text] for text in texts])
