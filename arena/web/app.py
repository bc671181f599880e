"""Puts the page together and mounts it on FastAPI."""

from pathlib import Path

import gradio as gr
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from markupsafe import Markup

from arena.battles import consent
from arena.battles.services import Services
from arena.board.leaderboard import Leaderboard
from arena.config import Config
from arena.web.http.perimeter import Perimeter
from arena.web.http.queueing import open_queue, route_events_first
from arena.web.http.visitors import Visitors
from arena.web.render.markup import code_colours
from arena.web.render.templates import render
from arena.web.tabs.battle import BattleTab
from arena.web.tabs.history import DOWNLOAD, add_history, record
from arena.web.tabs.leaderboard import add_leaderboard
from arena.web.tabs.widgets import html
from arena.web.theme import theme
from ranking.toolkit import asset

_STATIC = Path(__file__).parent / "static"
_LEAST_BODY_BYTES = 2 << 20
# JSON can take 12 bytes a character, and an over-long prompt should still arrive, so that the page can say by how much.
_BODY_BYTES_A_CHARACTER = 16


def create_app(config: Config, services: Services, leaderboard: Leaderboard, cookie_secret: str) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(Visitors, secret=cookie_secret, access=config.access)
    body_bytes = max(_LEAST_BODY_BYTES, _BODY_BYTES_A_CHARACTER * config.limits.prompt_chars)
    app.add_middleware(Perimeter, body_bytes=body_bytes)

    @app.api_route("/healthz", methods=["GET", "HEAD"])
    async def health() -> JSONResponse:
        status = services.health()
        return JSONResponse({"status": status}, 200 if status == "ok" else 503)

    @app.get(f"/{DOWNLOAD}")
    def download(request: Request) -> JSONResponse:
        battles = services.volunteers.history(request.state.voter)
        headers = {"Content-Disposition": f"attachment; filename={DOWNLOAD}", "Cache-Control": "no-store"}
        return JSONResponse([record(battle) for battle in battles], headers=headers)

    gr.mount_gradio_app(
        app,
        _page(config, services, leaderboard),
        "/",
        theme=theme(),
        css=_static("page.css") + code_colours(),
        head=_head(),
        favicon_path=str(_STATIC / "icon.svg"),
        footer_links=[],
        show_error=False,  # an exception's text could name a model
        run_history=False,  # it would keep prompts and names in the browser's storage
        ssr_mode=False,
        mcp_server=False,
        enable_monitoring=False,
    )
    route_events_first(app)
    return app


def _page(config: Config, services: Services, leaderboard: Leaderboard) -> gr.Blocks:
    page = gr.Blocks(title=config.title, analytics_enabled=False, fill_width=True)
    with page:
        html(render("masthead.html", title=config.title), elem_id="masthead")
        with gr.Tabs(elem_id="tabs"):
            with gr.Tab("Battle", elem_id="battle"):
                battle_tab = BattleTab(page, services)
            with gr.Tab("Leaderboard") as tab:
                add_leaderboard(tab, leaderboard)
            with gr.Tab("History") as tab:
                add_history(tab, services.volunteers, battle_tab)
            with gr.Tab("About"):
                gr.Markdown(_static("about.md").format(notice=consent.NOTICE), elem_id="about", elem_classes="sheet")
    open_queue(page, config.limits.battles)
    return page


def _head() -> str:
    styles = Markup(_static("states.css")) + asset("report.css")
    scripts = Markup(_static("page.js")) + asset("report.js")
    return render("head.html", styles=styles, scripts=scripts)


def _static(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")
