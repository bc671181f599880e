"""Holds our translations to the source. As a program, it adds each new sentence to them, to be filled in."""

from pathlib import Path

import pytest
from babel import Locale

from arena.labels.examples import CATEGORIES, Examples
from ranking.report.translatable import template, updated, write_catalogue
from ranking.wording.catalogues import read_catalogue, translations_in

ROOT = Path(__file__).parents[1]
PACKAGES = ("arena", "ranking")
LANGUAGES = sorted({file.stem for file in ROOT.glob("*/locale/*.po")})


def test_french_is_shipped_and_says_that_a_model_translated_it():
    assert all("model-translated" in (ROOT / package / "locale" / "fr.po").read_text() for package in PACKAGES)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("package", PACKAGES)
def test_a_catalogue_has_every_sentence_and_no_other(package, language):
    file = ROOT / package / "locale" / f"{language}.po"
    translated = translations_in(read_catalogue(file, Locale.parse(language)), file)
    assert {entry.id for entry in template([package]) if entry.id} == set(translated)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_packages_agree_on_the_sentences_that_both_have(language):
    files = [ROOT / package / "locale" / f"{language}.po" for package in PACKAGES]
    first, second = (translations_in(read_catalogue(file, Locale.parse(language)), file) for file in files)
    assert [text for text in first.keys() & second.keys() if first[text] != second[text]] == []


def test_every_category_of_the_labeller_can_be_translated():
    assert set(Examples.of({}).categories) == set(CATEGORIES)


if __name__ == "__main__":
    for package in PACKAGES:
        for language in LANGUAGES:
            file = ROOT / package / "locale" / f"{language}.po"
            catalogue = updated(read_catalogue(file, Locale.parse(language)), [package], Locale.parse(language))
            catalogue.obsolete.clear()
            write_catalogue(catalogue, file)
