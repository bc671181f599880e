"""The Battle tab: its components, and the events that connect them to the services.

Every event returns the same four plain values. Gradio rebuilds a component for each `gr.update` or skipped output,
which cost more than all else in a frame, so page.css and page.js show and enable the controls from the panel's state.
"""

import logging
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

import gradio as gr

from arena.battles import consent
from arena.battles.services import Services
from arena.errors import RefusedError
from arena.records import SIDES, Ticket, Verdict
from arena.store import ConflictError, StoreError
from arena.web.render.scene import Painter, Scene
from arena.web.render.templates import render
from arena.web.tabs.widgets import EVENT, html, pane, pane_value

Frame = tuple[Any, Any, str, str]
"""The two panes, the panel and the ticket."""
Frames = AsyncIterator[Frame]
Action = Callable[[str], Awaitable[str | None]]
"""Is given the voter, and may return a notice."""

_EXAMPLES = (
    "Explain why the sky is blue to a six-year-old.",
    "Write a Python function that checks for a palindrome.",
    "Solve 3x + 7 = 22, step by step.",
    "Write a four-line poem about a lighthouse.",
)
_VERDICTS = (
    (Verdict.A, "A is better", "vote-a"),
    (Verdict.TIE, "Tie", "vote-tie"),
    (Verdict.BOTH_BAD, "Both bad", "vote-both-bad"),
    (Verdict.B, "B is better", "vote-b"),
)
_NO_COOKIE = "The arena needs its cookie to tell your battles from other people's. Allow cookies, and reload the page."

_log = logging.getLogger(__name__)


