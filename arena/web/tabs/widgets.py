"""Gradio components, set up so that they show our HTML and add nothing of their own."""

from collections.abc import Iterable
from typing import Any

import gradio as gr

from arena.web.render.maths import DELIMITERS

EVENT: dict[str, Any] = {"show_progress": "hidden", "api_visibility": "private"}


def html(value: str = "", **options: Any) -> gr.Markdown:
    """Shows one block of trusted HTML with no blank line. `gr.HTML` would need `unsafe-eval` in the page's policy."""
    return gr.Markdown(value, sanitize_html=False, latex_delimiters=[], **options)


def pane(side: str) -> gr.Chatbot:
    return gr.Chatbot(
        label=f"Model {side.upper()}",
        elem_id=f"answer-{side}",
        elem_classes="pane",
        render_markdown=False,
        sanitize_html=False,
        allow_tags=False,
        latex_delimiters=DELIMITERS,
        buttons=[],
        feedback_options=None,
        height="100%",
        min_width=0,
    )


def pane_value(chat: Iterable[tuple[str, str]]) -> list[dict[str, Any]]:
    """A pane's value as `gr.Chatbot.postprocess` would make it, without its thread and its copies."""
    return [
        {"role": role, "metadata": None, "content": [{"text": text, "type": "text"}], "options": None}
        for role, text in chat
    ]
