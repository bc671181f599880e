"""Puts the page together and mounts it on FastAPI."""

from pathlib import Path

import gradio as gr
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from arena import consent
from arena.config import Config
from arena.leaderboard import Leaderboard
from arena.referee import Referee
from arena.store import Store
from arena.web.battle_tab import BattleTab
from arena.web.history_tab import DOWNLOAD, add_history, record
from arena.web.leaderboard_tab import add_leaderboard
from arena.web.markup import code_colours, plain
from arena.web.perimeter import Perimeter
from arena.web.queueing import open_queue, route_events_first
from arena.web.visitors import Visitors
from arena.web.widgets import html
from ranking.report.assets import asset

_STATIC = Path(__file__).parent / "static"


def create_app(config: Config, store: Store, referee: Referee, leaderboard: Leaderboard) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(Visitors, secret=store.secret("cookie"), access=config.access)
    # An over-long prompt should still arrive, so that the page can say by how much. JSON can take 12 bytes a character.
    app.add_middleware(Perimeter, body_bytes=max(2 << 20, 16 * config.limits.prompt_chars))

    @app.api_route("/healthz", methods=["GET", "HEAD"])
    async def health() -> JSONResponse:
        status = referee.health()
        return JSONResponse({"status": status}, 200 if status == "ok" else 503)

    @app.get(f"/{DOWNLOAD}")
    def download(request: Request) -> JSONResponse:
        battles = store.battles_of(request.state.voter) if request.state.voter else []
        headers = {"Content-Disposition": f"attachment; filename={DOWNLOAD}", "Cache-Control": "no-store"}
        return JSONResponse([record(battle) for battle in battles], headers=headers)

    gr.mount_gradio_app(
        app,
        _page(config, store, referee, leaderboard),
        "/",
        theme=_theme(),
        css=_static("page.css") + code_colours(),
        head=f"<style>{_static('states.css')}{asset('report.css')}</style><script>{_static('page.js')}{asset('report.js')}</script>",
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


def _page(config: Config, store: Store, referee: Referee, leaderboard: Leaderboard) -> gr.Blocks:
    page = gr.Blocks(title=config.title, analytics_enabled=False, fill_width=True)
    with page:
        html(f'<h1><img src="favicon.ico" alt="">{plain(config.title)}</h1>', elem_id="masthead")
        with gr.Tabs(elem_id="tabs"):
            with gr.Tab("Battle", elem_id="battle"):
                battle_tab = BattleTab(page, referee)
            with gr.Tab("Leaderboard") as tab:
                add_leaderboard(tab, leaderboard)
            with gr.Tab("History") as tab:
                add_history(tab, store, referee, battle_tab)
            with gr.Tab("About"):
                gr.Markdown(_static("about.md").format(notice=consent.NOTICE), elem_id="about", elem_classes="sheet")
    open_queue(page, config.limits.battles)
    return page


def _theme() -> gr.Theme:
    # Gradio's files for its usual weight of 600 hold two Latin letters, and leave the rest to another typeface.
    sans, mono = (gr.themes.LocalFont(f"IBM Plex {kind}", weights=(400, 700)) for kind in ("Sans", "Mono"))
    return gr.themes.Base(
        primary_hue="indigo", radius_size="lg", font=(sans, "sans-serif"), font_mono=(mono, "monospace")
    ).set(
        body_background_fill="*neutral_50",
        body_background_fill_dark="*neutral_950",
        block_background_fill_dark="*neutral_900",
        button_border_width="1px",
        button_primary_background_fill="*primary_600",
        button_secondary_background_fill="white",
        button_secondary_background_fill_hover="*neutral_100",
        button_secondary_background_fill_dark="*neutral_900",
        button_secondary_background_fill_hover_dark="*neutral_800",
        button_secondary_border_color="*neutral_300",
        button_secondary_border_color_dark="*neutral_700",
        input_background_fill="white",
        input_background_fill_dark="*neutral_900",
        input_border_color="*neutral_300",
        input_border_color_focus="*primary_500",
        input_border_color_focus_dark="*primary_400",
        input_border_width="1px",
        input_placeholder_color="*neutral_500",
        input_placeholder_color_dark="*neutral_400",
    )


def _static(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")