class BattleTab:
    def __init__(self, page: gr.Blocks, services: Services) -> None:
        self._services = services
        with gr.Column(elem_id="welcome"):
            html(render("welcome.html"))
            with gr.Column(elem_id="consent-notice"):
                html(render("consent.html", notice=consent.NOTICE))
                agree = gr.Button("I agree", elem_id="consent", variant="primary")
            with gr.Row(elem_id="examples"):
                examples = {text: gr.Button(text, min_width=0) for text in _EXAMPLES}
        with gr.Row(elem_id="answers"):
            panes = [pane(side) for side in SIDES]
            report = gr.Button("Report", elem_id="report", size="sm", min_width=0)
        panel = html(elem_id="panel")
        with gr.Row(elem_id="verdicts"):
            votes = {verdict: gr.Button(label, elem_id=name, min_width=0) for verdict, label, name in _VERDICTS}
        with gr.Row(elem_id="composer"):
            new = gr.Button("New battle", elem_id="new-battle", scale=0, min_width=0)
            prompt = gr.Textbox(
                label="Your prompt",
                show_label=False,
                placeholder="Ask anything",
                elem_id="prompt",
                max_lines=6,
                min_width=0,
            )
            send = gr.Button("Send", elem_id="send", variant="primary", scale=0, min_width=0)
            stop = gr.Button("Stop", elem_id="stop", variant="stop", scale=0, min_width=0)
        ticket = gr.Textbox(visible=False)

        self.event: dict[str, Any] = EVENT | {"outputs": [*panes, panel, ticket], "postprocess": False}
        page.load(self.show, api_name="load", **self.event)
        agree.click(self._agree, api_name="consent", **self.event)
        new.click(self._leave, api_name="new_battle", **self.event)
        report.click(self._report, ticket, api_name="report", preprocess=False, **self.event)
        stop.click(self._stop, api_name="stop", queue=False, **EVENT)
        gr.on([prompt.submit, send.click], self._ask, [prompt, ticket], api_name="ask", preprocess=False, **self.event)
        for text, button in examples.items():
            button.click(self._example(text), **self.event)
        for verdict, button in votes.items():  # outside the queue, an event is one request instead of two
            name = f"vote_{verdict}"
            button.click(self._voting(verdict), ticket, api_name=name, preprocess=False, queue=False, **self.event)

    async def show(self, request: gr.Request) -> Frames:
        """Shows the voter's battle as it is."""
        async for frame in self._act(request):
            yield frame

    async def _agree(self, request: gr.Request) -> Frames:
        def agree(voter: str) -> Awaitable[None]:
            return self._services.volunteers.consent(voter, request.state.address)

        async for frame in self._act(request, agree):
            yield frame

    async def _leave(self, request: gr.Request) -> Frames:
        async for frame in self._act(request, self._services.referee.leave):
            yield frame

    async def _report(self, ticket: object, request: gr.Request) -> Frames:
        async def report(voter: str) -> str:
            await self._services.volunteers.report(voter, Ticket.parse(ticket))
            return "Thank you. The battle that you reported has gone to the maintainers."

        async for frame in self._act(request, report, "Your report"):
            yield frame

    async def _stop(self, request: gr.Request) -> None:
        await self._services.referee.stop(request.state.voter)

    async def _ask(self, prompt: object, ticket: object, request: gr.Request) -> Frames:
        def ask(voter: str) -> Awaitable[None]:
            return self._services.referee.ask(voter, Ticket.parse(ticket), prompt, request.state.address)

        async for frame in self._act(request, ask, "Your prompt", sending=True):
            yield frame

    def _example(self, prompt: str) -> Callable[..., Frames]:
        async def ask_example(request: gr.Request) -> Frames:
            async for frame in self._ask(prompt, None, request):
                yield frame

        return ask_example

    def _voting(self, verdict: Verdict) -> Callable[..., Awaitable[Frame]]:
        async def vote(ticket: object, request: gr.Request) -> Frame:
            def cast(voter: str) -> Awaitable[None]:
                return self._services.referee.vote(voter, Ticket.parse(ticket), verdict)

            frames = [frame async for frame in self._act(request, cast, "Your vote", nonce=secrets.token_hex(4))]
            return frames[-1]

        return vote

    async def _act(
        self,
        request: gr.Request,
        action: Action | None = None,
        subject: str = "That",
        sending: bool = False,
        nonce: str = "",
    ) -> Frames:
        """Carries out the voter's action, then shows their battle until it stands still.

        `subject` is what a notice calls the action, and `sending` says that it takes the text of the prompt box.
        """
        voter = request.state.voter
        painter = Painter()
        if voter is None:
            yield _frame(painter.scene(None), consented=False, notice=_NO_COOKIE, sent=False, nonce=nonce)
            return
        notice = await self._attempt(action, voter, subject) if action else None
        sent = sending and not notice
        consented = sent or self._services.volunteers.has_consented(voter)
        was_answering = False
        async for battle in self._services.turns.watch(voter):
            scene = painter.scene(battle)
            if sending and was_answering and not scene.answering:  # what was said of the prompt no longer holds
                notice = None
                sent = False
            was_answering = scene.answering
            yield _frame(scene, consented=consented, notice=notice, sent=sent, nonce=nonce)

    async def _attempt(self, action: Action, voter: str, subject: str) -> str | None:
        """Returns the action's notice, or one that says why it was not carried out."""
        try:
            return await action(voter)
        except RefusedError as refusal:
            self._services.metrics.refusals.inc()
            return str(refusal)
        except ConflictError:
            return "This battle went on in another tab."
        except StoreError as error:
            self._services.metrics.store_errors.inc()
            _log.error("%s was not saved: %s", subject, error)
            return f"{subject} was not saved, through a fault of ours. Please try again."


def _frame(scene: Scene, *, consented: bool, notice: str | None, sent: bool, nonce: str) -> Frame:
    ticket = str(scene.ticket or "")
    panel = render(
        "panel.html",
        state=(scene.state or "fresh") if consented else "new",
        ticket=ticket,
        restore=scene.unanswered_prompt,
        sent=sent,
        reveal=scene.reveal if consented else None,
        notice=notice or scene.notice,
        nonce=nonce,
    )
    return pane_value(scene.chats[0]), pane_value(scene.chats[1]), panel, ticket
