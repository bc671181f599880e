"""The Battle tab: its components, and the events that connect them to the referee."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

import gradio as gr

from arena import consent
from arena.battle import SIDES, State, Verdict
from arena.errors import RefusedError
from arena.referee import Referee
from arena.store import ConflictError, StoreError
from arena.web.markup import plain
from arena.web.scene import Scene, scene
from arena.web.widgets import EVENT, html, pane

Updates = dict[Any, Any]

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
        self._lay_out()
        self._connect(page)

    def _lay_out(self) -> None:
        with gr.Column(elem_id="welcome") as self._welcome:
            html(_WELCOME)
            with gr.Column(elem_id="consent-notice", visible=False) as self._consent_notice:
                html(f"<div><h3>Before you start</h3><p>{plain(consent.NOTICE)}</p></div>")
                self._consent = gr.Button("I agree", elem_id="consent", variant="primary")
            with gr.Row(elem_id="examples", visible=False) as self._examples:
                self._example_buttons = {text: gr.Button(text, min_width=0) for text in _EXAMPLES}
        with gr.Row(elem_id="answers", visible=False) as self._answers:
            self._panes = [pane(side) for side in SIDES]
        self._reveal = html(elem_id="reveal", visible=False)
        self._notice = html(elem_id="notice", visible=False)
        with gr.Row(elem_id="verdicts", visible=False) as self._verdicts:
            self._votes = {verdict: gr.Button(label, elem_id=name, min_width=0) for verdict, label, name in _VERDICTS}
        with gr.Row(elem_id="composer", visible=False) as self._composer:
            self._new = gr.Button("New battle", elem_id="new-battle", visible=False, scale=0, min_width=0)
            self._prompt = gr.Textbox(label="Your prompt", show_label=False, elem_id="prompt", max_lines=6, min_width=0)
            self._send = gr.Button("Send", elem_id="send", variant="primary", scale=0, min_width=0)
            self._stop = gr.Button("Stop", elem_id="stop", variant="stop", visible=False, scale=0, min_width=0)
        self._ticket = gr.Textbox(visible=False)

    def _connect(self, page: gr.Blocks) -> None:
        outputs = [
            *(self._welcome, self._consent_notice, self._examples, self._answers, *self._panes, self._reveal),
            *(self._notice, self._verdicts, *self._votes.values(), self._composer, self._new, self._prompt),
            *(self._send, self._stop, self._ticket),
        ]
        event: dict[str, Any] = EVENT | {"outputs": outputs}
        page.load(self._load, api_name="load", **event)
        self._consent.click(self._agree, api_name="consent", **event)
        self._new.click(self._leave, api_name="new_battle", **event)
        self._stop.click(self._halt, api_name="stop", **EVENT)
        gr.on([self._prompt.submit, self._send.click], self._ask, [self._prompt, self._ticket], api_name="ask", **event)
        for text, button in self._example_buttons.items():
            button.click(self._example(text), **event)
        for verdict, button in self._votes.items():
            button.click(self._voting(verdict), self._ticket, api_name=f"vote_{verdict}", **event)

    async def _load(self, request: gr.Request) -> AsyncIterator[Updates]:
        async for updates in self._act(request):
            yield updates

    async def _agree(self, request: gr.Request) -> AsyncIterator[Updates]:
        async for updates in self._act(request, self._referee.consent):
            yield updates

    async def _leave(self, request: gr.Request) -> AsyncIterator[Updates]:
        async for updates in self._act(request, self._referee.leave):
            yield updates

    async def _halt(self, request: gr.Request) -> None:
        await self._referee.stop(request.state.voter)

    async def _ask(self, prompt: str, ticket: str, request: gr.Request) -> AsyncIterator[Updates]:
        async for updates in self._act(request, lambda v: self._referee.ask(v, ticket or "", prompt), sent=True):
            yield updates

    def _example(self, prompt: str) -> Callable[..., AsyncIterator[Updates]]:
        async def ask_example(request: gr.Request) -> AsyncIterator[Updates]:
            async for updates in self._ask(prompt, "", request):
                yield updates

        return ask_example

    def _voting(self, verdict: Verdict) -> Callable[..., AsyncIterator[Updates]]:
        async def vote(ticket: str, request: gr.Request) -> AsyncIterator[Updates]:
            async for updates in self._act(
                request, lambda v: self._referee.vote(v, ticket or "", verdict), "Your vote"
            ):
                yield updates

        return vote

    async def _act(
        self,
        request: gr.Request,
        action: Callable[[str], Awaitable[None]] | None = None,
        subject: str = "That",
        sent: bool = False,
    ) -> AsyncIterator[Updates]:
        """Carries out the voter's action, then shows their battle until it stands still."""
        voter, notice = request.state.voter, ""
        if voter is None:
            yield self._show_notice(_NO_COOKIE)
            return
        try:
            try:
                if action:
                    await action(voter)
            except RefusedError as refusal:
                notice = str(refusal)
            except ConflictError:
                notice = "This battle went on in another tab."
            sent = sent and not notice
            consented = await self._referee.has_consented(voter)
            streaming = False
            async for battle in self._referee.watch(voter):
                shown = scene(battle)
                if streaming and shown.state is State.ANSWERING:
                    yield dict(zip(self._panes, shown.chats, strict=True))
                    continue
                updates = self._show(shown, consented, notice)
                if sent and not shown.unanswered_prompt:
                    updates[self._prompt]["value"] = ""
                yield updates
                streaming, notice, sent = True, "", False
        except StoreError as error:
            _log.error("The database refused a request: %s", error)
            yield self._show_notice(f"{subject} was not saved, through a fault of ours. Please try again.")

    def _show(self, shown: Scene, consented: bool, notice: str) -> Updates:
        state = shown.state
        is_open, answering, voted = bool(state and state.is_open), state is State.ANSWERING, state is State.VOTED
        placeholder = "Ask a follow-up" if is_open else "Ask anything"
        return {
            self._welcome: gr.update(visible=state is None or not consented),
            self._consent_notice: gr.update(visible=not consented),
            self._examples: gr.update(visible=consented),
            self._answers: gr.update(visible=state is not None and consented),
            **{p: gr.update(value=c, label=t) for p, c, t in zip(self._panes, shown.chats, shown.labels, strict=True)},
            self._reveal: gr.update(value=shown.reveal, visible=voted and consented),
            self._verdicts: gr.update(visible=is_open and consented),
            **{button: gr.update(interactive=state is State.READY) for button in self._votes.values()},
            self._composer: gr.update(visible=consented),
            self._new: gr.update(visible=bool(state) and not answering, variant="primary" if voted else "secondary"),
            self._prompt: gr.update(placeholder=placeholder),
            self._send: gr.update(visible=not answering, variant="secondary" if voted else "primary"),
            self._stop: gr.update(visible=answering),
            self._ticket: shown.ticket,
            **self._show_notice(notice or shown.notice, shown.unanswered_prompt),
        }

    def _show_notice(self, text: str, prompt: str | None = None) -> Updates:
        """page.js puts `prompt` back in the box, since only it can know that the box is empty."""
        notice = f'<p role="alert" data-prompt="{plain(prompt or "")}">{plain(text)}</p>'
        return {self._notice: gr.update(value=text and notice, visible=bool(text))}
