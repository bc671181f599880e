"""The battles that a reader of the board may open. All of them are simulated."""

import re
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count, islice

import psutil
import pytest

from arena.battles.consent import notice_for
from arena.board.sample_process import SampleProcess, SampleUnavailableError
from arena.config import Access
from arena.exchange.sampler import Sampler
from arena.models.entrant import Entrant
from arena.records import Answer, Battle, Draw, Labels, State, Turn, Verdict
from arena.web.render.sample import sample_html
from serving.toolkit import Sampling
from tests.support.commands import write_config
from tests.support.forked import run_arena
from tests.support.history import add_votes, fill_with_votes
from tests.support.rewriting import without_triggers

NOW = datetime(2026, 3, 4, 17, 43, 29, tzinfo=UTC)
NOTICE = notice_for(Access(), publishes_battles=True)
SIGN_IN = Access(trusted_proxies=["127.0.0.1"], sign_in_header="X-User")
ENTRANTS = {name: Entrant(name, name, Sampling(1, 1, 1)) for name in ("ash", "birch", 'elm"<i>')}
ENTRANTS["hazel-9"] = Entrant("hazel-9", "hazel-9", Sampling(1, 1, 1), provider="Acorn Labs", private=True)


class Arena:
    def __init__(self, store):
        self.store = store
        self.sampler = Sampler(store)
        self._numbers = count()
        store.ledger.enrol(list(ENTRANTS.values()), 3, NOW)

    def play(self, prompt, *, models=("ash", "birch"), answers=("Yes.", "No."), voter="ann", notice=NOTICE):
        self.store.voters.add_consent(voter, notice.version, notice.text, NOW, notice.allows_the_board)
        entrants = tuple(ENTRANTS[name] for name in models)
        battle = Battle(f"battle{next(self._numbers)}", voter, entrants, State.ANSWERING, (Turn(prompt),))
        draw = Draw(models, 0.5, models, "uniform")
        self.store.battles.add(battle, draw, Labels(category="code"), notice.version, NOW, network="network-code")
        return self._answer(battle, answers, State.READY)

    def follow_up(self, battle, prompt, answers, ending=State.READY):
        battle = replace(battle, turns=(*battle.turns, Turn(prompt)))
        self.store.battles.add_turn(battle, NOW)
        return self._answer(battle, answers, ending)

    def vote(self, battle, verdict=Verdict.A, excluded=None):
        self.store.battles.add_vote(battle, verdict, excluded, 20, NOW)
        return battle

    def voted(self, prompt, verdict=Verdict.A, excluded=None, **options):
        return self.vote(self.play(prompt, **options), verdict, excluded)

    def prompts(self, model="ash"):
        return [battle.turns[0].prompt for battle in self.sampler.sample(model).battles]

    def html(self, model="ash"):
        return str(sample_html(self.sampler.sample(model)))

    def _answer(self, battle, answers, ending):
        whole = [Answer(text, "Hidden thoughts", "stop") if isinstance(text, str) else text for text in answers]
        battle = battle.with_answers(tuple(whole), ending)
        self.store.battles.finish_turn(battle, NOW)
        return battle


@pytest.fixture
def arena(store):
    return Arena(store)


def test_only_counted_consented_votes_between_published_models_are_shown(arena):
    arena.voted("Shown")
    arena.voted("Signed in", notice=notice_for(SIGN_IN, publishes_battles=True))
    arena.play("Still open")
    arena.voted("Too quick", excluded="too_quick")
    arena.voted("No consent", notice=notice_for(Access()))
    arena.voted("Against a private model", models=("ash", "hazel-9"))
    arena.voted("Is it Hazel 9?")
    arena.voted("An answer names it", answers=("Yes.", "Ask HAZEL-9."))
    arena.voted("Too long", answers=("a" * 25_000, "b" * 25_000))
    arena.voted("Of other models", models=("birch", 'elm"<i>'))
    add_votes(arena.store, [("ash", "birch", "model_a", 1)])
    with without_triggers(arena.store.path) as connection:
        connection.execute("UPDATE imported_votes SET prompt = 'Imported', response_a = 'A', response_b = 'B'")
    assert arena.prompts() == ["Signed in", "Shown"]


