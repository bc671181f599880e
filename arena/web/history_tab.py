"""The History tab: a volunteer's own battles, to read, download and erase."""

from typing import Any

import gradio as gr

from arena.battle import SIDES, Battle, State
from arena.referee import Referee
from arena.store import Store, StoreError
from arena.web.battle_tab import BattleTab
from arena.web.markup import plain
from arena.web.scene import identities, visible_answers
from arena.web.widgets import EVENT, html
from ranking.wording import plural

DOWNLOAD = "my-battles.json"
_MOST_SHOWN = 50
_OUTCOMES = {"model_a": "you preferred A", "model_b": "you preferred B", "tie": "a tie", "both_bad": "both bad"}


def record(battle: Battle) -> dict[str, Any]:
    """No more than the Battle tab showed: a battle without a vote stays blind."""
    names = [name for name, _ in identities(battle)] if battle.state is State.VOTED else [None, None]
    return {
        "time": battle.turns[0].asked.isoformat() if battle.turns[0].asked else None,
        "state": battle.state.value,
        "winner": battle.verdict and battle.verdict.value,
        "model_a": names[0],
        "model_b": names[1],
        "turns": [
            {"prompt": turn.prompt, "answer_a": a, "answer_b": b}
            for turn, (a, b) in zip(battle.turns, visible_answers(battle), strict=True)
        ],
    }


def add_history(tab: gr.Tab, store: Store, referee: Referee, battle_tab: BattleTab) -> None:
    def show(request: gr.Request) -> tuple[str, Any, Any]:
        battles = store.battles_of(request.state.voter, _MOST_SHOWN) if request.state.voter else []
        return _sheet(battles, request.state.voter), gr.update(visible=bool(battles)), gr.update(visible=False)

    async def erase_all(request: gr.Request) -> tuple[str, Any, Any]:
        try:
            erased = await referee.erase(request.state.voter) if request.state.voter else 0
            outcome = f"Erased {plural(erased, 'battle')}."
        except StoreError:
            outcome = "Nothing was erased, through a fault of ours. Please try again."
        return (
            f'<div class="empty"><p role="status">{outcome}</p></div>',
            gr.update(visible=False),
            gr.update(visible=False),
        )

    with gr.Column(elem_classes="sheet"):
        sheet = html(elem_id="history")
        with gr.Row(visible=False) as actions:
            gr.Button("Download them all", link=DOWNLOAD, elem_id="download")
            erase = gr.Button("Erase them all…", elem_id="erase")
        with gr.Row(visible=False) as confirmation:
            keep = gr.Button("Keep them", elem_id="erase-cancel")
            confirm = gr.Button("Yes, erase my battles and votes for good", elem_id="erase-confirm", variant="primary")
    outputs = [sheet, actions, confirmation]
    gr.on([tab.select, keep.click], show, outputs=outputs, api_name="history", **EVENT)
    erase.click(lambda: (gr.update(visible=False), gr.update(visible=True)), outputs=outputs[1:], **EVENT)
    confirm.click(erase_all, outputs=outputs, api_name="erase", **EVENT).then(battle_tab.show, **battle_tab.event)


def _sheet(battles: list[Battle], voter: str) -> str:
    if not battles:
        return (
            '<div class="empty"><h2>No battles yet</h2><p>Those that you start in this browser are listed '
            "here.</p></div>"
        )
    limit = f" These are the latest {_MOST_SHOWN}." if len(battles) == _MOST_SHOWN else ""
    return (
        f"<div><h2>Your battles</h2><p>Your voter id is <code>{plain(voter)}</code>.{limit}</p>"
        f"{''.join(_entry(record(battle)) for battle in battles)}</div>"
    )


def _entry(battle: dict[str, Any]) -> str:
    names = {side: plain(battle[f"model_{side}"] or f"Model {side.upper()}") for side in SIDES}
    outcome = f"{names['a']} and {names['b']}: {_OUTCOMES[battle['winner']]}" if battle["winner"] else "no vote"
    turns = "".join(
        f'<p class="asked">{plain(turn["prompt"])}</p><div class="pair">'
        + "".join(f"<p><b>{names[side]}</b><br>{plain(turn[f'answer_{side}'])}</p>" for side in SIDES)
        + "</div>"
        for turn in battle["turns"]
    )
    title = plain(battle["turns"][0]["prompt"][:100])
    return f"<details><summary>{title}<small>{battle['time'][:10]} · {outcome}</small></summary>{turns}</details>"
