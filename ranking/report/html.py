"""The report as one block of HTML, which the static site and the arena's Leaderboard tab both show."""

import base64
from html import escape

from ranking.audit.results import Audit
from ranking.board.disclosure import Profile
from ranking.board.standings import Standing, Standings
from ranking.report import captions
from ranking.report.audit_text import further_findings
from ranking.report.charts import Chart, audit_chart, board_charts
from ranking.report.content import Content

_INTRODUCTION = (
    "A lead of 100 points wins about 64% of battles. Where the votes cannot tell models apart, a rank is a range."
)
_METHOD = (
    "People compare two anonymous answers, and pick one or call a tie. Scores are fitted to all the votes together, so "
    "beating a strong model counts for more than beating a weak one, and a tie is half a win. Intervals show how far a "
    "score could move with other voters, and the rank ranges hold for all models at once. A model published "
    "as the best "
    "of several private variants also gets a corrected score, with the luck of that choice removed. Style control "
    "compares answers as if their length and formatting were equal."
)
_STATUS = {"flagged": "⚠ Flagged", "clear": "✓ Clear", "skipped": "– Not tested"}


def report_html(content: Content) -> str:
    options = "".join(f"<option>{escape(name)}</option>" for name in content.boards)
    chooser = f'<select aria-label="Board">{options}</select>' if len(content.boards) > 1 else ""
    boards = "".join(_board(board, hidden=bool(n)) for n, board in enumerate(content.boards.values()))
    audits = sorted(content.audits.audits, key=lambda audit: list(_STATUS).index(audit.status))
    benchmarks = "".join(f"<p>{escape(captions.benchmark_line(own))}</p>" for own in content.standings.benchmarks)
    html = (
        f'<div id="board"><h2>Standings</h2><p>{_INTRODUCTION}</p><div class="controls">{chooser}'
        f'<input type="search" placeholder="Search {len(content.standings.rows)} models" aria-label="Find a model or '
        f'provider"></div>{boards}'
        f'<h2>Charts</h2><div class="charts">{"".join(map(_figure, board_charts(content)))}</div>'
        f"{benchmarks and '<h2>Benchmarks</h2>'}{benchmarks}"
        f"<h2>Can this board be trusted?</h2>{''.join(map(_audit, audits))}"
        f"<h2>Method</h2><p>{_METHOD}</p></div>"
    )
    return html.replace("\r", " ").replace("\n", " ")  # a blank line would end a Markdown HTML block


def _board(standings: Standings, hidden: bool) -> str:
    rows = standings.rows
    low, high = min(row.lower for row in rows), max(row.upper for row in rows)
    optional = {
        "Corrected": captions.has_variants(standings),
        "Provider": any(row.profile and row.profile.provider for row in rows),
        "Licence": any(row.profile and row.profile.licence for row in rows),
    }
    cells = [_cells(row, low, max(high - low, 1), grouped=rows[-1].group > 1) for row in rows]
    shown = [name for name in cells[0] if optional.get(name, True)]
    headings = {"Interval": captions.interval_heading(standings)}
    head = "".join(f'<th scope="col" class="{n.lower()}"><button>{headings.get(n, n)}</button></th>' for n in shown)
    body = "".join(
        "<tr>"
        + "".join(f'<td class="{n.lower()}" data-key="{escape(str(own[n][0]))}">{own[n][1]}</td>' for n in shown)
        + "</tr>"
        for own in cells
    )
    remarks = "".join(f"<p>{escape(line)}</p>" for line in [*captions.notes(standings), *standings.warnings])
    return (
        f'<section{" hidden" * hidden}><div class="rows" tabindex="0"><table><thead><tr>{head}</tr></thead>'
        f'<tbody>{body}</tbody></table></div><div class="remarks">{remarks}</div></section>'
    )


def _cells(row: Standing, low: float, span: float, grouped: bool) -> dict[str, tuple[object, str]]:
    """For each column, what it sorts by, lowest first, and its HTML."""
    profile = row.profile or Profile()
    tags = "".join(
        f' <span class="tag">{mark}</span>' for mark in [f"group {row.group}"] * grouped + captions.marks(row)
    )
    maker = escape(" · ".join(filter(None, (profile.provider, profile.licence))))
    left, middle, right = (100 * (value - low) / span for value in (row.lower, row.score, row.upper))
    bar = f'<i style="left:{left:.1f}%;width:{right - left:.1f}%"></i><b style="left:{middle:.1f}%"></b>'
    best_of = f"<small>best of {profile.variants}</small>" if profile.variants > 1 else ""
    return {
        "Rank": (row.group * 10**5 + row.rank, captions.rank_range(row)),
        "Model": (row.model, f'<strong>{escape(row.model)}</strong>{tags}<small class="narrow">{maker}</small>'),
        "Score": (-row.score, f"{row.score:.0f}"),
        "Interval": (
            row.upper - row.lower,
            f'<span class="scale" aria-hidden="true">{bar}</span>{row.lower:.0f} to {row.upper:.0f}',
        ),
        "Corrected": (
            -(row.score if profile.corrected is None else profile.corrected),
            captions.corrected(row, 0) + best_of,
        ),
        "Votes": (-row.votes, f"{row.votes:,}"),
        "Provider": (profile.provider or "", escape(profile.provider or "")),
        "Licence": (profile.licence or "", escape(profile.licence or "")),
    }


def _figure(chart: Chart) -> str:
    source = "data:image/svg+xml;base64," + base64.b64encode(chart.svg.encode()).decode()
    title = f"<h3>{chart.title}</h3>" if chart.title else ""
    return (
        f'<figure>{title}<img src="{source}" alt="{escape(chart.title)} '
        f'chart"><figcaption>{escape(chart.caption)}</figcaption></figure>'
    )


def _audit(audit: Audit) -> str:
    details = "".join(f"<li>{escape(finding.summary)}</li>" for finding in further_findings(audit))
    more = f"<details><summary>More findings</summary><ul>{details}</ul></details>" if details else ""
    chart = audit_chart(audit)
    return (
        f'<article class="{audit.status}"><div><h3>{audit.name.capitalize()} <span '
        f'class="tag">{_STATUS[audit.status]}</span></h3>'
        f"<p>{escape(audit.summary)}</p>{more}</div>{_figure(chart) if chart else ''}</article>"
    )
