"""Maximises the likelihood: exactly for one set of counts, and quickly for many that are alike."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ranking.methods.comparisons import Bools, Floats
from ranking.methods.likelihood import Design, Tally

# A Newton step that moves no logit by more than 1.79 always raises this likelihood (Bach 2010, on self-concordance),
# so capping the step does the work of a line search.
_LONGEST_STEP = 1.5
_RUNAWAY_LOGIT = 30  # past this a probability rounds to 1, and a fit that is running off would look settled
_MAX_STEPS = 100
_MAX_SHARED_STEPS = 30
ROUND_TOLERANCE = 3e-4  # log-odds, on the last step taken: 0.05 points


@dataclass(frozen=True, eq=False)
class Quadratic:
    """Further votes, of which only the gradient and information at `centre` are kept."""

    centre: Floats  # (size, 1)
    slope: Floats  # (size, r)
    information: Floats  # (size, size)

    def gradient(self, parameters: Floats) -> Floats:
        return self.slope - self.information @ (parameters - self.centre)

    def round(self, index: int) -> Self:
        return replace(self, slope=self.slope[:, [index]])


def maximise(
    design: Design, tally: Tally, start: Floats | None = None, rest: Quadratic | None = None, tolerance: float = 1e-5
) -> tuple[Floats, bool]:
    """Damped Newton's method. Returns the parameters, (size, 1), and whether they converged.

    The tolerance is on the last step. The error left after it is about its square.
    """
    parameters = np.zeros((design.size, 1)) if start is None else start.copy()
    for _ in range(_MAX_STEPS):
        forecast = design.forecast(parameters)
        gradient, information = design.gradient(forecast, tally), design.information(forecast, tally.total)
        if rest:
            gradient, information = gradient + rest.gradient(parameters), information + rest.information
        try:
            step = np.linalg.solve(design.pinned(information), gradient)
        except np.linalg.LinAlgError:
            break
        length = _reach(design, step)
        parameters += step * (_LONGEST_STEP / max(length, _LONGEST_STEP))
        if length < tolerance:
            return parameters, True
        if length > 0.5 and _reach(design, parameters) > _RUNAWAY_LOGIT:
            break
    return parameters, False


def _reach(design: Design, parameters: Floats) -> float:
    return float(np.abs(design.logits(parameters)).max(initial=0) + design.ties * abs(parameters[-1, 0]))


class RoundSolver:
    """Solves batches of bootstrap rounds near one fit.

    All rounds share the fit's inverse information, rescaled by each round's own diagonal, so that a step costs a few
    passes over the cells, in single precision. A round that does not settle that way gets Newton's method in full.
    """

    def __init__(self, design: Design, start: Floats, information: Floats) -> None:
        self._design = design
        self._single = replace(design, features=design.features.astype(np.float32))
        self._start = start
        self._diagonal = np.diag(information)[:, None]
        self._inverse = np.linalg.inv(design.pinned(information))

    def solve(self, counts: Floats, rest: Quadratic | None = None) -> tuple[Floats, Bools]:
        """From counts, (3, cells, r), to parameters, (size, r), and which rounds converged."""
        tally = Tally.of(counts)
        parameters = np.repeat(self._start, counts.shape[-1], axis=1)
        length = np.inf
        for _ in range(_MAX_SHARED_STEPS):
            forecast = self._single.forecast(parameters.astype(np.float32))
            gradient = self._single.gradient(forecast, tally)
            if length > 0.1:  # after a shorter step the diagonal has barely moved
                diagonal = self._single.information_diagonal(forecast, tally.total)
                diagonal = diagonal + np.diag(rest.information)[:, None] if rest else diagonal
                scale = np.sqrt(self._diagonal / np.maximum(diagonal, 1e-9 * self._diagonal))
            if rest:
                gradient = gradient + rest.gradient(parameters)
            step = scale * (self._inverse @ (scale * gradient))
            lengths = np.abs(step).max(axis=0)
            parameters += step / np.maximum(lengths, 1)
            if (length := lengths.max()) < ROUND_TOLERANCE:
                break
        converged = lengths < ROUND_TOLERANCE
        for index in map(int, np.flatnonzero(~converged)):
            own = Tally.of(counts[..., index].astype(float))
            parameters[:, [index]], converged[index] = maximise(
                self._design, own, self._start, rest and rest.round(index), ROUND_TOLERANCE
            )
        return parameters, converged
