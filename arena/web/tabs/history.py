"""The History tab: a volunteer's own battles, to read, download and erase."""

from typing import Any

import gradio as gr

from arena.battles.volunteers import Volunteers
from arena.records import Battle
from arena.store import StoreError
from arena.web.render.scene import visible_answers
from arena.web.render.templates import render
from arena.web.tabs.battle import BattleTab
from arena.web.tabs.widgets import EVENT, html

DOWNLOAD = "my-battles.json"
_MOST_SHOWN = 50


def record(battle: Battle) -> dict[str, Any]:
    """A battle as its voter can download it: no more than the Battle tab showed."""
    asked = battle.turns[0].asked
    return {
        "time": asked.isoformat() if asked else None,
        "state": battle.state.value,
        "winner": battle.verdict.value if battle.verdict else None,
        "model_a": battle.identity(0).name,
        "model_b": battle.identity(1).name,
        "turns": [
            {"prompt": turn.prompt, "answer_a": a, "answer_b": b}
            for turn, (a, b) in zip(battle.turns, visible_answers(battle), strict=True)
        ],
    }


def add_history(tab: gr.Tab, volunteers: Volunteers, battle_tab: BattleTab) -> None:
    def show(request: gr.Request) -> tuple[str, Any, Any]:
        battles = [record(battle) for battle in volunteers.history(request.state.voter, _MOST_SHOWN)]
        sheet = render("history.html", battles=battles, voter=request.state.voter, most=_MOST_SHOWN)
        return sheet, gr.update(visible=bool(battles)), gr.update(visible=False)

    async def erase_all(request: gr.Request) -> tuple[str, Any, Any]:
        try:
            erased = await volunteers.erase(request.state.voter) if request.state.voter else 0
        except StoreError:
            erased = None
        return render("erased.html", erased=erased), gr.update(visible=False), gr.update(visible=False)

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
    erase.click(lambda: (gr.update(visible=False), gr.update(visible=True)), outputs=[actions, confirmation], **EVENT)
    confirm.click(erase_all, outputs=outputs, api_name="erase", **EVENT).then(battle_tab.show, **battle_tab.event)
