"""Which stored battles are labelled, and which labels stay."""

import pytest

from arena.labelling.encoder import MODEL
from arena.records import STUDYS_OWN, Labels
from arena.store.judgements import Case
from tests.arena.labels.conftest import NOW, OWN, SUBJECTS

BREAD = "Comment faire du pain au levain à la maison ?"
DOG = "Is it safe for a dog to eat grapes?"
OTHER_CATEGORIES = {"food": SUBJECTS["bread"][:3], "space": SUBJECTS["planets"][:3]}


def makers(stage, column="category_by"):
    return [maker and maker.partition(":")[0] for maker in stage.column(column)]


class Watched:
    """An encoder that tells of each call before it is made."""

    def __init__(self, encoder, on_call):
        self._encoder = encoder
        self._on_call = on_call

    def meanings(self, texts):
        self._on_call(texts)
        return self._encoder.meanings(texts)


async def test_every_battle_with_a_prompt_is_labelled_once_and_says_by_what(stage):
    stage.vote(BREAD)
    stage.bring(prompt=[DOG, None, " "])
    assert makers(stage) == ["tf-idf", None, None, None]
    assert await stage.label() == 2
    assert stage.column("category") == ["baking", "pets", None, None]
    assert stage.column("language") == ["fr", "en", None, None]
    assert makers(stage) == [MODEL, MODEL, None, None]
    assert await stage.label() == 0


async def test_an_imported_conversation_is_labelled_by_what_the_user_first_said(stage):
    roles = ("system", "user", "assistant", "user")
    messages = [{"role": role, "content": text} for role, text in zip(roles, [DOG, BREAD, DOG, DOG], strict=True)]
    stage.bring(conversation_a=[messages], prompt=[f"{DOG}\n\n{DOG}"])
    await stage.label()
    assert stage.column("category") == ["baking"]


async def test_a_given_label_stays_until_it_is_asked_to_go(stage):
    stage.vote(DOG, labels=Labels(None, STUDYS_OWN, "de", "py3langid-32"))
    corrected = stage.vote(DOG)
    stage.store.labels.correct(corrected, "fruit", None)
    stage.bring(prompt=[DOG, DOG], category=["theirs", None], language=[None, "English"])
    for own in (OTHER_CATEGORIES, OWN):
        await stage.label(own)
    assert stage.column("category") == [None, "fruit", "theirs", "pets"]
    assert makers(stage) == [None, "maintainer", "import", MODEL]
    assert stage.column("language") == ["en", "en", "en", "English"]
    assert stage.store.labels.count_kept() == 3

    assert await stage.label(overwrite=True) == 3
    assert (stage.column("category"), stage.column("language")) == (["pets", "fruit", "pets", "pets"], ["en"] * 4)
    stage.store.labels.uncorrect(corrected)
    assert stage.column("category") == ["pets"] * 4
    assert await stage.label(overwrite=True) == 0
    await stage.label(OTHER_CATEGORIES)
    assert "pets" not in stage.column("category")
    assert stage.column("category", "imported_votes") == ["theirs", None]


async def test_a_maintainers_label_outlasts_a_replaced_import(stage):
    stage.bring(prompt=[DOG], battle_id=["one"])
    stage.store.labels.correct("one", "fruit", None)
    stage.store.labels.correct("one", None, "sco")
    stage.bring(prompt=[BREAD, DOG], battle_id=["two", "one"])
    await stage.label()
    assert (stage.column("category"), stage.column("language")) == (["baking", "fruit"], ["fr", "sco"])


async def test_new_categories_relabel_without_reading_the_prompts_for_their_meaning_again(stage):
    stage.vote(BREAD)
    await stage.label()
    assert await stage.label(dict(reversed(OWN.items()))) == 0
    assert await stage.label(OTHER_CATEGORIES, outdated=False) == 0
    asked = []
    stage.encoder = Watched(stage.encoder, asked.extend)
    assert await stage.label(OTHER_CATEGORIES) == 1
    assert stage.column("category") == ["food"]
    assert BREAD not in asked


async def test_a_run_that_is_stopped_is_taken_up_where_it_was(stage):
    def stop(_):
        raise InterruptedError

    stage.bring(prompt=[DOG] * 300)
    with pytest.raises(InterruptedError):
        await stage.label(advance=stop)
    done = stage.column("category").count("pets")
    assert 0 < done < 300
    assert await stage.label() == 300 - done


async def test_votes_go_on_while_the_model_works_and_an_erased_battles_label_goes_to_no_other(stage):
    def erase_and_vote(texts):
        if DOG in texts:
            stage.store.erasure.erase("ann", NOW)
            stage.vote(BREAD)

    stage.vote(DOG, voter="ann")
    stage.encoder = Watched(stage.encoder, erase_and_vote)
    await stage.label()
    assert stage.column("id", "battles") == [1]  # as the erased one had
    assert stage.column("labelled", "meanings") == []
    await stage.label()
    assert stage.column("category") == ["baking"]


async def test_a_judges_verdict_follows_its_battles_category(stage):
    battle_id = stage.vote(DOG)
    case = Case(battle_id=battle_id, models=("ash", "birch"), prompt=DOG, answers=("a", "b"), category="advice")
    for swapped in (False, True):
        stage.store.judgements.add("judge", case, swapped, "tie", "", NOW)
    await stage.label()
    assert stage.column("category", "judge_log") == ["pets"]
    stage.store.labels.correct(battle_id, "fruit", None)
    await stage.label(OTHER_CATEGORIES)
    assert stage.column("category", "judge_log") == ["fruit"]


async def test_labelling_makes_the_board_stale(stage):
    stage.vote(DOG)
    before = stage.store.boards.revision()
    await stage.label()
    assert stage.store.boards.revision() > before
