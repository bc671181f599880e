"""The Leaderboard tab. It is filled only when opened, so that a battle's page holds no model's name."""

from collections.abc import AsyncIterator
from datetime import UTC, datetime, timedelta

import gradio as gr
from markupsafe import Markup

from arena.board.leaderboard import Latest, Leaderboard
from arena.web.render.templates import render
from arena.web.tabs.widgets import EVENT, html


def add_leaderboard(tab: gr.Tab, leaderboard: Leaderboard) -> None:
    async def show() -> AsyncIterator[str]:
        latest = await leaderboard.latest()
        if not latest.is_current:
            yield _sheet(latest, counting=True)
            await leaderboard.refresh()
            latest = await leaderboard.latest()
        yield _sheet(latest, counting=False)

    board = html(_sheet(Latest(is_current=False), counting=True), elem_id="leaderboard", elem_classes="sheet")
    tab.select(show, outputs=board, api_name="leaderboard", postprocess=False, trigger_mode="always_last", **EVENT)


def _sheet(latest: Latest, counting: bool) -> str:
    now = datetime.now(UTC)
    minutes = (now - (latest.fitted or now)) // timedelta(minutes=1)
    on_one_line = Markup(" ".join(latest.html.split())) if latest.html else None  # as `gr.Markdown` needs
    return render(
        "leaderboard.html", report=on_one_line, is_current=latest.is_current, minutes=minutes, counting=counting
    )
