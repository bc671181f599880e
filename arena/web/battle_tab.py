"""The Battle tab: its components, and the events that connect them to the referee.

Every event returns the same four plain values. Gradio rebuilds a component for each `gr.update` or skipped output,
which cost more than all else in a frame, so page.css and page.js show and enable the controls from the panel's state.
"""

import logging
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

import gradio as gr

from arena import consent
from arena.battle import SIDES, Verdict
from arena.errors import RefusedError
from arena.referee import Referee
from arena.store import ConflictError, StoreError
from arena.web.markup import plain
from arena.web.scene import Painter, Scene
from arena.web.widgets import EVENT, html, pane, pane_value

Frame = tuple[Any, Any, str, str]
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
_WELCOME = (
    "<div><h2>Which answer is better?</h2>"
    "<p>Ask anything. Two anonymous models answer side by side; you vote, and then see who they were.</p></div>"
)
_NO_COOKIE = "The arena needs its cookie to tell your battles from other people's. Allow cookies, and reload the page."

_log = logging.getLogger(__name__)


class BattleTab:
    def __init__(self, page: gr.Blocks, referee: Referee) -> None:
        self._referee = referee
        with gr.Column(elem_id="welcome"):
            html(_WELCOME)
            with gr.Column(elem_id="consent-notice"):
                html(f"<div><h3>Before you start</h3><p>{plain(consent.NOTICE)}</p></div>")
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
        stop.click(self._halt, api_name="stop", queue=False, **EVENT)
        gr.on([prompt.submit, send.click], self._ask, [prompt, ticket], api_name="ask", preprocess=False, **self.event)
        for text, button in examples.items():
            button.click(self._example(text), **self.event)
        for verdict, button in votes.items():  # outside the queue, an event is one request instead of two
            name = f"vote_{verdict}"
            button.click(self._voting(verdict), ticket, api_name=name, preprocess=False, queue=False, **self.event)

    async def show(self, request: gr.Request) -> Frames:
        async for frame in self._act(request):
            yield frame

    async def _agree(self, request: gr.Request) -> Frames:
        async for frame in self._act(request, lambda voter: self._referee.consent(voter, request.state.address)):
            yield frame

    async def _leave(self, request: gr.Request) -> Frames:
        async for frame in self._act(request, self._referee.leave):
            yield frame

    async def _report(self, ticket: object, request: gr.Request) -> Frames:
        async def report(voter: str) -> str:
            await self._referee.report(voter, _text(ticket))
            return "Thank you. The battle that you reported has gone to the maintainers."

        async for frame in self._act(request, report, "Your report"):
            yield frame

    async def _halt(self, request: gr.Request) -> None:
        await self._referee.stop(request.state.voter)

    async def _ask(self, prompt: object, ticket: object, request: gr.Request) -> Frames:
        def ask(voter: str) -> Awaitable[None]:
            return self._referee.ask(voter, _text(ticket), prompt, request.state.address)

        async for frame in self._act(request, ask, "Your prompt", sending=True):
            yield frame

    def _example(self, prompt: str) -> Callable[..., Frames]:
        async def ask_example(request: gr.Request) -> Frames:
            async for frame in self._ask(prompt, "", request):
                yield frame

        return ask_example

    def _voting(self, verdict: Verdict) -> Callable[..., Awaitable[Frame]]:
        async def vote(ticket: object, request: gr.Request) -> Frame:
            frames = self._act(request, lambda voter: self._referee.vote(voter, _text(ticket), verdict), "Your vote")
            a, b, panel, ticket = [frame async for frame in frames][-1]
            return a, b, f"{panel}<!--{secrets.token_hex(4)}-->", ticket  # page.js waits for the panel to change

        return vote

    async def _act(
        self, request: gr.Request, action: Action | None = None, subject: str = "That", sending: bool = False
    ) -> Frames:
        """Carries out the voter's action, then shows their battle until it stands still."""
        voter, notice, painter = request.state.voter, None, Painter()
        if voter is None:
            yield _frame(painter.scene(None), False, _NO_COOKIE)
            return
        try:
            notice = await action(voter) if action else None
        except RefusedError as refusal:
            self._referee.metrics.refusals.inc()
            notice = str(refusal)
        except ConflictError:
            notice = "This battle went on in another tab."
        except StoreError as error:
            self._referee.metrics.store_errors.inc()
            _log.error("%s was not saved: %s", subject, error)
            notice = f"{subject} was not saved, through a fault of ours. Please try again."
        sent = sending and not notice
        consented = sent or self._referee.has_consented(voter)
        streaming = False
        async for battle in self._referee.watch(voter):
            shown = painter.scene(battle)
            if streaming and sending and not shown.answering:
                notice, sent = None, False
            streaming = shown.answering
            yield _frame(shown, consented, notice, sent)


def _text(value: object) -> str:
    return value if isinstance(value, str) and value.isascii() else ""


def _frame(shown: Scene, consented: bool, notice: str | None, sent: bool = False) -> Frame:
    state = (shown.state or "fresh") if consented else "new"
    # page.js empties the box once its prompt is sent, and puts back one that got no answer.
    box = f'data-restore="{plain(shown.unanswered_prompt)}"' if shown.unanswered_prompt else "data-sent" * sent
    notice = notice or shown.notice
    parts = (
        f'<div id="reveal" role="status">{shown.reveal}</div>' if shown.reveal and consented else "",
        f'<p id="notice" role="alert">{plain(notice)}</p>' if notice else "",
    )
    panel = f'<div data-state="{state}" data-ticket="{shown.ticket}" {box}>{"".join(parts)}</div>'
    return pane_value(shown.chats[0]), pane_value(shown.chats[1]), panel, shown.ticket