@pytest.mark.parametrize("access", [Access(), Access(record_networks=False), SIGN_IN])
def test_a_battle_is_shown_only_if_it_began_under_a_notice_that_tells_of_the_leaderboard(arena, access):
    arena.voted("Before", notice=notice_for(access))
    begun = arena.play("Begun before", notice=notice_for(access))
    arena.voted("While it was on", notice=notice_for(access, publishes_battles=True))
    arena.vote(begun)
    arena.voted("After", notice=notice_for(access))
    assert arena.prompts() == ["While it was on"]


def test_a_battle_goes_as_soon_as_it_is_reported_excluded_or_erased(arena):
    reported = arena.voted("Reported")
    arena.voted("Excluded", voter="bob")
    arena.voted("Erased", voter="cy")
    arena.voted("In a ring", voter="dee")
    assert arena.prompts() == ["In a ring", "Erased", "Excluded", "Reported"]

    arena.store.reports.add("ann", reported.id, "", NOW)
    assert arena.prompts() == ["In a ring", "Erased", "Excluded"]
    with without_triggers(arena.store.path) as connection:
        connection.execute("INSERT INTO rulings (voter, excluded, reason, time) VALUES ('bob', 1, '', '')")
        connection.execute("INSERT INTO vote_rulings VALUES (1, 'in_rings', 'ash', 'age', '', 'now', NULL, NULL)")
        connection.execute("INSERT INTO ruled_votes SELECT id, 1 FROM battles WHERE voter = 'dee'")
    assert arena.prompts() == ["Erased"]
    arena.store.erasure.erase("cy", NOW)
    assert arena.prompts() == []
    arena.store.reports.withdraw("ann", reported.id)
    assert arena.prompts() == ["Reported"]


def test_secrets_follow_the_ledger(arena):
    arena.voted("Against it", models=("ash", "hazel-9"))
    arena.voted("What of rowan-2?")
    assert arena.prompts() == ["What of rowan-2?"]
    assert arena.html("hazel-9") == arena.html("never heard of")

    arena.store.ledger.introduce([Entrant("rowan-2", "m", Sampling(1, 1, 1), provider="Berry", private=True)])
    assert arena.prompts() == []
    arena.store.ledger.publish("hazel-9", "", NOW)
    assert arena.prompts() == arena.prompts("hazel-9") == ["Against it"]


def test_the_sample_is_the_latest_thirty_on_either_side_whatever_their_outcome(arena):
    verdicts = list(Verdict)
    for number in range(34):
        arena.voted(str(number), verdicts[number % 4], models=("ash", "birch") if number % 3 else ("birch", "ash"))
        arena.voted("Withheld, for it names hazel-9")
    assert arena.prompts() == [str(number) for number in range(33, 3, -1)]
    assert "latest 30 battles" in arena.html()


@pytest.mark.parametrize(
    ("verdict", "of_ash", "of_birch"),
    [
        (Verdict.A, "Won", "Lost"),
        (Verdict.B, "Lost", "Won"),
        (Verdict.TIE, "Tied", "Tied"),
        ("both_bad", "Tied", "Tied"),
    ],
)
def test_each_model_has_its_own_outcome_and_its_own_answer_first(arena, verdict, of_ash, of_birch):
    arena.voted("Which?", verdict, answers=("From A", "From B"))
    assert re.search(f">{of_ash}<.*against <bdi>birch<.*>ash<.*From A.*>birch<.*From B", arena.html(), re.S)
    assert re.search(f">{of_birch}<.*against <bdi>ash<.*>birch<.*From B.*>ash<.*From A", arena.html("birch"), re.S)


def test_every_kept_turn_is_shown_masked_and_with_nothing_of_its_voter(arena):
    battle = arena.play("Write to jo@example.org", answers=("Call +44 20 7946 0958", "**Done**"), voter="voter-id")
    battle = arena.follow_up(battle, "Dropped", (Answer("Dropped"), Answer()), State.STOPPED)
    battle = arena.follow_up(battle, "And then?", ("", Answer("And so", finish_reason="length")))
    arena.vote(battle)
    html = arena.html()
    shown = ["Write to [email]", "2 turns", "code", "2026-03-04", "Call [phone]", "<strong>Done</strong>", "And then?"]
    assert re.search(".*".join(map(re.escape, [*shown, "was empty", "And so", "length limit"])), html, re.S)
    secrets = ["jo@", "7946", "Dropped", "Hidden thoughts", "voter-id", "network-code", "17:43", battle.id]
    assert [secret for secret in secrets if secret in html] == []


