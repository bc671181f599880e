"""The Leaderboard tab. It is filled only when opened, so that a battle's page holds no model's name."""

import gradio as gr

from arena.leaderboard import Leaderboard
from arena.web.widgets import EVENT, html
from ranking.report.html import standings_html

_EMPTY = (
    '<div class="empty"><h2>No standings yet</h2>'
    "<p>They appear with the first vote that counts. Open the Battle tab, ask something and pick an answer.</p></div>"
)
_HEADING = (
    "<h2>Standings</h2><p>A lead of 100 points wins about 64% of battles. "
    "Where the votes cannot tell models apart yet, their rank is a range.</p>"
)


def add_leaderboard(tab: gr.Tab, leaderboard: Leaderboard) -> None:
    async def show() -> str:
        standings = await leaderboard.standings()
        return _EMPTY if standings is None else f"<div>{_HEADING}{standings_html(standings)}</div>"

    board = html('<div class="empty"><p>Counting the votes…</p></div>', elem_id="leaderboard", elem_classes="sheet")
    tab.select(show, outputs=board, api_name="leaderboard", **EVENT)
