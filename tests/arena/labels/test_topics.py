"""Topics: how they are found and named, and what never shows in them."""

import numpy as np
import pytest

from arena.labelling.topics import TopicKeeper
from arena.models.entrant import Entrant
from serving.chat import Sampling
from tests.arena.labels.conftest import NOW, SUBJECTS
from tests.support.commands import query
from tests.support.labels import DISTINCT_INTENTS, read_prompts

SECRET = "zorblatt"
WORDS = {"bread": "bread", "football": "football", "planets": "planets", "dogs": "dog", "taxes": "tax"}


async def update(stage, fewest_voters=5):
    """Returns each prompt's topic."""
    await stage.label()
    await TopicKeeper(stage.store, stage.encoder, fewest_voters).update()
    return topics_by_prompt(stage)


def topics_by_prompt(stage):
    return dict(zip(stage.column("prompt"), stage.column("topic"), strict=True))


def vote_on(stage, *subjects):
    for subject in subjects:
        for prompt in SUBJECTS[subject]:
            stage.vote(prompt)


def stored_words(stage):
    return " ".join([*stage.column("word", "word_uses"), *filter(None, stage.column("name", "topic_names"))])


def plant(stage, voters, word=SECRET, **options):
    """Returns the battles' ids."""
    prompts = [f"My dog {word} {does}." for does in ("barks", "bites", "limps", "howls", "digs", "sheds", "snores")]
    return [stage.vote(prompt, voter, **options) for prompt, voter in zip(prompts, voters, strict=False)]


async def test_prompts_are_grouped_by_subject_and_not_by_language(stage):
    vote_on(stage, *SUBJECTS)
    topics = await update(stage)
    for subject, prompts in SUBJECTS.items():
        placed = [topics[prompt] for prompt in prompts if topics[prompt]]
        assert {name.split(", ")[0] for name in placed} == {WORDS[subject]}
        assert len(placed) >= 0.9 * len(prompts)


async def test_real_intents_are_recovered(stage, public_data):
    questions = read_prompts(public_data, "banking77").query(f"label in {DISTINCT_INTENTS}")
    stage.bring(prompt=list(questions["prompt"]), voter=[str(number % 50) for number in range(len(questions))])
    topic = questions["prompt"].map(await update(stage))
    commonest = questions.groupby(topic)["label"].agg(lambda labels: labels.mode()[0])
    assert np.mean(topic.map(commonest) == questions["label"]) >= 0.9
    assert topic.nunique() <= 15


async def test_later_prompts_join_the_same_topics_or_form_new_ones(stage):
    vote_on(stage, "bread", "dogs")
    before = await update(stage)
    centres = stage.column("centre", "topics")
    revision = stage.store.boards.revision()
    assert await update(stage) == before
    assert stage.store.boards.revision() == revision

    stage.vote("Perché il mio cane abbaia di notte?")
    stage.vote("Prove that the square root of two is irrational.")
    vote_on(stage, "taxes")
    after = await update(stage)
    assert stage.column("centre", "topics")[:2] == centres
    assert after["Perché il mio cane abbaia di notte?"] == before[SUBJECTS["dogs"][0]]
    assert after["Prove that the square root of two is irrational."] is None
    assert after[SUBJECTS["taxes"][0]].startswith("tax")


async def test_a_script_without_spaces_gives_words(stage):
    for ending in ("怎么做", "要烤多久", "为什么很硬", "可以冷冻吗", "用什么面粉", "怎么保存"):
        stage.vote(f"自己烤的面包{ending}")
    vote_on(stage, "taxes")
    assert "面包" in (await update(stage))["自己烤的面包怎么做"]


async def test_a_language_that_the_model_lacks_is_no_topic(stage, public_data):
    yoruba = read_prompts(public_data, "languages").query("label == 'yo'")["prompt"]
    stage.bring(prompt=list(yoruba), voter=list(map(str, range(len(yoruba)))))
    assert set((await update(stage)).values()) == {None}


@pytest.mark.parametrize(("voters", "is_public"), [("aaaaaaa", False), ("abcdabc", False), ("abcde", True)])
async def test_a_word_needs_five_voters(stage, voters, is_public):
    vote_on(stage, "bread", "dogs")
    plant(stage, voters, word="poodle")
    await update(stage)
    assert ("poodle" in stored_words(stage)) == is_public


