"""Publishes the report as a static site."""

import hashlib
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from ranking.board.standings import Standings
from ranking.errors import InputError
from ranking.logs.codes import words_by_outcome
from ranking.logs.request import paths_among
from ranking.logs.tables.database import is_database
from ranking.logs.votelog import VoteLog
from ranking.report.audits import word_audits
from ranking.report.charts import draw_charts
from ranking.report.data import Report
from ranking.report.files import replacing
from ranking.report.html import site_html
from ranking.report.messages import Audience
from ranking.report.text import Format, as_json, format_standings

_ROWS_AT_ONCE = 100_000


def publish(folder: Path, standings: Standings, report: Report, log: VoteLog, models: Path | None) -> None:
    """Writes the site, every file in full before any is replaced. Other files in the folder are left alone."""
    if (folder / "index.html").exists() and not (folder / "standings.json").exists():
        raise InputError(f"{folder} holds another site, which was left as it is. Choose another --out.")
    release = version("pairwise-arena")
    pages = {
        "index.html": site_html(report, draw_charts(report), release),
        "standings.csv": format_standings(standings, Format.CSV),
        "standings.json": format_standings(standings, Format.JSON),
        "audits.json": as_json(word_audits(report.audits, Audience.READER).to_dict()),
        "manifest.json": as_json(_manifest(release, standings, log, models)),
    }
    with ExitStack() as drafts:
        for name, text in pages.items():
            draft = drafts.enter_context(replacing(folder / name))
            draft.write_text(text + "\n", encoding="utf-8")


def _manifest(release: str, standings: Standings, log: VoteLog, models: Path | None) -> dict[str, Any]:
    """What someone needs in order to make the same site again."""
    request = log._request
    return {
        "version": release,
        "inputs": [_fingerprint(path, log) for path in paths_among(request.sources)],
        "model_table": _fingerprint(models, log) if models else None,
        "settings": {
            **standings.method,
            "columns": dict(request.names),
            "winners": words_by_outcome(request.codes),
            "encoding": request.encoding,
            "skip_invalid": request.skip_invalid,
        },
    }


def _fingerprint(path: Path, log: VoteLog) -> dict[str, Any]:
    """A file's hash. A live database's bytes change without any vote, so for one it is the votes that are hashed."""
    if is_database(path):
        return {"name": path.name, "sha256": _hash_votes(log.table), "of": "votes"}
    with path.open("rb") as file:
        return {"name": path.name, "sha256": hashlib.file_digest(file, "sha256").hexdigest(), "of": "file"}


def _hash_votes(table: pd.DataFrame) -> str:
    digest = hashlib.sha256()
    for start in range(0, len(table), _ROWS_AT_ONCE):
        rows = table.iloc[start : start + _ROWS_AT_ONCE]
        digest.update(rows.to_csv(index=False, header=False, lineterminator="\n").encode())
    return digest.hexdigest()
