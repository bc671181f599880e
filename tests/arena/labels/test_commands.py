"""`arena label` and labelling in the background, as a maintainer runs them."""

import json
import os
import sys
from contextlib import closing

import pandas as pd
import psutil
import pytest

from arena.store import Store
from tests.arena.labels.conftest import OWN, SUBJECTS, Stage
from tests.support.commands import eventually, query, run, write_config
from tests.support.forked import ForkedArena, run_arena
from tests.support.scripted import Script
from tests.support.site import files_of
from tests.support.tab import Tab

CATEGORIES = "[categories]\n" + "".join(f"{name} = {json.dumps(prompts)}\n" for name, prompts in OWN.items())
LABELLING_SECONDS = 400  # it gets only the time that other tests leave


def configure(folder, server, head=CATEGORIES):
    write_config(folder / "arena.toml", [{"name": name, "url": server.url} for name in server.scripts], head)


def arena(folder, *arguments, status=0):
    result = run_arena(*arguments, cwd=folder)
    assert result.returncode == status, result.stderr
    return result.stdout + result.stderr


def test_imported_prompts_get_boards_topics_and_export_columns(tmp_path, server, encoder):
    def titles(question):
        return Script('"Home baking"' if "bread" in question else "Subject: dogs")

    server.scripts["ash"] = titles
    configure(tmp_path, server)
    prompts = [*SUBJECTS["bread"], *SUBJECTS["dogs"], "Is my dog Zorblatt too fat?"] * 3
    votes = pd.DataFrame({"prompt": prompts, "model_a": "elm", "model_b": "fir", "source": "simulated"})
    votes.assign(winner=["model_a", "model_b", "tie"] * 33, voter=votes.index).to_csv(tmp_path / "votes.csv")
    arena(tmp_path, "import", "votes.csv", "--source", "simulated")

    output = arena(tmp_path, "label", "--name-with", "ash")
    assert "Labelled 99 battles." in output
    assert "ash gave nothing that is fit to be a title for 1 topic." in output
    assert "zorblatt" not in json.dumps(server.requests).lower()

    arena(tmp_path, "export", "out.csv")
    exported = pd.read_csv(tmp_path / "out.csv")
    assert exported["category"].value_counts().to_dict() == {"pets": 51, "baking": 48}
    assert set(exported.groupby(["category", "topic"]).groups) == {("pets", "dog"), ("baking", "Home baking")}
    arena(tmp_path, "publish", "site")
    page = files_of(tmp_path / "site")["index.html"]
    assert "Category: pets" in page and "Home baking" in page

    (tmp_path / "arena.toml").unlink()
    assert "such as baking and pets, and there is no arena.toml" in arena(tmp_path, "label", status=2)
    (tmp_path / "arena.toml").write_text(CATEGORIES)
    assert "Home baking" not in arena(tmp_path, "label", "--drop-titles")
    assert "until `arena label`" in arena(tmp_path, "import", "votes.csv", "--source", "simulated", "--replace")


def test_a_model_that_cannot_be_downloaded_is_one_message(tmp_path, store, encoder):
    Stage(store, encoder).vote("Hello")
    environment = os.environ | {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    result = run("arena", "label", "--db", store.path, cwd=tmp_path, env=environment)
    assert result.returncode == 2
    assert "Error: Could not download sentence-transformers/" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_maintainer_sets_a_label_and_sees_who_did(tmp_path, encoder):
    with closing(Store(tmp_path / "data" / "arena.db")) as store:
        battle = Stage(store, encoder).vote("Hello")
    assert "Give --category" in arena(tmp_path, "battles", "label", battle, status=2)
    assert "one line" in arena(tmp_path, "battles", "label", battle, "--category", "a\nb", status=2)
    arena(tmp_path, "battles", "label", battle, "--category", "greetings")
    shown = json.loads(arena(tmp_path, "battles", "show", battle, "--format", "json"))
    assert (shown["category"], shown["category_by"], shown["language"]) == ("greetings", "maintainer", "en")
    arena(tmp_path, "battles", "label", battle, "--clear")
    assert "advice" in arena(tmp_path, "battles", "show", battle)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads a process's libraries and its threads' priorities")
@pytest.mark.usefixtures("encoder")
async def test_a_live_arena_labels_in_another_process_only_while_it_is_asked_to(tmp_path, server):
    def labellers():
        children = psutil.Process(running.process.pid).children()
        return [child for child in children if "arena.labelling.watch" in child.cmdline()]

    def categories():
        return [row["category"] for row in query(running.database, "SELECT category FROM battle_log")]

    configure(tmp_path, server)
    with ForkedArena(tmp_path) as running:
        async with Tab(running.url) as tab:
            await tab.post("consent")
            await tab.ask("Как приучить собаку к командам?")
        assert (categories(), labellers()) == (["other"], [])

        configure(tmp_path, server, f"{CATEGORIES}[labels]\nbackground = true\n")
        arena(tmp_path, "reload")
        eventually(lambda: categories() == ["pets"], LABELLING_SECONDS)
        assert not any("torch" in region.path for region in psutil.Process(running.process.pid).memory_maps())

        (labeller,) = labellers()
        policies = {os.sched_getscheduler(thread.id) for thread in labeller.threads()}
        assert policies == {os.SCHED_IDLE, os.SCHED_OTHER}  # of the model, and of the writes
        running.process.kill()
        eventually(lambda: not labeller.is_running() or labeller.status() == psutil.STATUS_ZOMBIE, LABELLING_SECONDS)
