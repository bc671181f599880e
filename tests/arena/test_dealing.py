"""Which battle each of a study's raters gets, with a real database."""

import asyncio
from collections import Counter
from random import Random

import numpy as np
import pytest
from scipy.stats import binomtest

import ranking
from arena.budget.meter import Meter
from arena.config import load_config
from arena.errors import RefusedError, SetupError
from arena.models import roster
from arena.pairing.odds import Odds
from arena.records import Verdict
from arena.studies.files import read_material
from arena.studies.services import StudyServices
from arena.studies.vetting import with_changes_noted
from serving.pool import Pool, PoolLimits
from tests.arena.conftest import Clock
from tests.support.commands import query
from tests.support.study_files import MARKS, write_rows, write_study


class Running:
    def __init__(self, config, store):
        self.clock = Clock()
        self.store = store
        store.ledger.enrol(roster.entrants(config), 3, self.clock())
        pool = Pool(None, {}, PoolLimits())
        self.services = StudyServices(
            config, store, pool, Meter(config, store), read_material(config), Random(1), self.clock
        )
        self.dealer = self.services.dealer

    async def next(self, rater):
        if not self.services.volunteers.has_consented(rater):
            await self.services.volunteers.consent(rater)
        await self.dealer.deal(rater)
        return self.dealer.assignment(rater)

    async def rate(self, rater, verdict_on=lambda battle: Verdict.A):
        """Votes on the rater's next battle, and returns it, if there is one."""
        battle = (await self.next(rater)).battle
        if battle:
            self.clock.wait(seconds=20)
            await self.services.referee.vote(rater, battle.ticket, verdict_on(battle))
        return battle

    def query(self, sql):
        return query(self.store.path, sql)


@pytest.fixture
def start(tmp_path, store):
    return lambda **options: Running(load_config(write_study(tmp_path, **options)), store)


def names(battle):
    return [entrant.name for entrant in battle.entrants]


async def test_a_rater_gets_each_pair_on_each_prompt_once_and_every_prompt_before_any_again(start):
    study = start(prompts=4, models=3)
    battles = [await study.rate("ann") for _ in range(12)]
    assert len({(battle.question_id, frozenset(names(battle))) for battle in battles}) == 12
    assert len({battle.question_id for battle in battles[:4]}) == 4
    end = await study.next("ann")
    assert end.battle is None and (end.progress.voted, end.progress.total) == (12, 12)
    assert study.query("SELECT excluded FROM vote_log GROUP BY 1") == [{"excluded": None}]


async def test_a_skipped_battle_never_comes_back_and_does_not_use_up_the_quota(start):
    study = start(prompts=5, settings="votes_per_rater = 2")
    skipped = (await study.next("ann")).battle
    await study.services.referee.leave("ann", skipped.ticket)
    voted = [await study.rate("ann") for _ in range(3)]
    assert voted[2] is None and skipped.question_id not in {battle.question_id for battle in voted[:2]}
    progress = (await study.next("ann")).progress
    assert (progress.voted, progress.skipped, progress.total) == (2, 1, 2)


async def test_tabs_that_open_at_once_share_one_battle_which_waits_for_days(start):
    study = start(prompts=9)
    await study.services.volunteers.consent("ann")
    first, *others = await asyncio.gather(*(study.next("ann") for _ in range(4)))
    study.clock.wait(days=9)
    await study.services.referee.abandon_idle()
    assert {each.battle.id for each in (*others, await study.next("ann"))} == {first.battle.id}
    assert len(study.query("SELECT 1 FROM battles")) == 1


async def test_work_is_spread_over_prompts_and_goes_to_the_rivals_with_sides_at_random(start):
    study = start(prompts=40, models=3)
    random = Random(2)

    def verdict_on(battle):
        if "fraxinus-8b" in names(battle):
            return Verdict.B if names(battle)[0] == "fraxinus-8b" else Verdict.A
        return Verdict.TIE if random.random() < 0.8 else random.choice([Verdict.A, Verdict.B])

    battles = [await study.rate(f"rater {n % 8}", verdict_on) for n in range(160)]
    by_prompt = Counter(battle.question_id for battle in battles)
    assert len(by_prompt) == 40 and max(by_prompt.values()) <= 6
    close = [battle for battle in battles[40:] if "fraxinus-8b" not in names(battle)]
    assert len(close) > 0.55 * 120  # even dealing gives a third
    assert binomtest(sum(names(battle)[0] == "betula-8b" for battle in close), len(close)).pvalue > 0.01

    logged = study.query("SELECT draw_probability AS p, 'fraxinus-8b' IN (model_a, model_b) AS far FROM vote_log")[40:]
    expected = sum(1 - 2 * row["p"] if row["far"] else row["p"] for row in logged)
    assert len(close) == pytest.approx(expected, abs=15)
    assert ranking.run_audits(study.store.path, only=["sampling"]).audits[0].status != "flagged"


