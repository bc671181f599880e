"""Fits Gradio's event queue for a crowd, and for months without a restart. Only here are its private parts touched."""

import gradio as gr
from cachetools import LRUCache
from fastapi import FastAPI, routing

_EVENT_ROUTES = {"/gradio_api/queue/join", "/gradio_api/queue/data", "/gradio_api/run/{api_name}"}
_SPARE_PAGES = 100


class _Mailboxes(LRUCache[str, object]):
    """Each page's unsent messages. Gradio's own drops the oldest page even mid-stream, and never its event ids."""

    def __init__(self, pages: int, events: dict[str, set[str]]) -> None:
        super().__init__(pages)
        self._events = events

    def __delitem__(self, page: str) -> None:
        super().__delitem__(page)
        self._events.pop(page, None)


def open_queue(page: gr.Blocks, battles: int) -> None:
    """Sizes the page's queue for so many battles being answered at once."""
    pages = battles + _SPARE_PAGES
    page.state_session_capacity = pages  # Gradio copies the page for each visit, and we keep nothing in the copy
    page.max_threads = 4 * pages  # it caps the events in progress, though our handlers need no threads
    page.queue(default_concurrency_limit=None, api_open=False)
    queue = page._queue
    queue.sleep_when_free = 0.01  # it polls for events, by default every millisecond
    queue.progress_update_sleep_when_free = 60  # and for progress bars, of which we have none
    queue.pending_messages_per_session = _Mailboxes(4 * pages, queue.pending_event_ids_session)  # type: ignore[assignment]


def route_events_first(app: FastAPI) -> None:
    """Serves Gradio's own event handlers from `app`, ahead of the page that is mounted on it.

    That spares each event a search of a hundred routes, and a trip to a thread for a login that we do not use.
    """
    mount = app.router.routes.pop()
    # The FastAPI that vLLM accepts keeps routes in a flat list. Later ones nest them, and have a function to walk them.
    walk = getattr(routing, "iter_route_contexts", iter)
    for route in walk(mount.routes):  # type: ignore[attr-defined]
        if getattr(route, "path", None) in _EVENT_ROUTES:
            app.add_api_route(route.path, route.endpoint, methods=list(route.methods))
    app.router.routes.append(mount)
