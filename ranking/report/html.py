"""Standings as an HTML table, with each interval drawn to one scale."""

from html import escape

from ranking.report.captions import corrected, interval_heading, marks, notes, rank_range, variants
from ranking.standings import Standing, Standings


def standings_html(standings: Standings) -> str:
    low, high = min(row.lower for row in standings.rows), max(row.upper for row in standings.rows)
    grouped = standings.rows[-1].group > 1
    head = (
        '<th scope="col">Rank</th><th scope="col">Model</th><th scope="col" class="number">Score</th>'
        f'<th scope="col">{interval_heading(standings)}</th><th scope="col" class="number">Votes</th>'
    )
    body = "".join(_row(row, low, max(high - low, 1), grouped) for row in standings.rows)
    remarks = "".join(f"<p>{escape(line)}</p>" for line in [*notes(standings), *standings.warnings])
    return (
        f'<table class="standings"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
        f'<div class="remarks">{remarks}</div>'
    )


def _row(row: Standing, low: float, span: float, grouped: bool) -> str:
    labels = [f"group {row.group}"] * grouped + marks(row)
    if corrected(row, 0):
        labels.append(f"best of {variants(row)}; corrected {corrected(row, 0)}")
    tags = "".join(f' <span class="tag">{mark}</span>' for mark in labels)
    left, middle, right = (100 * (value - low) / span for value in (row.lower, row.score, row.upper))
    return (
        f'<tr><td>{rank_range(row)}</td><th scope="row">{escape(row.model)}{tags}</th>'
        f'<td class="number score">{row.score:.0f}</td>'
        f'<td class="interval"><span class="scale" aria-hidden="true">'
        f'<i style="left:{left:.1f}%;width:{right - left:.1f}%"></i><b style="left:{middle:.1f}%"></b></span>'
        f'{row.lower:.0f} to {row.upper:.0f}</td><td class="number">{row.votes:,}</td></tr>'
    )
