"""A program written against a release finds today all that it relied on."""

import json
import math

import pytest

from tests.promises import surface
from tests.promises.releases import command, scripted_models

CHANGED = {
    f"export --layout preference --with-text: JSON Lines[*][{name}] is text"
    for name in ("prompt", "chosen", "rejected")
}
"""What no longer holds, on purpose. These are lists of messages, since TRL trains on text without the chat template."""


@pytest.fixture
def recorded(release):
    return json.loads((release / "surface.json").read_text())


@pytest.fixture
def inputs(release, folder):
    surface.prepare(release, folder)


def assert_kept(released, today):
    assert released
    lost = [fact for fact in released if fact not in today and fact not in CHANGED]
    assert not lost, "\n".join(["These held in the release, and no longer do:", *lost])


def bounds(least, greatest):
    return (-math.inf if least is None else least, math.inf if greatest is None else greatest)


def test_every_command_keeps_its_arguments_flags_choices_and_defaults(recorded):
    assert_kept(recorded["commands"], surface.commands())


def test_no_numeric_flag_has_a_narrower_range(recorded):
    today = surface.ranges()
    for flag, released in recorded["ranges"].items():
        old_least, old_greatest = bounds(*released)
        least, greatest = bounds(*today[flag])
        assert least <= old_least, flag
        assert greatest >= old_greatest, flag


def test_every_public_name_keeps_its_signature(recorded):
    assert_kept(recorded["names"], surface.names())


def test_returned_objects_keep_their_attributes_and_methods(recorded, inputs):
    assert_kept(recorded["objects"], surface.objects())


def test_json_output_keeps_its_keys(recorded, inputs):
    assert_kept(recorded["json_keys"], surface.json_keys())


def test_views_and_written_files_keep_their_columns(recorded, inputs):
    assert_kept(recorded["columns"], surface.columns())


async def test_the_arena_keeps_its_routes_events_element_ids_and_metrics(recorded, served):
    arena, metrics_url = served
    assert_kept(recorded["web"], await surface.web(arena.url, metrics_url))


def test_a_config_with_every_released_key_is_accepted(inputs, folder, monkeypatch):
    monkeypatch.setenv("SCRIPTED_API_KEY", "not-a-secret")
    (folder / "prompts.txt").write_text("Name a tree.\n")
    # `arena judge` checks the whole config but starts only the models that it needs, so no engine is launched.
    with scripted_models(folder / "every-key.toml") as server:
        command("arena judge --config every-key.toml --db new.db --judge referee --prompts prompts.txt")
    assert {request["model"] for request in server.requests} == {"ash", "birch", "referee"}
