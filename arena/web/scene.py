"""Turns a battle into what the page shows. Nothing else decides what a voter may see."""

from dataclasses import dataclass

from arena.battle import SIDES, Answer, Battle, State, Verdict
from arena.exclusions import Exclusion
from arena.web.markup import markdown, plain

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
    Exclusion.IDENTICAL_ANSWERS: "the answers were identical",
}
_WAITING = '<span class="waiting" role="img" aria-label="Waiting for the answer"><i></i><i></i><i></i></span>'

Chat = list[dict[str, str]]


@dataclass(frozen=True)
class Scene:
    state: State | None  # None before the first prompt
    chats: tuple[Chat, Chat]
    labels: tuple[str, str] = ("Model A", "Model B")
    ticket: str = ""
    notice: str = ""
    reveal: str = ""
    unanswered_prompt: str | None = None


def scene(battle: Battle | None) -> Scene:
    if battle is None:
        return Scene(None, ([], []))
    chats = (_chat(battle, 0), _chat(battle, 1))
    if battle.state is State.VOTED:
        a, b = (f"{side.upper()}: {name}" for side, (name, _) in zip(SIDES, _identities(battle), strict=True))
        return Scene(battle.state, chats, (a, b), reveal=_reveal(battle))
    if battle.state.is_open:
        return Scene(battle.state, chats, ticket=battle.ticket)
    prompt = None if _answered(battle) else battle.turns[-1].prompt
    return Scene(battle.state, chats, notice=_NOTICES[battle.state], unanswered_prompt=prompt)


def _answered(battle: Battle) -> bool:
    """Whether the last turn ran to its end."""
    cut_off = battle.state in {State.ANSWERING, State.FAILED, State.STOPPED}
    return not cut_off and all(answer.finish_reason for answer in battle.turns[-1].answers)


def _chat(battle: Battle, side: int) -> Chat:
    chat = []
    for number, turn in enumerate(battle.turns, 1):
        answer = turn.answers[side]
        if number < len(battle.turns) or _answered(battle):
            body = _whole(answer, revealed=battle.state is State.VOTED and not battle.codenames[side])
        elif battle.state is State.ANSWERING:
            body = markdown(answer.text) or _WAITING
        else:  # cut to one length, or the longer text would show which model was faster, or had failed
            common = min(len(other.text) for other in turn.answers)
            body = markdown(answer.text[:common]) + _remark("Not finished.")
        chat.append({"role": "user", "content": f'<div class="asked as-written" dir="auto">{plain(turn.prompt)}</div>'})
        chat.append({"role": "assistant", "content": f'<div class="answer" dir="auto">{body}</div>'})
    return chat


def _whole(answer: Answer, revealed: bool) -> str:
    body = markdown(answer.text) or _remark("The answer was empty.")
    if answer.finish_reason == "length":
        body += _remark("Cut off at the length limit.")
    if revealed and answer.reasoning.strip():
        thought = f'<p class="as-written">{plain(answer.reasoning.strip())}</p>'
        body = f"<details><summary>Reasoning</summary>{thought}</details>{body}"
    return body


def _remark(text: str) -> str:
    return f'<p class="remark">{text}</p>'


def _identities(battle: Battle) -> list[tuple[str, str]]:
    """Each side's name, and a line about it."""
    return [
        (codename, "An unpublished model, under a codename")
        if codename
        else (entrant.name, " · ".join(filter(None, (entrant.provider, entrant.licence))))
        for entrant, codename in zip(battle.entrants, battle.codenames, strict=True)
    ]


def _reveal(battle: Battle) -> str:
    cards = []
    for side, (name, facts), verdict in zip(SIDES, _identities(battle), (Verdict.A, Verdict.B), strict=True):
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
    return f'<div role="status"><div class="cards">{"".join(cards)}</div><p class="outcome">{said} {outcome}</p></div>'
