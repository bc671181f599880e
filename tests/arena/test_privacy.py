"""Plants secret words in arenas of many shapes, and looks for them in every byte that the public can get.

The votes are simulated. One voter rigs them and one model is overdrawn, so that audits have something to say of both.
"""

import html
import re
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from random import Random
from string import ascii_lowercase
from urllib.parse import unquote_plus

import pandas as pd
import pytest
from typer.testing import CliRunner

from arena.board.leaderboard import Leaderboard
from arena.cli import app
from arena.errors import SetupError
from arena.models.entrant import Entrant
from arena.records import Answer, Battle, Draw, Labels, State, Turn, Verdict
from arena.store import Store
from arena.web.render.history import record
from arena.web.render.leaderboard import LeaderboardTab
from arena.web.render.scene import scene
from ranking import fit, rank
from serving.toolkit import Sampling
from tests.support.commands import query, write_config
from tests.support.history import add_votes
from tests.support.scripted import Script

START = datetime(2026, 1, 1, tzinfo=UTC)
BATTLES = 400
SECRET_PRICE = 987.625
EXPORTS = {
    "all.csv": ["--with-text", "--unvoted"],
    "all.jsonl": ["--with-text"],
    "theirs.parquet": ["--with-text", "--layout", "lmarena"],
    "pairs.jsonl": ["--with-text", "--layout", "preference"],
}


@dataclass
class Planted:
    entrants: list[Entrant] = field(default_factory=list)
    voters: list[str] = field(default_factory=list)
    secrets: set[str] = field(default_factory=set)
    makers: set[str] = field(default_factory=set)  # that have a public model, so only the link to a codename is secret


def word(random):
    return "".join(random.choices(ascii_lowercase, k=10)).capitalize()


def plant(random, with_public_model):
    """Two unpublished variants by one maker, among three public models."""
    maker, licence = word(random), word(random)
    family = random.choice([None, word(random)])
    planted = Planted(voters=[word(random) for _ in range(30)])
    planted.entrants = [Entrant(name, name, Sampling(), provider="Open", price=1.0) for name in ("ash", "elm", "oak")]
    for _ in range(2):
        variant = Entrant(f"{word(random)}-v{random.randrange(9)}", f"org/{word(random)}", Sampling(), private=True)
        described = {"provider": f"{maker} Labs", "family": family, "licence": licence, "price": SECRET_PRICE}
        planted.entrants.append(replace(variant, **described, aliases=(word(random),)))
    planted.secrets = {licence, str(SECRET_PRICE), *planted.voters}
    for variant in planted.entrants[3:]:
        planted.secrets |= {variant.name.partition("-")[0], variant.model.removeprefix("org/"), *variant.aliases}
    (planted.makers if with_public_model else planted.secrets).update(filter(None, (maker, family)))
    return planted


def answer_of(entrant, random):
    """Now and then it lets something slip, in any letter case and any script."""
    names = [entrant.name, entrant.name.partition("-")[0], entrant.model, *entrant.aliases]
    clue = random.choice([*names, entrant.provider, entrant.provider.split()[0], entrant.licence or ""])
    clue = random.choice([str.lower, str.upper, str])(clue)
    slips = [f"I am {clue}.", f"我是{clue}的模型", f"**{clue}**'s view:"]
    text = random.choice(slips) if random.random() < 0.15 else "Plain. " * random.randrange(1, 9)
    return Answer(text, reasoning=f"I am {entrant.name}", finish_reason="stop")


