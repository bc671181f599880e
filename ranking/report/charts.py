"""Draws a report's charts, as SVG."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import FuncFormatter, NullFormatter

from ranking.audit.results import Result, Status
from ranking.board.standings import Standing
from ranking.report.data import Chart, Report
from ranking.report.drawing import BLUE, COLOURS, GREY, as_svg, chart_style, new_axes, rows_of_names, shortened

_MOST_ROWS = 25
_MOST_CELLS = 12  # along a side
_MOST_LINES = len(COLOURS)
_MOST_AUDIT_ROWS = 10
_MARKERS = "osD^vX"
_DARK = 1.6  # red, green and blue together, below which a cell needs white text
_LOG_SCALE_RATIO = 20


def draw_charts(report: Report) -> list[Chart]:
    """The charts of the main board's largest group, and one for each flagged audit that has something to draw."""
    board = report.main_board.rows
    rows = [row for row in board if row.group == board[0].group]
    prices = {row.model: row.profile.price for row in rows if row.profile and row.profile.price is not None}
    with chart_style():
        return [
            _scores(rows),
            *_head_to_head(report, rows),
            *_over_time(report, rows),
            *_frontier(rows, "price", prices, "US dollars for a million output tokens", better=-1),
            *_frontier(rows, "speed", report.speeds, "Tokens a second", better=1),
            *(chart for result in report.audits for chart in _audit_chart(result)),
        ]


def _scores(rows: list[Standing]) -> Chart:
    top = rows[:_MOST_ROWS]
    places = range(len(top))
    axes = rows_of_names([row.model for row in top], "Score")
    axes.hlines(places, [row.lower for row in top], [row.upper for row in top], color=BLUE, linewidth=2, alpha=0.6)
    axes.plot([row.score for row in top], places, "o", color=BLUE, markersize=4)
    return Chart("Scores", f"{_leading(len(top), rows)}, with their intervals.", as_svg(axes))


def _head_to_head(report: Report, rows: list[Standing]) -> Iterator[Chart]:
    names = [row.model for row in rows[:_MOST_CELLS]]
    meetings = pd.DataFrame(map(asdict, report.meetings), columns=["model", "opponent", "battles", "wins"])

    def square(figure: str) -> pd.DataFrame:
        table = meetings.pivot(index="model", columns="opponent", values=figure)
        return table.reindex(index=names, columns=names).astype(float)

    battles = square("battles")
    which = _leading(len(names), rows)
    rates = _grid(100 * square("wins") / battles, "PuOr", highest=100)
    caption = f"{which}: the row's wins in 100 against the column, with ties as half."
    yield Chart("Head-to-head win rates", caption, as_svg(rates))
    counts = _grid(battles, "Blues", highest=float(battles.fillna(1).to_numpy().max()))
    yield Chart("Battles", f"{which}: votes on each pair. Blank pairs have not met.", as_svg(counts))


def _grid(values: pd.DataFrame, colours: str, highest: float) -> Axes:
    """A heat map of models against models, with each cell's value written in it."""
    size = len(values)
    centres = np.arange(size) + 0.5
    axes = new_axes(0.7 + max(0.26 * size, 1))
    mesh = axes.pcolormesh(values.to_numpy(), cmap=colours, vmin=0, vmax=highest, edgecolor="white", linewidth=0.5)
    axes.set_xticks(centres, [str(number) for number in range(1, size + 1)])
    axes.set_yticks(centres, [f"{shortened(name, 18)} ({number})" for number, name in enumerate(values.index, 1)])
    axes.xaxis.tick_top()
    axes.invert_yaxis()
    axes.grid(False)
    for (row, column), value in np.ndenumerate(values.to_numpy()):
        if np.isfinite(value):
            text = f"{value:.0f}" if value < 1000 else f"{value / 1000:.0f}k"
            ink = "white" if sum(mesh.to_rgba(np.array(value))[:3]) < _DARK else "black"
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=7.5, color=ink)
    return axes


