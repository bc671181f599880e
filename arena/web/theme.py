"""The page's colours and typefaces."""

import gradio as gr

# Gradio's files for its usual weight of 600 hold two Latin letters, and leave the rest to another typeface.
_WEIGHTS = (400, 700)


def theme() -> gr.Theme:
    sans = gr.themes.LocalFont("IBM Plex Sans", weights=_WEIGHTS)
    mono = gr.themes.LocalFont("IBM Plex Mono", weights=_WEIGHTS)
    base = gr.themes.Base(
        primary_hue="indigo", radius_size="lg", font=(sans, "sans-serif"), font_mono=(mono, "monospace")
    )
    return base.set(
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
