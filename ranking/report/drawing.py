"""The look that all charts share. Each is narrow enough to read on a phone, and none relies on hue alone."""

import io
import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ranking.report.escaping import for_terminal

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#000000")  # Okabe and Ito's
BLUE = COLOURS[0]
GREY = "#8a8a8a"
_WIDTH_INCHES = 4.6
_ROW_INCHES = 0.2
_AXIS_INCHES = 0.9
_NAME_ENDING_CHARS = 7  # which are kept when a name is cut, since they tell versions apart


def chart_style() -> AbstractContextManager[None]:
    """Charts must be made and saved inside this."""
    return matplotlib.rc_context(
        {
            "font.size": 9,
            "text.parse_math": False,  # names stay text
            "svg.fonttype": "none",
            "svg.hashsalt": "fixed",
            "axes.grid": True,
            "axes.axisbelow": True,
            "grid.color": "#e8e8e8",
            "axes.edgecolor": "#cccccc",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "legend.frameon": False,
        }
    )


def new_axes(inches: float) -> Axes:
    """The one plot of a new figure of this height."""
    return Figure((_WIDTH_INCHES, inches), layout="constrained").add_subplot()


def rows_of_names(names: Sequence[str], label: str, legend_inches: float = 0) -> Axes:
    """A plot with a row for each name, from the top down."""
    axes = new_axes(_AXIS_INCHES + legend_inches + _ROW_INCHES * len(names))
    axes.set_yticks(range(len(names)), [shortened(name) for name in names])
    axes.set(ylim=(len(names) - 0.4, -0.6), xlabel=label)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    return axes


def shortened(name: str, most: int = 26) -> str:
    name = for_terminal(name)
    if len(name) <= most:
        return name
    return f"{name[: most - _NAME_ENDING_CHARS - 1]}…{name[-_NAME_ENDING_CHARS:]}"


def as_svg(axes: Axes) -> str:
    """The plot's whole figure, with nothing in it that differs from run to run."""
    figure = axes.get_figure(root=True)
    assert figure is not None
    output = io.StringIO()
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of glyphs that the browser will supply
        figure.savefig(output, format="svg", metadata={"Date": None, "Creator": None})
    return output.getvalue()
