"""Turns a battle into what the Battle tab shows."""

from dataclasses import dataclass
from functools import lru_cache

from markupsafe import Markup

from arena.records import SIDES, Answer, Battle, State, Ticket
from arena.web.render.markup import Draft, markdown
from arena.web.render.templates import render
from serving.toolkit import Failure

_NOTICES = {
    State.FAILED: "One of the models could not answer, so this battle counts for nobody. "
    "Send your prompt again for a new pair.",
    State.STOPPED: "Stopped. This battle counts for nobody.",
    State.ABANDONED: "This battle was left unfinished, so it counts for nobody. Send a prompt to start a new one.",
}
_TOO_LONG = "This conversation is too long for these models, so it counts for nobody. Try again with less."

Chat = list[tuple[str, str]]  # role and HTML


@dataclass(frozen=True)
class Scene:
    state: State | None  # None before the first prompt
    chats: tuple[Chat, Chat]
    ticket: Ticket | None = None
    notice: str = ""
    reveal: Markup | None = None
    unanswered_prompt: str | None = None

    @property
    def answering(self) -> bool:
        return self.state is State.ANSWERING


class Painter:
    """Makes one page's scenes. It remembers the settled part of each streaming answer, and nothing else."""

    def __init__(self) -> None:
        self._drafts = (Draft(), Draft())

    def scene(self, battle: Battle | None) -> Scene:
        if battle is None:
            return Scene(None, ([], []))
        chats = (self._chat(battle, 0), self._chat(battle, 1))
        if battle.state.is_open:
            return Scene(battle.state, chats, battle.ticket)
        if battle.state is State.VOTED:
            return Scene(battle.state, chats, battle.ticket, reveal=_reveal(battle))
        last_turn = battle.turns[-1]
        too_long = any(answer.failure is Failure.TOO_LONG for answer in last_turn.answers)
        return Scene(
            battle.state,
            chats,
            battle.ticket,
            notice=_TOO_LONG if too_long else _NOTICES[battle.state],
            unanswered_prompt=None if _is_answered(battle) else last_turn.prompt,
        )

    def _chat(self, battle: Battle, side: int) -> Chat:
        shows_reasoning = battle.identity(side).shows_reasoning
        chat = []
        for number, turn in enumerate(battle.turns, 1):
            answer = turn.answers[side]
            if number < len(battle.turns) or _is_answered(battle):
                html = _answer(answer, shows_reasoning)
            elif battle.state is State.ANSWERING:
                html = render("draft.html", body=Markup(self._drafts[side].render(answer.text)))
            else:
                html = _answer(Answer(visible_answers(battle)[-1][side]), shows_reasoning=False)
            chat.append(("user", _prompt(turn.prompt)))
            chat.append(("assistant", html))
        return chat


def visible_answers(battle: Battle) -> list[tuple[str, str]]:
    """Each turn's two texts. Unfinished ones are cut to one length, or the longer would show which was faster."""
    *earlier, (a, b) = [(turn.answers[0].text, turn.answers[1].text) for turn in battle.turns]
    if _is_answered(battle):
        return [*earlier, (a, b)]
    length = min(len(a), len(b))
    return [*earlier, (a[:length], b[:length])]


def _is_answered(battle: Battle) -> bool:
    """Whether the last turn ran to its end."""
    cut_off = battle.state in {State.ANSWERING, State.FAILED, State.STOPPED}
    return not cut_off and all(answer.finish_reason for answer in battle.turns[-1].answers)


@lru_cache(maxsize=512)  # it is drawn again with every frame
def _prompt(prompt: str) -> str:
    return render("prompt.html", prompt=prompt)


def _answer(answer: Answer, shows_reasoning: bool) -> str:
    reasoning = answer.reasoning.strip() if shows_reasoning else ""
    return render("answer.html", body=Markup(markdown(answer.text)), ending=answer.finish_reason, reasoning=reasoning)


def _reveal(battle: Battle) -> Markup:
    identities = {name: battle.identity(side) for side, name in enumerate(SIDES)}
    return Markup(render("reveal.html", identities=identities, verdict=battle.verdict, excluded=battle.excluded))
