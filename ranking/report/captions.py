"""The words that go with standings, wherever they are shown."""

from ranking.board.disclosure import Profile
from ranking.board.selection import describe_exclusions
from ranking.board.settings import Cluster, Intervals
from ranking.board.standings import Benchmark, Standing, Standings
from ranking.wording import listed, plural

_METHODS = {"bradley-terry": "Bradley-Terry", "davidson": "Davidson", "elo": "Online Elo"}


def rank_range(row: Standing) -> str:
    return str(row.rank_best) if row.rank_best == row.rank_worst else f"{row.rank_best}–{row.rank_worst}"


def marks(row: Standing) -> list[str]:
    profile = row.profile or Profile()
    flags = {"provisional": row.provisional, "private": profile.private, "retired": profile.retired}
    return [mark for mark, applies in flags.items() if applies]


def has_variants(standings: Standings) -> bool:
    return any(row.profile and row.profile.variants > 1 for row in standings.rows)


def corrected(row: Standing, digits: int) -> str:
    return "" if not row.profile or row.profile.corrected is None else f"{row.profile.corrected:.{digits}f}"


def variants(row: Standing) -> str:
    return str(row.profile.variants) if row.profile and row.profile.variants > 1 else ""


def interval_heading(standings: Standings) -> str:
    return f"{standings.method['confidence'] * 100:g}% interval"


def benchmark_line(benchmark: Benchmark) -> str:
    name = benchmark.name + ("" if benchmark.higher_is_better else " (lower is better)")
    if benchmark.correlation is None:
        return f"{name} has no correlation: it takes two models on the board with different scores."
    pairs = listed([f"{above} over {below}" for above, below in benchmark.disagreements], most=4)
    return (
        f"{name} has a rank correlation with the arena of {benchmark.correlation:.2f} ({benchmark.lower:.2f} to "
        f"{benchmark.upper:.2f}) on {benchmark.models} models. "
        + (f"It clearly reverses the arena's {pairs}." if pairs else "It clearly reverses no pair.")
    )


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
    if judge := method.get("judge"):
        lines.append(
            f"With {plural(judge['verdicts'], 'model-labelled verdict')} at weight {judge['weight']:.2f}, "
            f"which is worth about {plural(judge['votes_saved'], 'more human vote')}."
        )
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
    if any(corrected(row, 0) for row in standings.rows):
        lines.append("Corrected: the score without the luck of being the best of several variants.")
    if standings.unpublished:
        lines.append(f"Counted but not ranked: {plural(len(standings.unpublished), 'private variant')}.")
    for sibling in sorted({variant.sibling_of for variant in standings.unpublished if variant.sibling_of}):
        others = [variant for variant in standings.unpublished if variant.sibling_of == sibling]
        scores = sorted((variant.score or 0 for variant in others), reverse=True)
        lines.append(f"The variants tested alongside {sibling} scored {', '.join(f'{s:.0f}' for s in scores)}.")
    if method["verify"]:
        lines.append(f"Largest difference from choix: {method['verify_difference']:.6f} points.")
    return lines