def test_a_rivals_weight_is_its_chance_of_being_ahead_with_a_floor():
    wins = np.array([[0, 50, 99], [50, 0, 99], [1, 1, 0]], float)
    chances = Odds.among_rivals("abc", wins, "abc").chances
    assert sorted(chances[np.triu_indices(3, 1)]) == pytest.approx(np.array([0.05, 0.1, 0.5]) / 0.65)


async def test_a_changed_file_changes_no_past_vote_or_open_battle_and_is_noted(start, tmp_path):
    study = start(prompts=2)
    voted = await study.rate("ann")
    shown = (await study.next("ann")).battle
    before = study.query("SELECT prompt, response_a, response_b, question_id, category FROM vote_log")
    write_rows(tmp_path / "betula-8b.jsonl", [{"id": f"q{n}", "answer": "Rewritten"} for n in range(2)])
    again = Running(load_config(tmp_path / "arena.toml"), study.store)
    assert (await again.next("ann")).battle == shown
    assert "Rewritten" in [answer.text for answer in (await again.next("bob")).battle.turns[0].answers]
    assert again.query("SELECT prompt, response_a, response_b, question_id, category FROM vote_log") == before
    (flaw,) = with_changes_noted(again.dealer.material, study.store.study.voted_texts()).flaws
    assert flaw.subjects == (voted.question_id,)


async def test_a_retired_model_is_dealt_no_more(start):
    study = start(prompts=2, models=3)
    study.store.ledger.retire("betula-8b", "", study.clock())
    battles = [await study.rate("ann") for _ in range(3)]
    assert battles.pop() is None and all("betula-8b" not in names(battle) for battle in battles)


async def test_closing_names_the_models_and_ends_the_voting(start):
    study = start()
    voted = await study.rate("ann")
    still_open = (await study.next("ann")).battle
    assert study.store.battles.get("ann", voted.id).identity(0).name is None
    study.store.study.close(study.clock())
    assert study.store.battles.get("ann", voted.id).identity(0).name == names(voted)[0]
    with pytest.raises(RefusedError, match="over"):
        await study.services.referee.vote("ann", still_open.ticket, Verdict.A)
    assert (await study.next("bob")).battle is None
    assert [(rater["votes"], rater["skipped"]) for rater in study.store.study.raters()] == [(1, 0)]


async def test_a_study_and_an_arena_never_share_a_database(start, store):
    await start().rate("ann")
    with pytest.raises(SetupError, match="holds a study"):
        store.study.check_can_hold(is_study=False)
    store.study.check_is_about(["betula-8b", "newcomer"])
    with pytest.raises(SetupError, match="a study of other models"):
        store.study.check_is_about(["old", "new"])


async def test_a_verdict_says_which_entrant_has_no_vote_yet(start):
    study = start(models=3)
    (missing,) = set(MARKS) - set(names(await study.rate("ann")))
    assert (
        f"The verdict leaves out {missing}, on which no vote counts yet." in ranking.decide(study.store.path).warnings
    )


async def test_an_arenas_database_takes_no_study(ring, store):
    await ring.ask()
    with pytest.raises(SetupError, match="holds an arena's battles"):
        store.study.check_can_hold(is_study=True)


@pytest.mark.parametrize(("file_has_categories", "expected"), [(True, ("even", "study")), (False, ("quiz", "tf-idf"))])
async def test_own_categories_apply_unless_the_studys_file_has_some(tmp_path, store, file_has_categories, expected):
    config = write_study(tmp_path, prompts=1, settings='[categories]\nquiz = ["Question 5?"]\nfood = ["Any soup"]')
    if not file_has_categories:
        write_rows(tmp_path / "prompts.jsonl", [{"id": "q0", "prompt": "Question 0?"}])
    study = Running(load_config(config), store)
    await study.rate("ann")
    (vote,) = study.query("SELECT category, category_by FROM vote_log")
    assert (vote["category"], vote["category_by"].partition(":")[0]) == expected