def test_text_and_names_stay_text(arena):
    markup = '</details><script>alert(1)</script><img src="http://127.0.0.1/x"> ![x](http://127.0.0.1/x)'
    arena.voted(markup, models=("ash", 'elm"<i>'), answers=(markup, "[x](javascript:alert(1))"))
    html = arena.html()
    assert not re.search("<(script|img|i|a)[ >]", html)
    assert html.count("</details>") == 1
    assert "<bdi>elm&#34;&lt;i&gt;</bdi>" in html


def test_a_sample_scans_neither_other_battles_nor_imported_votes(store):
    fill_with_votes(store.path, 3000)
    arena = Arena(store)
    arena.voted("Shown")
    assert arena.prompts("birch") == ["Shown"]
    arena.voted("Shown too")
    add_votes(arena.store, [("ash", "birch", "model_a", 1)] * 5000)
    thousands_of_steps = []
    with arena.store.samples.reading() as reader:
        reader._db.conn.set_progress_handler(lambda: thousands_of_steps.append(1), 1000)
    assert arena.prompts() == ["Shown too", "Shown"]
    assert len(thousands_of_steps) < 3


def test_the_notice_tells_of_the_leaderboard_only_where_battles_are_shown():
    assert "anyone may be able to read the battle on the leaderboard" in NOTICE.text
    assert "leaderboard" not in notice_for(Access()).text


def test_the_process_starts_late_turns_a_crowd_away_and_outlives_a_crash(tmp_path):
    others = set(psutil.Process().children())
    with closing(SampleProcess(tmp_path)) as samples, ThreadPoolExecutor(10) as crowd:
        samples._command = ["cat"]  # which answers with the name. The browser's test has the real one.
        assert set(psutil.Process().children()) == others
        assert samples.battles_of("Caf\u00e9\nau lait") == "Caf\u00e9\nau lait"
        (process,) = set(psutil.Process().children()) - others

        process.suspend()
        asked = {crowd.submit(samples.battles_of, "ash") for _ in range(10)}
        turned_away = set(islice(as_completed(asked, timeout=20), 7))
        process.resume()
        assert {type(reply.exception()) for reply in turned_away} == {SampleUnavailableError}
        assert [reply.result() for reply in asked - turned_away] == ["ash"] * 3

        process.kill()
        with pytest.raises(SampleUnavailableError):
            samples.battles_of("ash")
        assert samples.battles_of("ash") == "ash"
    assert set(psutil.Process().children()) == others


def test_a_site_has_the_title_and_has_battles_only_while_the_config_asks_for_them(arena, tmp_path):
    def published(settings):
        models = [{"name": name, "url": "http://127.0.0.1:1/v1"} for name in ("ash", "birch")]
        write_config(tmp_path / "arena.toml", models, f'title = "The Grove"\n{settings}')
        result = run_arena("publish", "site", "--db", arena.store.path, cwd=tmp_path)
        return result, "".join(path.read_text() for path in tmp_path.glob("site/*"))

    result, site = published("")
    assert (result.returncode, result.stderr, site) == (2, "Error: There are no votes to rank yet.\n", "")

    arena.voted("An earlier question", notice=notice_for(Access()))
    result, site = published("[board]\npublish_battles = true\n")
    assert "no battle can be shown yet" in result.stdout and "An earlier question" not in site

    arena.voted("A public question")
    arena.voted("A secret question", models=("ash", "hazel-9"))
    result, site = published("[board]\npublish_battles = true\n")
    assert "Publish again" in result.stdout
    assert "<title>The Grove" in site and "A public question" in site
    assert [secret for secret in ("A secret question", "hazel-9", "Acorn", str(tmp_path)) if secret in site] == []

    result, site = published("")
    assert result.stdout == "Wrote the site to site/index.html.\n"
    assert "A public question" not in site and "Read some battles" not in site
