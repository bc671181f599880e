"""Small helpers for sentences."""

from collections.abc import Mapping, Sequence


def plural(count: float, noun: str) -> str:
    """As "1 vote" or "1,200 votes"."""
    ending = "" if count == 1 else "s"
    return f"{count:,.0f} {noun}{ending}"


def listed(names: Sequence[str], most: int = 5) -> str:
    """As "a, b and c", cut short past `most`."""
    shown = list(names)
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(names) - most + 1} others"]
    if len(shown) < 2:
        return "".join(shown)
    return f"{', '.join(shown[:-1])} and {shown[-1]}"


def describe_exclusions(excluded: Mapping[str, int]) -> str:
    """Words the counts of votes left out, as in "1,200 other language, 3 undated"."""
    return ", ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in excluded.items())
