"""Standings as text: a table for the terminal, JSON, CSV or Markdown."""

import csv
import io
import json
from collections.abc import Callable, Collection, Mapping, Sequence
from enum import StrEnum
from typing import Any

from rich.cells import cell_len

from ranking.board.standings import Standings
from ranking.report.captions import (
    benchmark_line,
    corrected,
    has_variants,
    interval_heading,
    marks,
    notes,
    rank_range,
    variants,
)
from ranking.report.escaping import for_markdown, for_spreadsheet, for_terminal


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"


def format_standings(standings: Standings, form: Format) -> str:
    if form is Format.JSON:
        return as_json(standings.to_dict())
    if form is Format.CSV:
        return as_csv(standings.to_dict()["standings"])
    return "\n".join(
        [
            grid(_columns(standings), form, left={"Model"}),
            "",
            *map(escape(form), [*notes(standings), *map(benchmark_line, standings.benchmarks)]),
        ]
    )


def as_json(document: Mapping[str, Any]) -> str:
    return json.dumps(document, indent=2, allow_nan=False)


def as_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    output = io.StringIO()
    writer = csv.DictWriter(output, list(dict.fromkeys(name for row in rows for name in row)), lineterminator="\n")
    writer.writeheader()
    writer.writerows({k: for_spreadsheet(v) if isinstance(v, str) else v for k, v in row.items()} for row in rows)
    return output.getvalue().removesuffix("\n")


def escape(form: Format) -> Callable[[str], str]:
    return for_markdown if form is Format.MARKDOWN else for_terminal


def grid(columns: Mapping[str, Sequence[str]], form: Format, left: Collection[str]) -> str:
    """Aligned columns, to the right unless named in `left`. No cell is wrapped or cut, so grep finds it."""
    padded = []
    for heading, cells in columns.items():
        texts = [escape(form)(text) for text in (heading, *cells)]
        width = max(3, *map(cell_len, texts))
        gaps = [" " * (width - cell_len(text)) for text in texts]
        lines = [text + gap if heading in left else gap + text for text, gap in zip(texts, gaps, strict=True)]
        lines.insert(1, "-" * (width - 1) + (":" if form is Format.MARKDOWN and heading not in left else "-"))
        padded.append(lines)
    rows = zip(*padded, strict=True)
    if form is Format.MARKDOWN:
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n".join("  ".join(row).rstrip() for row in rows)


def _columns(standings: Standings) -> dict[str, list[str]]:
    rows = standings.rows
    columns = {"Group": [str(row.group) for row in rows]} if rows[-1].group > 1 else {}
    columns |= {
        "Rank": [str(row.rank) for row in rows],
        "Range": [rank_range(row) for row in rows],
        "Model": [row.model + (f" ({', '.join(marks(row))})" if marks(row) else "") for row in rows],
        "Score": [f"{row.score:.1f}" for row in rows],
        interval_heading(standings): [f"{row.lower:.1f} to {row.upper:.1f}" for row in rows],
        "Votes": [f"{row.votes:,}" for row in rows],
    }
    if has_variants(standings):
        columns |= {"Corrected": [corrected(row, 1) for row in rows], "Variants": [variants(row) for row in rows]}
    if baseline := standings.method["baseline"]:
        rates = [row["win_rate"] for row in standings.to_dict()["standings"]]
        columns[f"Against {baseline}"] = ["" if rate is None else f"{rate:.1%}" for rate in rates]
    return columns