async def test_one_voters_subject_is_no_topic_however_often_they_ask(stage):
    vote_on(stage, "bread")
    for prompt in SUBJECTS["taxes"]:
        stage.vote(f"{prompt} {SECRET}", voter="ann")
    topics = await update(stage)
    assert {name for prompt, name in topics.items() if SECRET in prompt} == {None}
    assert SECRET not in stored_words(stage)


async def test_one_prompt_that_many_rated_or_prompts_by_unknown_voters_give_no_word(stage):
    vote_on(stage, "bread", "dogs")
    unsigned = [f"My poodle is {age} years old." for age in range(9)]
    stage.bring(prompt=["My poodle barks."] * 9 + unsigned, voter=[*"abcdefghi", *[None] * 9])
    await update(stage)
    assert "poodle" not in stored_words(stage)


@pytest.mark.parametrize("why", ["excluded", "reported", "set aside", "private", "masked"])
async def test_what_an_export_keeps_back_gives_no_word(stage, why):
    vote_on(stage, "bread", "dogs")
    word = "poodle@example.org" if why == "masked" else "poodle"
    battles = plant(stage, "abcde", word, excluded="too_fast" if why == "excluded" else None)
    if why == "reported":
        stage.store.reports.add("a", battles[0], "", NOW)
    if why == "set aside":
        stage.store.set_aside.add(battles[0], "simulated", NOW)
    if why == "private":
        private = Entrant("Poodle", "poodle", Sampling(), provider="Kennel", private=True)
        stage.store.ledger.enrol([*stage.entrants, private], 3, NOW)
    await update(stage)
    assert "dog" in stored_words(stage)
    assert "poodle" not in stored_words(stage)
    assert "email" not in stored_words(stage)


async def test_an_erased_battle_leaves_its_topic_at_once(stage):
    vote_on(stage, "bread", "dogs")
    plant(stage, "abcde", word="poodle")
    await update(stage)
    (dogs,) = [topic for topic in stage.store.topics.all() if "poodle" in topic.words]
    stage.store.topics.title(dogs, "Poodles", "ash")
    meanings = len(stage.column("labelled", "meanings"))

    stage.store.erasure.erase("a", NOW)
    assert "poodle" not in stored_words(stage).lower()
    assert topics_by_prompt(stage)[SUBJECTS["dogs"][0]].startswith("dog")
    assert len(stage.column("labelled", "meanings")) == meanings - 1
    assert query(stage.store.path, "SELECT centre FROM topics WHERE topic = ?", dogs.number) == [{"centre": None}]

    stage.vote("Perché il mio cane abbaia di notte?")
    assert (await update(stage))["Perché il mio cane abbaia di notte?"].startswith("dog")
    assert dogs.number in stage.column("topic", "topics")


async def test_a_removed_import_takes_its_topics_with_it(stage):
    prompts = [*SUBJECTS["bread"], *SUBJECTS["dogs"]]
    stage.bring(prompt=prompts, voter=list(map(str, range(len(prompts)))))
    await update(stage)
    assert "bread" in stored_words(stage)
    with stage.store.imports.editing() as editor:
        editor.remove(editor.live())
    assert stored_words(stage) == ""
    assert stage.column("centre", "topics") == [None, None]
    await update(stage)
    assert stage.column("topic", "topics") == []


async def test_words_from_a_battle_that_is_erased_while_they_are_chosen_are_not_stored(stage, monkeypatch):
    vote_on(stage, "bread", "dogs")
    plant(stage, "abcde", word="poodle")
    name = stage.store.topics.name

    def erase_first(*arguments):
        stage.store.erasure.erase("a", NOW)
        name(*arguments)

    monkeypatch.setattr(stage.store.topics, "name", erase_first)
    await update(stage)
    assert "bread" in stored_words(stage)
    assert "poodle" not in stored_words(stage)


async def test_a_higher_threshold_takes_names_back(stage):
    vote_on(stage, "bread", "dogs")
    assert any((await update(stage)).values())
    assert not any((await update(stage, fewest_voters=20)).values())
