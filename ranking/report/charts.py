"""The report's charts, as SVG. Each is narrow enough to read on a phone, and none relies on hue alone."""

import io
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from ranking.audit.results import Audit, Status
from ranking.board.selection import has
from ranking.report.content import Content
from ranking.report.escaping import for_terminal

_INCHES = 4.6
_MOST_ROWS, _MOST_CELLS, _MOST_LINES = 25, 12, 6
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#000000")  # Okabe and Ito's
_GREY = "#8a8a8a"


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    svg: str


def board_charts(content: Content) -> list[Chart]:
    table = content.standings.table
    table = table[table["group"] == table["group"].min()].set_index("model")
    with _style():
        return [
            _scores(table),
            *_head_to_head(content, table),
            *_over_time(content, table),
            *_frontiers(content, table),
        ]


def audit_chart(audit: Audit) -> Chart | None:
    """For a flagged audit: how the scores would move, or who was drawn how much."""
    figures = pd.DataFrame([{"subject": finding.subject, **finding.figures} for finding in audit.findings])
    pairs = {"ratio": "fair_share", "corrected": "score", "adjusted_score": "score"}
    column = next((name for name in pairs if name in figures), None)
    if audit.status is not Status.FLAGGED or column is None:
        return None
    rows = figures.dropna(subset=column).head(10)
    before, after = (
        (100 * rows["fair_share"], 100 * rows["share"]) if column == "ratio" else (rows["score"], rows[column])
    )
    names = (
        ("fair share", "actual share")
        if column == "ratio"
        else ("as published", "corrected" if column == "corrected" else "adjusted")
    )
    with _style():
        axes = _rows(list(rows["subject"]), "% of places in battles" if column == "ratio" else "Score", extra=0.4)
        place = np.arange(len(rows))
        axes.hlines(place, before, after, color=_GREY)
        axes.plot(before, place, "o", color=_GREY, markerfacecolor="white", label=names[0])
        axes.plot(after, place, "D", color=_COLOURS[0], markersize=5, label=names[1])
        axes.figure.legend(loc="outside upper center", ncols=2)
        return _chart(axes, "", f"The largest differences between {names[0]} and {names[1]}.")


def _scores(table: pd.DataFrame) -> Chart:
    top = table.head(_MOST_ROWS)
    axes = _rows(list(top.index), "Score")
    axes.hlines(range(len(top)), top["lower"], top["upper"], color=_COLOURS[0], linewidth=2, alpha=0.6)
    axes.plot(top["score"], range(len(top)), "o", color=_COLOURS[0], markersize=4)
    return _chart(axes, "Scores", f"{_leading(top, table)}, with their intervals.")


def _head_to_head(content: Content, table: pd.DataFrame) -> Iterator[Chart]:
    names = list(table.index[:_MOST_CELLS])
    battles = content.battles.loc[names, names].replace(0, np.nan)
    which = _leading(battles, table)
    rates = (100 * content.wins.loc[names, names] / battles, "PuOr", (0, 100))
    yield _chart(
        _grid(*rates),
        "Head-to-head win rates",
        f"{which}: the row's wins in 100 against the column, with ties as half.",
    )
    counts = (battles, "Blues", (0, float(battles.fillna(1).to_numpy().max())))
    yield _chart(_grid(*counts), "Battles", f"{which}: votes on each pair. Blank pairs have not met.")


def _grid(values: pd.DataFrame, colours: str, limits: tuple[float, float]) -> Axes:
    size = len(values)
    axes = _axes(0.7 + max(0.26 * size, 1))
    mesh = axes.pcolormesh(
        values.to_numpy(), cmap=colours, vmin=limits[0], vmax=limits[1], edgecolor="white", linewidth=0.5
    )
    axes.set_xticks(np.arange(size) + 0.5, map(str, range(1, size + 1)))
    axes.set_yticks(np.arange(size) + 0.5, [f"{_short(name, 18)} ({n})" for n, name in enumerate(values.index, 1)])
    axes.xaxis.tick_top()
    axes.invert_yaxis()
    axes.grid(False)
    for (row, column), value in np.ndenumerate(values.to_numpy()):
        if np.isfinite(value):
            text = f"{value:.0f}" if value < 1000 else f"{value / 1000:.0f}k"
            dark = sum(mesh.to_rgba(np.array(value))[:3]) < 1.6
            axes.text(
                column + 0.5, row + 0.5, text, ha="center", va="center", size=7.5, color="white" if dark else "black"
            )
    return axes