def play(store, planted, random):
    names = tuple(entrant.name for entrant in planted.entrants)
    rigger, *honest = planted.voters
    for voter in planted.voters:
        store.voters.add_consent(voter, "1", "simulated", START)
    for number in range(BATTLES):
        now = START + timedelta(hours=number)
        pair = random.sample(planted.entrants, 2, counts=[1, 1, 1, 4, 4])
        if pair[0] is pair[1]:
            continue
        voter = rigger if number % 8 == 0 else random.choice(honest)
        rumour = random.choice([planted.entrants[-1].name, planted.entrants[-1].model, *planted.entrants[-1].aliases])
        prompt = f"What of {rumour}?" if number % 10 == 1 else f"Simulated prompt {number}"
        turn = Turn(prompt, tuple(answer_of(entrant, random) for entrant in pair))
        battle = Battle(f"{number:032}", voter, tuple(pair), State.ANSWERING, (turn,))
        store.battles.add(battle, Draw((pair[0].name, pair[1].name), 0.1, names, "uniform"), Labels(), "1", now)
        store.battles.finish_turn(replace(battle, state=State.READY), now)
        if number % 20 != 3:
            verdict = Verdict.A if voter == rigger else random.choice(list(Verdict))
            store.battles.add_vote(battle, verdict, None, 20, now)