def _over_time(report: Report, rows: list[Standing]) -> Iterator[Chart]:
    scores = pd.DataFrame(map(asdict, report.history), columns=["time", "model", "score"])
    history = scores.pivot(index="time", columns="model", values="score")
    names = [row.model for row in rows[:_MOST_LINES] if row.model in history]
    if not names:
        return
    axes = new_axes(3.6)
    lines = []
    for name, colour, marker in zip(names, COLOURS, _MARKERS, strict=False):
        lines += axes.plot(history.index, history[name], color=colour, marker=marker, markersize=4)
    dates = AutoDateLocator(minticks=3, maxticks=6)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_locator(dates)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(dates))  # type: ignore[no-untyped-call]
    labels = [f" {shortened(name)}" for name in names]  # a legend leaves out a label that starts with an underscore
    axes.figure.legend(lines, labels, loc="outside lower center", ncols=2)
    caption = f"{_leading(len(names), rows)}, from the votes up to each date, centred on 1000."
    yield Chart("Scores over time", caption, as_svg(axes))


def _frontier(rows: list[Standing], name: str, values: Mapping[str, float], label: str, better: int) -> Iterator[Chart]:
    """Score against some other measure of the models. `better` is 1 if more of it is better, else -1."""
    known = {row.model: (values[row.model], row.score) for row in rows if row.model in values}
    if len(known) < 2:
        return
    points = pd.DataFrame.from_dict(known, orient="index", columns=["x", "score"])
    frontier = pareto_frontier(points, better)
    axes = new_axes(3.4)
    axes.plot(points["x"], points["score"], "o", color=GREY, markerfacecolor="white", markersize=5)
    axes.plot(frontier["x"], frontier["score"], "D-", color=BLUE, drawstyle="steps-post", markersize=5)
    for number, point in enumerate(zip(frontier["x"], frontier["score"], strict=True), 1):
        axes.annotate(str(number), point, (6 * better, 4), textcoords="offset points", ha="center")
    if points["x"].min() > 0 and points["x"].max() > _LOG_SCALE_RATIO * points["x"].min():
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set(xlabel=label, ylabel="Score")
    axes.margins(0.08)
    key = ", ".join(f"{number} {model}" for number, model in enumerate(frontier.index, 1))
    yield Chart(f"Score against {name}", f"No model beats those on the line on both counts: {key}.", as_svg(axes))


def pareto_frontier(points: pd.DataFrame, better: int) -> pd.DataFrame:
    """The rows that no other beats on both `score` and `x`. `better` is 1 if more `x` is better, else -1."""
    ordered = points.sort_values(["x", "score"], ascending=[better < 0, False])
    best_before = ordered["score"].cummax().shift(fill_value=-np.inf)
    return ordered[ordered["score"] > best_before]


def _audit_chart(result: Result) -> Iterator[Chart]:
    """For a flagged audit: who was drawn how much, or else how the scores would move."""
    if result.status is not Status.FLAGGED:
        return
    figures = pd.DataFrame([{"subject": finding.subject, **finding.figures} for finding in result.findings])
    if "share" in figures and "fair_share" in figures:
        percentages = figures.assign(share=100 * figures["share"], fair_share=100 * figures["fair_share"])
        labels = {"fair_share": "fair share", "share": "actual share"}
        yield _before_and_after(result.name, percentages, labels, "% of places in battles")
    elif "corrected" in figures:
        yield _before_and_after(result.name, figures, {"score": "as published", "corrected": "corrected"}, "Score")
    elif "adjusted_score" in figures:
        yield _before_and_after(result.name, figures, {"score": "as published", "adjusted_score": "adjusted"}, "Score")


def _before_and_after(audit: str, figures: pd.DataFrame, labels: dict[str, str], axis_label: str) -> Chart:
    """Joins two figures of each subject by a line. `labels` has their two columns."""
    before, after = labels
    rows = figures.dropna(subset=after).head(_MOST_AUDIT_ROWS)
    places = np.arange(len(rows))
    axes = rows_of_names(list(rows["subject"]), axis_label, legend_inches=0.4)
    axes.hlines(places, rows[before], rows[after], color=GREY)
    axes.plot(rows[before], places, "o", color=GREY, markerfacecolor="white", label=labels[before])
    axes.plot(rows[after], places, "D", color=BLUE, markersize=5, label=labels[after])
    axes.figure.legend(loc="outside upper center", ncols=2)
    return Chart("", f"The largest differences between {labels[before]} and {labels[after]}.", as_svg(axes), audit)


def _leading(shown: int, rows: list[Standing]) -> str:
    return "All models" if shown == len(rows) else f"The top {shown} models"
