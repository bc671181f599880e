"""Does the board rest on a few voters, on careless ones, or on ones with an agenda?"""

import numpy as np
import pandas as pd
import scipy

from ranking.audit.evidence import WHOLE_LOG, Evidence
from ranking.audit.results import Finding, Outcome, chance
from ranking.board.selection import has
from ranking.logs.verdicts import WINNERS
from ranking.methods.comparisons import Bools, Floats, Ints, sums
from ranking.methods.rigging import discoveries, leanings
from ranking.wording import plural

_FALSE_DISCOVERIES = 0.02
_ONE_BUTTON = 0.9
_QUICK_SECONDS, _QUICK_FEWEST = 2, 5
_BUTTONS = ("A", "B", "tie", "both bad")


def audit(evidence: Evidence) -> Outcome:
    voters = pd.Categorical(evidence.column("voter"))
    voter, names = voters.codes.astype(np.int32) + 1, ["", *voters.categories]  # 0 is for votes without one
    cast = sums(voter, evidence.votes.count, len(names))
    cast[0] = 0
    careless = _one_button(evidence, voter, names, cast) + _too_quick(evidence, voter, names, cast)
    pushers = _pushers(evidence, voter, names, evidence.board.values, np.ones(len(voter), bool))
    if pushers:  # a ring bends the fit that each of its members is tested against
        honest = ~voters.isin([finding.subject for finding in pushers])
        cleaned = evidence.refit(evidence.votes.count * honest)
        pushers = _pushers(evidence, voter, names, np.where(np.isnan(cleaned), evidence.board.values, cleaned), honest)

    concentration = _concentration(cast)
    suspects = {finding.subject for finding in pushers + careless}
    movements: list[Finding] = []
    advice = "Recruit more voters before publishing."
    if suspects:
        dropped = voters.isin(list(suspects))
        movements, clause = evidence.movements(
            evidence.refit(evidence.votes.count * ~dropped), "Without the flagged voters"
        )
        advice = (
            f"Leaving out {plural(len(suspects), 'voter')} with {plural(evidence.votes.count[dropped].sum(), 'vote')} "
            f"{clause}. Read their battles, then exclude those that are not honest."
        )
    untested = (
        ""
        if has(evidence.selection.table, "seconds_to_vote")
        else " Speed was not tested: there is no seconds_to_vote."
    )
    return Outcome(
        [*pushers, *careless, concentration, *movements],
        f"No voter presses one button or pushes a model beyond what taste explains. {concentration.summary}{untested}",
        advice,
    )


def _concentration(cast: Floats) -> Finding:
    shares = np.sort(cast[cast > 0])[::-1] / cast.sum()
    effective, top = 1 / (shares @ shares), shares[: max(1, len(shares) // 100)].sum()
    summary = (
        f"The busiest of {plural(len(shares), 'voter')} cast {shares[0]:.1%} of the votes, and together they count "
        f"for as much as {effective:,.0f} equally busy ones."
    )
    figures = {
        "voters": len(shares),
        "effective_voters": effective,
        "top_voter_share": shares[0],
        "top_1_percent_share": top,
    }
    return Finding(WHOLE_LOG, summary if len(shares) > 1 else "One voter cast every vote.", shares[0] > 0.5, figures)


def _one_button(evidence: Evidence, voter: Ints, names: list[str], cast: Floats) -> list[Finding]:
    button = evidence.selection.table["winner"].cat.codes.to_numpy()
    presses = sums(voter * len(WINNERS) + button, evidence.votes.count, len(names) * len(WINNERS)).reshape(
        len(names), -1
    )
    tested = np.flatnonzero(cast >= 10)
    favourite, most, n = presses[tested].argmax(axis=1), presses[tested].max(axis=1), cast[tested]
    usual = (presses.sum(axis=0)[favourite] - most + 1) / (presses.sum() - n + 2)
    p_values = np.minimum(1, len(WINNERS) * scipy.special.betainc(most, n - most + 1, usual))
    return [
        Finding(
            names[tested[i]],
            f'Voter {names[tested[i]]} chose "{_BUTTONS[favourite[i]]}" in {most[i]:,.0f} of {n[i]:,.0f} votes, where '
            f"others do in {usual[i]:.0%}; {chance(min(1, p_values[i] * len(tested)))}.",
            True,
            {"votes": n[i], "one_button_share": most[i] / n[i], "p_value": p_values[i]},
        )
        for i in np.flatnonzero(discoveries(p_values, _FALSE_DISCOVERIES / 2) & (most >= _ONE_BUTTON * n))
    ]


def _too_quick(evidence: Evidence, voter: Ints, names: list[str], cast: Floats) -> list[Finding]:
    if not has(evidence.selection.table, "seconds_to_vote"):
        return []
    seconds = evidence.selection.table["seconds_to_vote"].to_numpy()
    quick = sums(voter, evidence.votes.count * (seconds < _QUICK_SECONDS), len(names))
    return [
        Finding(
            names[i],
            f"Voter {names[i]} cast {quick[i]:,.0f} of {cast[i]:,.0f} votes in under {_QUICK_SECONDS} "
            "seconds, too fast to read.",
            True,
            {"votes": cast[i], "too_quick_share": quick[i] / cast[i]},
        )
        for i in np.flatnonzero((quick >= _QUICK_FEWEST) & (quick > cast / 2) & (cast > 0))
    ]


def _pushers(evidence: Evidence, voter: Ints, names: list[str], strengths: Floats, fitted: Bools) -> list[Finding]:
    sides = evidence.sides(strengths)
    targets = [(np.arange(len(evidence.names)), evidence.names)]
    if has(evidence.facts, "provider"):
        provider, providers = pd.factorize(evidence.facts["provider"])
        several = (provider >= 0) & (np.bincount(provider + 1)[provider + 1] > 1)
        targets.append((np.where(several, provider, -1), [f"{name}'s models" for name in providers]))
    tests = []
    labels: list[str] = []
    for target, called in targets:
        own = target[sides.model]
        use = (own >= 0) & (own != target[sides.opponent]) & (voter[sides.row] > 0)
        if use.any():
            row = sides.row[use]
            found = leanings(voter[row], own[use], sides.count[use], sides.won[use], sides.expected[use], fitted[row])
            tests.append(pd.DataFrame(vars(found)).assign(target=found.target + len(labels)))
            labels += called
    table = pd.concat(tests)
    # Pushing one model also depresses its opponents, so each voter is reported once, for the strongest leaning.
    flagged = (
        table[discoveries(table["p_value"].to_numpy(), _FALSE_DISCOVERIES)]
        .sort_values("p_value")
        .drop_duplicates("voter")
    )
    return [
        Finding(
            names[who],
            f"Voter {names[who]} gave {labels[target]} {won:.0%} of {n:,.0f} votes, where other voters predict "
            f"{expected:.0%}; even allowing for taste, {chance(min(1, p_value * len(table)))}.",
            True,
            {"votes": n, "won_share": won, "expected_share": expected, "p_value": p_value},
        )
        for who, target, n, won, expected, p_value in flagged.itertuples(index=False)
    ]
