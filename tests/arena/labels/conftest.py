import tomllib
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import pandas as pd
import pytest

from arena.errors import SetupError
from arena.exchange.import_rows import as_rows
from arena.labelling.encoder import Encoder
from arena.labelling.labeller import Labeller
from arena.labelling.needs import check_can_label
from arena.labels.examples import Examples
from arena.models.entrant import Entrant
from arena.records import Answer, Battle, Draw, Labels, State, Turn, Verdict
from arena.store.imports import Draft
from serving.chat import Sampling
from tests.support.commands import query
from tests.support.labels import Remembering

NOW = datetime(2026, 1, 31, tzinfo=UTC)
SUBJECTS = tomllib.loads(Path(__file__).with_name("subjects.toml").read_text())
OWN = {"baking": SUBJECTS["bread"][:3], "pets": SUBJECTS["dogs"][:3]}
FIRST_LABELS = Labels("advice", "tf-idf:first", "en", "py3langid-142")


@pytest.fixture(scope="session")
def encoder(unavailable):
    """The real model."""
    remembering = Remembering(Encoder())
    try:
        check_can_label()
        remembering.meanings(["Hello"])
    except SetupError as error:
        unavailable(str(error))
    return remembering


class Stage:
    """A database that is given simulated battles, and labels them."""

    def __init__(self, store, encoder):
        self.store = store
        self.encoder = encoder
        self.entrants = (Entrant("ash", "ash", Sampling()), Entrant("birch", "birch", Sampling()))
        self._numbers = count()
        store.ledger.enrol(self.entrants, 3, NOW)

    def vote(self, prompt, voter=None, labels=FIRST_LABELS, excluded=None):
        """Returns the battle's id. By default its voter is new."""
        number = next(self._numbers)
        voter = voter or f"voter-{number}"
        turn = Turn(prompt, (Answer("Simulated", finish_reason="stop"),) * 2)
        battle = Battle(f"{number:032}", voter, self.entrants, State.READY, (turn,))
        self.store.voters.add_consent(voter, "1", "simulated", NOW)
        self.store.battles.add(battle, Draw(("ash", "birch"), 1, ("ash", "birch"), "uniform"), labels, "1", NOW)
        self.store.battles.add_vote(battle, Verdict.A, excluded, 20, NOW)
        return battle.id

    def bring(self, **columns):
        """Imports simulated votes in place of any earlier ones."""
        table = pd.DataFrame(columns).assign(model_a="ash", model_b="birch", winner="tie", count=1)
        draft = Draft("simulated", "votes.csv")
        with self.store.imports.editing() as editor:
            editor.add(draft, as_rows(table, draft.source))
            editor.publish(draft, editor.live(), NOW)

    async def label(self, own=OWN, advance=lambda _: None, **scope):
        labeller = Labeller(Examples.of(own), self.encoder)
        return await labeller.label(self.store, labeller.scope(**scope), advance)

    def column(self, name, view="vote_log"):
        return [row[name] for row in query(self.store.path, f"SELECT {name} FROM {view}")]


@pytest.fixture
def stage(store, encoder):
    return Stage(store, encoder)