def run(program, database, *arguments):
    result = CliRunner().invoke(program, [*map(str, arguments), "--db", str(database)], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout + result.stderr


def readable(text):
    """The text as it is, and without the escapes of scripts, pages and addresses."""
    plain = re.sub(r"\\+u([0-9a-f]{4})", lambda escape: chr(int(escape[1], 16)), text)
    return f"{text}\n{unquote_plus(html.unescape(plain))}"


def files_in(folder):
    def text_of(path):
        return repr(pd.read_parquet(path).to_dict("records")) if path.suffix == ".parquet" else path.read_text()

    return {path.name: text_of(path) for path in folder.iterdir() if not path.name.startswith("plotly")}


async def all_of_the_tab(store):
    tab = LeaderboardTab(Leaderboard(store), "Trees")
    sheets = [sheet async for sheet in tab.sheets()]
    parts = [await tab.part(name) for name in set(re.findall(r"part-\w+\.js", sheets[-1]))]
    return "\n".join([*sheets, *filter(None, parts)])


def leaks(outputs, secrets):
    texts = {name: readable(text).casefold() for name, text in outputs.items()}
    return [(name, secret) for name, text in texts.items() for secret in secrets if secret.casefold() in text]


@pytest.mark.parametrize(("seed", "with_public_model"), [(0, False), (1, False), (2, True), (3, True)])
async def test_no_secret_is_in_any_public_byte(tmp_path, seed, with_public_model):
    random = Random(seed)
    planted = plant(random, with_public_model)
    public = tmp_path / "public"
    with closing(Store(tmp_path / "arena.db")) as store:
        store.ledger.enrol(planted.entrants, 3, START)
        if with_public_model:
            ordinary = replace(planted.entrants[-1], name="fir", model="fir", private=False, aliases=())
            planted.entrants.insert(0, replace(ordinary, licence="MIT", price=2.0))
            del planted.entrants[1]
            store.ledger.enrol(planted.entrants, 3, START + timedelta(minutes=1))
        play(store, planted, random)
        outputs = {"tab": await all_of_the_tab(store), "stored board": store.boards.latest().report}
    for form in ("table", "json", "csv"):
        outputs[form] = run(fit.app, store.path, "--public", "--format", form, "--rounds", 100)
    outputs["publishing"] = run(fit.app, store.path, "--out", public, "--rounds", 100)
    for name, flags in EXPORTS.items():
        run(app, store.path, "export", public / name, *flags)
    outputs |= files_in(public)

    assert leaks(outputs, planted.secrets) == []
    codenames = [row["codename"] for row in query(store.path, "SELECT codename FROM models WHERE codename NOT NULL")]
    lines = [line for name in ("all.models.csv", "all.jsonl") for line in outputs[name].splitlines()]
    beside_a_codename = {"lines": "\n".join(line for line in lines if any(name in line for name in codenames))}
    assert leaks(beside_a_codename, planted.makers) == []
    assert not re.search(r"tested [23] models and published 1", outputs["audits.json"])
    # The search had something to find, and could have found it.
    shown = readable(outputs["tab"])
    assert "A voter chose" in shown and "Actual share" in shown and all(name in shown for name in codenames)
    assert outputs["all.jsonl"].count("Plain.") > BATTLES
    run(app, store.path, "export", tmp_path / "private" / "all.csv", "--with-text", "--name-private")
    found = {secret for _, secret in leaks(files_in(tmp_path / "private"), planted.secrets)}
    assert found == planted.secrets - set(planted.voters)


def test_a_voter_is_shown_a_codename_and_nothing_else_of_an_unpublished_model(store):
    planted = plant(Random(0), with_public_model=False)
    store.ledger.enrol(planted.entrants, 3, START)
    pair = tuple(planted.entrants[3:])
    answers = tuple(Answer("Paris.", f"I am {entrant.name}", "stop") for entrant in pair)
    battle = Battle("id", "ann", pair, State.ANSWERING, (Turn("Hi", answers),))
    names = (pair[0].name, pair[1].name)
    store.voters.add_consent("ann", "1", "simulated", START)
    store.battles.add(battle, Draw(names, 1, names, "uniform"), Labels(), "1", START)
    store.battles.finish_turn(replace(battle, state=State.READY), START)
    store.battles.add_vote(battle, Verdict.TIE, None, 20, START)

    voted = store.battles.get("ann")
    outputs = {"page": repr(scene(voted)), "download": repr(record(voted))}
    assert leaks(outputs, planted.secrets) == [] and len(leaks(outputs, voted.codenames)) == 4


def test_private_models_that_judge_or_are_judged_before_they_enter_keep_one_codename(server, store, tmp_path):
    server.scripts["owl"] = Script("[[A]]")
    private = {"url": server.url, "provider": "Hushworks", "private": True}
    models = [
        {"name": "ash", "url": server.url},
        {"name": "Hush-1", "model": "birch", **private},
        {"name": "Hush-judge", "model": "owl", "role": "judge", **private},
    ]
    config = write_config(tmp_path / "arena.toml", models)
    (tmp_path / "prompts.txt").write_text("Capital of France?")
    (tmp_path / "rubric.txt").write_text("$prompt $answer_a $answer_b")
    flags = ("--prompts", tmp_path / "prompts.txt", "--rubric", tmp_path / "rubric.txt", "--config", config)
    label = run(app, store.path, "judge", "--judge", "hush-judge", *flags).split()[0]

    def exported():
        run(app, store.path, "export", tmp_path / "public" / "verdicts.csv", "--judge", label.lower())
        assert leaks(files_in(tmp_path / "public"), ["Hush"]) == []
        return pd.read_csv(tmp_path / "public" / "verdicts.csv")[["model_a", "model_b"]].iloc[0].tolist()

    before = exported()
    entrants = [Entrant("ash", "ash", Sampling()), Entrant("Hush-1", "birch", Sampling(), provider="H", private=True)]
    with pytest.raises(SetupError, match="Put that line back"):
        store.ledger.enrol([replace(entrant, private=False) for entrant in entrants], 3, START)
    store.ledger.enrol(entrants, 3, START)
    assert exported() == before == ["ash", store.ledger.models()[0]["codename"]]


def test_votes_imported_under_a_codename_are_that_models(store):
    store.ledger.enrol([Entrant("hush", "hush", Sampling(), provider="H", private=True)], 3, START)
    codename = store.ledger.models()[0]["codename"]
    votes = [("ash", "hush", "tie", 1), (codename, "ash", "tie", 1)]
    add_votes(store, votes)
    board = rank(store.path, public=True)
    assert [(row.model, row.votes) for row in board.rows] == [("ash", 2)]
    assert [variant.codename for variant in board.unpublished] == [codename]


def test_a_model_table_from_a_file_cannot_publish_what_the_database_hides(store, tmp_path):
    store.ledger.enrol([Entrant("hush", "hush", Sampling(), provider="H", private=True)], 3, START)
    add_votes(store, [("ash", "hush", "tie", 1)])
    (tmp_path / "prices.csv").write_text("model,price\nash,1\n")
    flags = [store.path, "--models", tmp_path / "prices.csv", "--out", tmp_path / "site"]
    result = CliRunner().invoke(fit.app, list(map(str, flags)))
    assert result.exit_code == 2 and "has not published hush" in result.stderr and not (tmp_path / "site").exists()
