"""Publishes the report as a static site."""

import hashlib
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from string import Template
from typing import Any

import pandas as pd

from ranking.errors import InputError
from ranking.logs.database import is_database
from ranking.logs.votelog import VoteLog
from ranking.report.assets import asset
from ranking.report.content import Content
from ranking.report.files import replacing
from ranking.report.html import report_html
from ranking.report.text import Format, as_json, format_standings


def publish(folder: Path, content: Content, log: VoteLog, models: Path | None) -> None:
    """Every file is written in full before any is replaced. Other files in the folder are left alone."""
    if (folder / "index.html").exists() and not (folder / "standings.json").exists():
        raise InputError(f"{folder} holds another site, which was left as it is. Choose another --out.")
    release = version("pairwise-arena")
    manifest = {
        "version": release,
        "inputs": [_fingerprint(Path(own), log) for own in log._request.sources if not isinstance(own, pd.DataFrame)],
        "model_table": models and _fingerprint(models, log),
        "settings": dict(content.standings.method)
        | {"columns": dict(log._request.names), "skip_invalid": log._request.skip_invalid},
    }
    parts = {
        "css": asset("report.css"),
        "script": asset("report.js"),
        "report": report_html(content),
        "version": release,
    }
    pages = {
        "index.html": Template(asset("site.html")).substitute(parts),
        "standings.csv": format_standings(content.standings, Format.CSV),
        "standings.json": format_standings(content.standings, Format.JSON),
        "audits.json": as_json(content.audits.to_dict()),
        "manifest.json": as_json(manifest),
    }
    with ExitStack() as drafts:
        for name, text in pages.items():
            drafts.enter_context(replacing(folder / name)).write_text(text + "\n", encoding="utf-8")


def _fingerprint(path: Path, log: VoteLog) -> dict[str, Any]:
    """A live database's bytes change without any vote, so for one it is the votes as read that are hashed."""
    if is_database(path):
        rows = pd.util.hash_pandas_object(log.table, index=False).sort_values()
        return {"name": path.name, "sha256": hashlib.sha256(rows.to_numpy().tobytes()).hexdigest(), "of": "votes"}
    with path.open("rb") as file:
        return {"name": path.name, "sha256": hashlib.file_digest(file, "sha256").hexdigest(), "of": "file"}
