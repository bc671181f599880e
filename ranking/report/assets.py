"""The report's style sheet, script and page."""

from importlib.resources import files


def asset(name: str) -> str:
    return (files("ranking.report") / "static" / name).read_text(encoding="utf-8")
