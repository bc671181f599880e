"""Reads what the arena sends, by either of its ways in."""

import html
import re


async def events_of(response):
    """Yields the text of each server-sent event's data."""
    pending = b""
    async for chunk in response.content.iter_any():
        *events, pending = (pending + chunk).split(b"\n\n")
        for event in events:
            yield event.removeprefix(b"data:").decode()


def notice_in(panel):
    notice = re.search(r'id="notice"[^>]*>(.*?)</p>', panel)
    return html.unescape(notice[1]) if notice else ""
