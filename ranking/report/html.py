"""Renders a report from the templates: as one block for the arena's Leaderboard tab, or as a whole page."""

import base64
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ranking.board.standings import Profile
from ranking.report import captions
from ranking.report.audits import further_findings, summarise
from ranking.report.data import Chart, Report
from ranking.report.messages import Audience


def report_html(report: Report, charts: Sequence[Chart]) -> Markup:
    """The block. The page around it must hold `asset("report.css")` and `asset("report.js")`."""
    return Markup(_templates().get_template("report.html").render(report=report, charts=charts))


def site_html(report: Report, charts: Sequence[Chart], version: str) -> str:
    """A page that needs no other file."""
    return _templates().get_template("site.html").render(report=report, charts=charts, version=version)


def asset(name: str) -> Markup:
    """One of our own style sheets or scripts."""
    return Markup((files("ranking.report") / "static" / name).read_text(encoding="utf-8"))


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("ranking.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "asset": asset,
        "captions": captions,
        "no_profile": Profile(),
        "summarise": lambda result: summarise(result, Audience.READER),
        "further_findings": lambda result: further_findings(result, Audience.READER),
    }
    environment.filters["svg_url"] = _svg_url
    return environment


def _svg_url(svg: str) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
