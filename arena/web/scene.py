"""Turns a battle into what the page shows. Nothing else decides what a voter may see."""

from dataclasses import dataclass

from arena.battle import SIDES, Answer, Battle, State, Verdict
from arena.exclusions import Exclusion
from arena.web.markup import Draft, markdown, plain
from serving.toolkit import Ending, Failure

_NOTICES = {
    State.FAILED: "One of the models could not answer, so this battle counts for nobody. "
    "Send your prompt again for a new pair.",
    State.STOPPED: "Stopped. This battle counts for nobody.",
    State.ABANDONED: "This battle was left unfinished, so it counts for nobody. Send a prompt to start a new one.",
}
_VERDICTS = {
    Verdict.A: "You preferred A.",
    Verdict.B: "You preferred B.",
    Verdict.TIE: "You called it a tie.",
    Verdict.BOTH_BAD: "You found both bad.",
}
_EXCLUSIONS: dict[str, str] = {
    Exclusion.NAMED_ITSELF: "an answer gave away its model or maker",
    Exclusion.TOO_QUICK: "it came before the answers could have been read",
    Exclusion.REPEATED_PROMPT: "you have voted on this prompt several times",
    Exclusion.IDENTICAL_ANSWERS: "the answers were identical",
}
_CUTS: dict[str | None, str] = {
    Ending.LENGTH: "Cut off at the length limit.",
    Ending.CONTENT_FILTER: "Cut off by a content filter.",
    Ending.REPETITION: "Cut off for repeating itself.",
}
_WAITING = '<span class="waiting" role="img" aria-label="Waiting for the answer"><i></i><i></i><i></i></span>'

_TOO_LONG = "This conversation is too long for these models, so it counts for nobody. Try again with less."

Chat = list[tuple[str, str]]  # role and HTML


@dataclass(frozen=True)
class Scene:
    state: State | None  # None before the first prompt
    chats: tuple[Chat, Chat]
    ticket: str = ""  # of a battle that is over, its id alone: it can be reported, but not continued
    notice: str = ""
    reveal: str = ""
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
        chats = (_chat(battle, 0, self._drafts[0]), _chat(battle, 1, self._drafts[1]))
        if battle.state is State.VOTED:
            return Scene(battle.state, chats, battle.id, reveal=_reveal(battle))
        if battle.state.is_open:
            return Scene(battle.state, chats, ticket=battle.ticket)
        too_long = any(answer.failure is Failure.TOO_LONG for answer in battle.turns[-1].answers)
        prompt = None if _answered(battle) else battle.turns[-1].prompt
        return Scene(
            battle.state,
            chats,
            battle.id,
            notice=_TOO_LONG if too_long else _NOTICES[battle.state],
            unanswered_prompt=prompt,
        )


def _answered(battle: Battle) -> bool:
    """Whether the last turn ran to its end."""
    cut_off = battle.state in {State.ANSWERING, State.FAILED, State.STOPPED}
    return not cut_off and all(answer.finish_reason for answer in battle.turns[-1].answers)


def visible_answers(battle: Battle) -> list[tuple[str, str]]:
    """Unfinished ones are cut to one length, or the longer would show which model was faster, or had failed."""
    *earlier, (a, b) = [(turn.answers[0].text, turn.answers[1].text) for turn in battle.turns]
    return [*earlier, (a, b) if _answered(battle) else (a[: len(b)], b[: len(a)])]


def _chat(battle: Battle, side: int, draft: Draft) -> Chat:
    chat = []
    for number, turn in enumerate(battle.turns, 1):
        answer = turn.answers[side]
        if number < len(battle.turns) or _answered(battle):
            body = _whole(answer, revealed=battle.state is State.VOTED and not battle.codenames[side]) + "</div>"
        elif battle.state is State.ANSWERING:
            body = draft.render(answer.text) or _WAITING
        else:
            body = markdown(visible_answers(battle)[-1][side]) + _remark("Not finished.") + "</div>"
        chat.append(("user", f'<div class="asked as-written" dir="auto">{plain(turn.prompt)}</div>'))
        chat.append(("assistant", f'<div class="answer" dir="auto">{body}'))
    return chat


def _whole(answer: Answer, revealed: bool) -> str:
    body = markdown(answer.text) or _remark("The answer was empty.")
    if answer.finish_reason in _CUTS:
        body += _remark(_CUTS[answer.finish_reason])
    if revealed and answer.reasoning.strip():
        thought = f'<p class="as-written">{plain(answer.reasoning.strip())}</p>'
        body = f"<details><summary>Reasoning</summary>{thought}</details>{body}"
    return body


def _remark(text: str) -> str:
    return f'<p class="remark">{text}</p>'


def identities(battle: Battle) -> list[tuple[str, str]]:
    """Each side's name, and a line about it."""
    return [
        (codename, "An unpublished model, under a codename")
        if codename
        else (entrant.name, " · ".join(filter(None, (entrant.provider, entrant.licence))))
        for entrant, codename in zip(battle.entrants, battle.codenames, strict=True)
    ]


def _reveal(battle: Battle) -> str:
    cards = []
    for side, (name, facts), verdict in zip(SIDES, identities(battle), (Verdict.A, Verdict.B), strict=True):
        picked = battle.verdict is verdict
        cards.append(
            f'<div class="card{" picked" * picked}"><small>Model {side.upper()}{" · your pick" * picked}</small>'
            f"<strong>{plain(name)}</strong><small>{plain(facts)}</small></div>"
        )
    outcome = "Your vote is saved. Thank you!"
    if battle.excluded:
        reason = _EXCLUSIONS.get(battle.excluded, "it was set aside")
        outcome = f"Your vote is saved, but left out of the standings because {reason}."
    said = _VERDICTS[battle.verdict] if battle.verdict else ""
    return f'<div class="cards">{"".join(cards)}</div><p class="outcome">{said} {outcome}</p>'
