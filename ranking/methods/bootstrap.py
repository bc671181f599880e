"""The uncertainty of a fit: by refitting under random weights, or by the sandwich formula."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ranking.methods.comparisons import Bools, Floats
from ranking.methods.likelihood import Tally
from ranking.methods.newton import Quadratic, RoundSolver
from ranking.methods.paired import Fit
from ranking.methods.resampling import Resampler

MOST_EXACT_CELLS = 50_000
WELL_MEASURED_VOTES = 100
_BATCH_VALUES = 200_000  # cells times rounds: few enough to stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Rounds:
    parameters: Floats  # (size, rounds)
    unconverged: int = 0
    linearised: bool = False


def bootstrap(
    fit: Fit,
    resampler: Resampler,
    rounds: int,
    random: np.random.Generator,
    advance: Callable[[int], None] = lambda _: None,
    most_exact_cells: int = MOST_EXACT_CELLS,
) -> Rounds:
    """Refits once a round.

    Past `most_exact_cells`, the votes between well-measured models are not refitted: their gradient is drawn from
    its normal limit, which is one Newton step of a refit. Thin models' votes, where that would be wrong, still are.
    """
    design = fit.design
    rest = None
    if len(design.first) > most_exact_cells:
        thin = fit.votes.votes_by_model() < WELL_MEASURED_VOTES
        exact = thin[design.first] | thin[design.second]
        rest = _linearise(fit, resampler, ~exact, rounds, random)
        design, resampler = design.take(exact), resampler.take(exact)
    solver = RoundSolver(design, fit.parameters, fit.information)
    batch = int(np.clip(_BATCH_VALUES // max(len(design.first), 1), 8, 250))
    parameters, unconverged = np.empty((design.size, rounds)), 0
    for start in range(0, rounds, batch):
        these = slice(start, min(start + batch, rounds))
        counts = resampler.draw(random, these.stop - start)
        own_rest = rest and Quadratic(rest.centre, rest.slope[:, these], rest.information)
        parameters[:, these], converged = solver.solve(counts, own_rest)
        unconverged += int((~converged).sum())
        advance(these.stop - start)
    return Rounds(parameters, unconverged, rest is not None)


def sandwich(fit: Fit, resampler: Resampler) -> Floats:
    """The robust covariance of the parameters (Huber 1967), which unlike the inverse information allows for ties."""
    bread = np.linalg.inv(fit.design.pinned(fit.information))
    covariance: Floats = bread @ resampler.gradient_variance(fit.design, fit.forecast) @ bread
    return covariance


def normal_draws(covariance: Floats, rounds: int, random: np.random.Generator) -> Floats:
    """(size, rounds), with mean zero. The symmetric root is the one that rounding errors cannot rotate."""
    values, vectors = np.linalg.eigh(covariance)
    root: Floats = vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T
    return root @ random.standard_normal((len(covariance), rounds))


def _linearise(fit: Fit, resampler: Resampler, cells: Bools, rounds: int, random: np.random.Generator) -> Quadratic:
    design = fit.design.take(cells)
    forecast = design.forecast(fit.parameters)
    tally = Tally.of((fit.cells.counts + fit.prior.resampled)[:, cells])
    noise = normal_draws(resampler.take(cells).gradient_variance(design, forecast), rounds, random)
    return Quadratic(
        fit.parameters, design.gradient(forecast, tally) + noise, design.information(forecast, tally.total)
    )
