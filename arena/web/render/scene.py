"""Turns a battle into what a page shows of it."""

from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from arena.records import SIDES, Answer, Battle, State
from arena.web.markdown import markdown
from arena.web.render.templates import render
from serving.toolkit import Failure

FRESH = "fresh"  # the state of a page that has no battle
UNCONSENTED = "new"


@dataclass(frozen=True)
class Scene:
    """All that a page is sent. Pairs are in the order of `SIDES`, and text is HTML unless it says otherwise."""

    state: str
    panel: str
    ticket: str = ""
    battle: str | None = None
    headings: tuple[str, ...] = ()
    turns: list[dict[str, Any]] = field(default_factory=list)
    covered: int = 0  # turns, by a vote
    unanswered: str | None = None  # the plain text of a prompt that can be sent again
    reported: bool = False
    refused: bool = False  # the request was not carried out


def scene(battle: Battle | None, *, held: int = 0, notice: str | None = None, consented: bool = True) -> Scene:
    """`held` is the number of the last finished turn that the page has. Those up to it are listed, but not rendered."""
    if battle is None or not consented:
        state = FRESH if consented else UNCONSENTED
        return Scene(state, _panel(state, None, notice))
    return Scene(
        state=battle.state,
        panel=_panel(battle.state, battle, notice),
        ticket=str(battle.ticket),
        battle=battle.id,
        headings=tuple(_heading(battle, side) for side in (0, 1)),
        turns=[_turn(battle, number, held) for number in shown_turns(battle)],
        covered=len(battle.conversation),
        unanswered=_unanswered(battle),
        reported=battle.reported,
    )


def shown_turns(battle: Battle) -> list[int]:
    """The turns' numbers, from 1. One that was dropped shows only until the next is asked."""
    return [number for number, turn in enumerate(battle.turns, 1) if not turn.dropped or number == len(battle.turns)]


def is_whole(battle: Battle, number: int) -> bool:
    """Whether this turn ran to its end."""
    turn = battle.turns[number - 1]
    is_last = number == len(battle.turns)
    if turn.dropped or (is_last and battle.state in {State.ANSWERING, State.FAILED, State.STOPPED}):
        return False
    return all(answer.finish_reason for answer in turn.answers)


def visible_answers(battle: Battle, number: int) -> tuple[Answer, Answer]:
    """Unfinished answers are cut to one length, or the longer would show which model was faster, or which failed."""
    a, b = battle.turns[number - 1].answers
    if is_whole(battle, number):
        return a, b
    length = min(len(a.text), len(b.text))
    return Answer(a.text[:length]), Answer(b.text[:length])


def remarks(answer: Answer, dropped: bool = False) -> str:
    """What is said under an answer that is empty, or was cut off."""
    return render("remarks.html", ending=answer.finish_reason, is_empty=not answer.text.strip(), dropped=dropped)


def _turn(battle: Battle, number: int, held: int) -> dict[str, Any]:
    answers = visible_answers(battle, number)
    turn: dict[str, Any] = {"number": number}
    if number > held:
        turn["html"] = [_exchange(battle, number, answer) for answer in answers]
    turn["reasoning"] = [_reasoning(battle, side, answer) for side, answer in enumerate(answers)]
    return turn


def _exchange(battle: Battle, number: int, answer: Answer) -> str:
    turn = battle.turns[number - 1]
    if battle.state is State.ANSWERING and number == len(battle.turns):
        return render("turn.html", prompt=turn.prompt, answer=None, dropped=False)
    html = markdown(answer.text) + remarks(answer, dropped=bool(turn.dropped))
    return render("turn.html", prompt=turn.prompt, answer=Markup(html), dropped=bool(turn.dropped))


def _reasoning(battle: Battle, side: int, answer: Answer) -> str:
    reasoning = answer.reasoning.strip()
    if not reasoning or not battle.identity(side).shows_reasoning:
        return ""
    return render("reasoning.html", reasoning=reasoning)


def _heading(battle: Battle, side: int) -> str:
    return render("heading.html", side=SIDES[side], name=battle.identity(side).name)


def _unanswered(battle: Battle) -> str | None:
    if battle.state in {State.ANSWERING, State.VOTED} or is_whole(battle, len(battle.turns)):
        return None
    return battle.turns[-1].prompt


def _panel(state: str, battle: Battle | None, notice: str | None) -> str:
    """The notice or the reveal, under the answers."""
    if battle is None:
        return render("panel.html", state=state, battle=None, notice=notice)
    return render(
        "panel.html",
        state=state,
        battle=battle,
        notice=notice,
        can_retry=_unanswered(battle) is not None,
        too_long=any(answer.failure is Failure.TOO_LONG for answer in battle.turns[-1].answers),
    )
