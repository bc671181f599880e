"""The words that go with standings, wherever they are shown."""

from ranking.selection import describe_exclusions
from ranking.settings import Cluster, Intervals
from ranking.standings import Standing, Standings
from ranking.wording import plural

_METHODS = {"bradley-terry": "Bradley-Terry", "davidson": "Davidson", "elo": "Online Elo"}


def rank_range(row: Standing) -> str:
    return str(row.rank_best) if row.rank_best == row.rank_worst else f"{row.rank_best}–{row.rank_worst}"


def interval_heading(standings: Standings) -> str:
    return f"{standings.method['confidence'] * 100:g}% interval"


def notes(standings: Standings) -> list[str]:
    """How the standings were made, a sentence a line."""
    method, votes = standings.method, standings.votes
    unit = "votes" if method["cluster"] == Cluster.NONE else plural(method["clusters"], method["cluster"])
    intervals = (
        f"sandwich intervals over {unit}"
        if method["ci"] == Intervals.SANDWICH
        else f"{method['rounds']:,} bootstrap rounds resampling {unit}"
    )
    lines = [f"{_METHODS[method['method']]} on {plural(votes['used'], 'vote')}; {intervals}."]
    if votes["excluded"]:
        lines.append(f"Left out: {describe_exclusions(votes['excluded'])}.")
    if method["anchor"]:
        lines.append(f"{method['anchor']['model']} is fixed, so the intervals are those of the gaps to it.")
    if method["reweight"]:
        basis = method["reweighted_by"].replace("_", " ")
        lines.append(f"Reweighted by {basis}; the effective sample size is {method['effective_sample_size']:,.0f}.")
    lines += [
        f"Effect of {name}: {effect.estimate:+.3f} log-odds ({effect.lower:+.3f} to {effect.upper:+.3f})."
        for name, effect in standings.effects.items()
    ]
    if any(row.provisional for row in standings.rows):
        lines.append(f"Provisional: fewer than {method['min_votes']} votes, or only wins or only losses.")
    if method["verify"]:
        lines.append(f"Largest difference from choix: {method['verify_difference']:.6f} points.")
    return lines
