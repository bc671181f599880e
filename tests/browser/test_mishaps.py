"""No conversation is lost, and no vote lands on answers unseen."""

import socket
import socketserver
import threading
from contextlib import suppress

import pytest
from playwright.sync_api import expect

from tests.support.commands import eventually
from tests.support.proxy import relay
from tests.support.scripted import Script
from tests.support.visitor import Visitor

COUNTING = " ".join(f"w{number}" for number in range(200))


class Cable(socketserver.ThreadingTCPServer):
    """Passes connections on to a port of this machine, unless it has been pulled."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), None)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.is_pulled = False
        self._port = port
        self._connections = []

    def finish_request(self, connection, _):
        if not self.is_pulled:
            self._connections.append(connection)
            with suppress(OSError), socket.create_connection(("127.0.0.1", self._port)) as onward:
                relay(connection, onward)

    def pull(self):
        self.is_pulled = True
        for connection in self._connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def cable(arena):
    with Cable(arena.port) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield running
        running.shutdown()


def votes_on(arena, prompt):
    return arena.query("SELECT turn, stopped_turns FROM vote_log WHERE prompt LIKE ?", f"{prompt}%")


def test_a_follow_up_that_is_stopped_leaves_the_turns_before_it_to_vote_on(arena, script, visit):
    ann = visit(arena.url).agree()
    ann.ask("Stopped later")
    ann.ask("Two")
    script(Script(COUNTING, pause=0.3), Script(COUNTING, pause=0.3))
    ann.send("Three")
    expect(ann["answer-a"]).to_contain_text("w1")
    ann["stop"].click()
    expect(ann["notice"]).to_contain_text("vote on the first 2 turns")
    expect(ann["answer-b"]).to_contain_text("not part of the vote")
    ann["vote-a"].click()
    expect(ann["reveal"]).to_be_visible()
    assert votes_on(arena, "Stopped later") == [{"turn": 2, "stopped_turns": 1}]


def test_one_that_fails_is_retried_in_the_same_conversation(arena, models, script, visit):
    ann = visit(arena.url).agree()
    ann.ask("Failed later")
    script(Script(COUNTING, die_after=3))
    ann.send("Two")
    expect(ann["notice"]).to_contain_text("could not answer")
    expect(ann["prompt"]).to_have_value("Two")
    script(Script("Mended."), Script("Mended!"))
    ann["prompt"].fill("Two, and a draft")
    ann["retry"].click()
    expect(ann["answer-a"]).to_contain_text("Mended")
    expect(ann["answer-a"].locator(".asked")).to_have_text(["Failed later", "Two"])
    expect(ann["prompt"]).to_have_value("Two, and a draft")
    ann["vote-b"].click()
    expect(ann["reveal"]).to_be_visible()
    assert votes_on(arena, "Failed later") == [{"turn": 2, "stopped_turns": 0}]


def test_answers_pick_up_after_the_network_drops(script, visit, cable):
    is_back = threading.Event()
    script(*[Script(COUNTING, pause=0.02, last_token_waits_for=is_back)] * 2)
    ann = visit(cable.url).agree()
    ann.send("Count")
    expect(ann["answer-a"]).to_contain_text("w5")
    cable.pull()
    expect(ann["notice"]).to_contain_text("connection was lost")
    ann["prompt"].fill("A draft")
    cable.is_pulled = False
    expect(ann["notice"]).to_be_hidden()
    is_back.set()
    expect(ann["vote-a"]).to_be_enabled()
    expect(ann["answers"].locator(".answer")).to_have_text([COUNTING] * 2)
    expect(ann["prompt"]).to_have_value("A draft")


def test_they_pick_up_after_the_page_was_left_for_longer_than_an_unopened_stream_lasts(arena, script, visit):
    is_back = threading.Event()
    script(*[Script(COUNTING, last_token_waits_for=is_back)] * 2)
    ann = visit(arena.url).agree()
    ann.send("Count")
    expect(ann["answer-a"]).to_contain_text("w5")
    ann.page.goto("about:blank")
    ann.page.wait_for_timeout(12_000)
    ann.page.go_back()
    expect(ann["stop"]).to_be_visible()
    is_back.set()
    expect(ann["vote-a"]).to_be_enabled()
    expect(ann["answers"].locator(".answer")).to_have_text([COUNTING] * 2)


def test_a_prompt_and_a_vote_that_did_not_get_through_are_asked_for_again(arena, script, visit, cable):
    ann = visit(cable.url).agree()
    ann.ask("Unplugged")
    cable.pull()
    ann.send("My next question")
    expect(ann["notice"]).to_contain_text("Your prompt is still here")
    ann["vote-a"].click()
    expect(ann["notice"]).to_contain_text("vote again")
    cable.is_pulled = False
    ann.page.reload()
    expect(ann["prompt"]).to_have_value("My next question")
    ann["vote-a"].click()
    eventually(lambda: votes_on(arena, "Unplugged"))


def test_a_double_click_in_an_old_tab_is_no_vote_on_what_another_tab_did(arena, script, visit):
    old = visit(arena.url).agree()
    old.ask("Two tabs")
    new = Visitor(old.page.context, arena.url)
    new.ask("A turn that the old tab has not seen")
    old["vote-a"].dblclick(delay=150)
    expect(old["notice"]).to_contain_text("went on in another tab")
    expect(old["answer-a"].get_by_text("has not seen")).to_be_in_viewport()

    new["new-battle"].click()
    expect(new["examples"]).to_be_visible()
    new.ask("Two tabs again")
    old["vote-a"].dblclick(delay=150)
    expect(old["notice"]).to_contain_text("is over")
    assert votes_on(arena, "Two tabs") == []

    old.ask("The old tab's own")
    for tab, prompt in ((new, "Two tabs again"), (old, "The old tab's own")):
        tab.page.reload()
        expect(tab["answer-a"].locator(".asked")).to_have_text([prompt])
        tab["vote-b"].click()
        expect(tab["reveal"]).to_be_visible()
        assert len(votes_on(arena, prompt)) == 1


def test_starting_afresh_in_a_new_tab_leaves_the_first_its_battle(arena, script, visit):
    first = visit(arena.url).agree()
    first.ask("Mine")
    second = Visitor(first.page.context, arena.url)
    second["new-battle"].click()
    expect(second["examples"]).to_be_visible()
    second.page.reload()
    expect(second["examples"]).to_be_visible()
    first["vote-a"].click()
    expect(first["reveal"]).to_be_visible()


def test_an_example_spares_a_draft_and_enter_during_an_answer_says_why_not(arena, script, visit):
    has_been_told = threading.Event()
    script(Script("One two", last_token_waits_for=has_been_told))
    ann = visit(arena.url).agree()
    ann["prompt"].fill("My own question")
    ann.page.get_by_role("button", name="lighthouse").click()
    expect(ann["stop"]).to_be_visible()
    ann["prompt"].press("Enter")
    expect(ann["notice"]).to_contain_text("Wait until both answers are complete")
    has_been_told.set()
    expect(ann["notice"]).to_be_hidden()
    expect(ann["prompt"]).to_have_value("My own question")