def _over_time(content: Content, table: pd.DataFrame) -> Iterator[Chart]:
    history = content.history.reindex(columns=table.index[:_MOST_LINES]).dropna(axis=1, how="all")
    if history.empty:
        return
    axes = _axes(3.6)
    lines = [
        axes.plot(history.index, history[name], color=colour, marker=marker, markersize=4)[0]
        for name, colour, marker in zip(history.columns, _COLOURS, "osD^vX", strict=False)
    ]
    axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=6))  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    axes.figure.legend(lines, [f" {_short(name)}" for name in history.columns], loc="outside lower center", ncols=2)
    yield _chart(
        axes, "Scores over time", f"{_leading(history.T, table)}, from the votes up to each date, centred on 1000."
    )


def _frontiers(content: Content, table: pd.DataFrame) -> Iterator[Chart]:
    for column, label, better in (
        ("price", "US dollars for a million output tokens", -1),
        ("speed", "Tokens a second", 1),
    ):
        if not has(content.facts, column):
            continue
        points = table[["score"]].assign(x=content.facts[column]).dropna()
        if len(points) < 2:
            continue
        frontier = pareto_frontier(points, better)
        axes = _axes(3.4)
        axes.plot(points["x"], points["score"], "o", color=_GREY, markerfacecolor="white", markersize=5)
        axes.plot(frontier["x"], frontier["score"], "D-", color=_COLOURS[0], drawstyle="steps-post", markersize=5)
        for number, (x, score) in enumerate(zip(frontier["x"], frontier["score"], strict=True), 1):
            axes.annotate(str(number), (x, score), (6 * better, 4), textcoords="offset points", ha="center")
        if points["x"].min() > 0 and points["x"].max() > 20 * points["x"].min():
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            axes.xaxis.set_minor_formatter(NullFormatter())
        axes.set(xlabel=label, ylabel="Score")
        axes.margins(0.08)
        named = ", ".join(f"{number} {name}" for number, name in enumerate(frontier.index, 1))
        yield _chart(axes, f"Score against {column}", f"No model beats those on the line on both counts: {named}.")


def pareto_frontier(points: pd.DataFrame, better: int) -> pd.DataFrame:
    """The rows that no other beats on both `score` and `x`. `better` is 1 if more `x` is better, else -1."""
    ordered = points.sort_values(["x", "score"], ascending=[better < 0, False])
    return ordered[ordered["score"] > ordered["score"].cummax().shift(fill_value=-np.inf)]


def _leading(shown: pd.DataFrame, table: pd.DataFrame) -> str:
    return "All models" if len(shown) == len(table) else f"The top {len(shown)} models"


def _short(name: str, most: int = 26) -> str:
    name = for_terminal(name)
    return name if len(name) <= most else f"{name[: most - 8]}…{name[-7:]}"


def _style() -> AbstractContextManager[None]:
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


def _axes(height: float) -> Axes:
    return Figure((_INCHES, height), layout="constrained").add_subplot()


def _rows(names: list[str], label: str, extra: float = 0) -> Axes:
    axes = _axes(0.9 + extra + 0.2 * len(names))
    axes.set_yticks(range(len(names)), map(_short, names))
    axes.set(ylim=(len(names) - 0.4, -0.6), xlabel=label)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    return axes


def _chart(axes: Axes, title: str, caption: str) -> Chart:
    figure, output = axes.get_figure(root=True), io.StringIO()
    assert figure is not None
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of glyphs that the browser will supply
        figure.savefig(output, format="svg", metadata={"Date": None, "Creator": None})
    return Chart(title, caption, output.getvalue())
