"""The Leaderboard tab. It is filled only when opened, so that a battle's page holds no model's name."""

from collections.abc import AsyncIterator
from datetime import UTC, datetime

import gradio as gr

from arena.leaderboard import Leaderboard
from arena.store.store import Snapshot
from arena.web.widgets import EVENT, html
from ranking.wording import plural

_EMPTY = (
    '<div class="empty"><h2>No standings yet</h2>'
    "<p>They appear with the first vote that counts. Open the Battle tab, ask something and pick an answer.</p></div>"
)
_WAITING = '<div class="empty"><p>Counting the votes…</p></div>'


def add_leaderboard(tab: gr.Tab, leaderboard: Leaderboard) -> None:
    async def show() -> AsyncIterator[str]:
        snapshot, current = await leaderboard.latest()
        if not current:
            yield _sheet(snapshot, current) if snapshot and snapshot.html else _WAITING
            await leaderboard.refresh()
            snapshot, current = await leaderboard.latest()
        yield _sheet(snapshot, current) if snapshot and snapshot.html else _EMPTY

    board = html(_WAITING, elem_id="leaderboard", elem_classes="sheet")
    tab.select(show, outputs=board, api_name="leaderboard", postprocess=False, trigger_mode="always_last", **EVENT)


def _sheet(snapshot: Snapshot, current: bool) -> str:
    minutes = (datetime.now(UTC) - snapshot.fitted).total_seconds() // 60
    age = f"{plural(minutes, 'minute')} ago" if minutes else "under a minute ago"
    freshness = "Up to date with every vote." if current else f"Fitted {age}; newer votes are being counted."
    return f'<div><p class="remark">{freshness}</p>{snapshot.html}</div>'
