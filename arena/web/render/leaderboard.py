"""The Leaderboard tab. It is filled only when opened, so that a battle's page holds no model's name."""

from collections.abc import AsyncIterator
from datetime import UTC, datetime, timedelta

from arena.board.leaderboard import Latest, Leaderboard
from arena.web.render.templates import render


async def leaderboard_sheets(leaderboard: Leaderboard) -> AsyncIterator[str]:
    """The last fit at once, and if there are newer votes, the refit when it is done."""
    latest = await leaderboard.latest()
    if not latest.is_current:
        yield _sheet(latest, counting=True)
        await leaderboard.refresh()
        latest = await leaderboard.latest()
    yield _sheet(latest, counting=False)


def _sheet(latest: Latest, counting: bool) -> str:
    now = datetime.now(UTC)
    minutes = (now - (latest.fitted or now)) // timedelta(minutes=1)
    return render(
        "leaderboard.html", report=latest.html, is_current=latest.is_current, minutes=minutes, counting=counting
    )
