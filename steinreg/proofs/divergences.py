"""The metrics that need integrals: hellinger and kl. Both integrate functions that are never negative."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, Self

from flint import arb, ctx

from steinreg.core.errors import ComputationError
from steinreg.core.family import Number
from steinreg.proofs.arithmetic import ARB
from steinreg.proofs.extremes import Rivals, Share
from steinreg.proofs.jet import EndlessFrame
from steinreg.proofs.lattice_part import LatticePart
from steinreg.proofs.part import Part
from steinreg.proofs.piece import Contest
from steinreg.proofs.real import INFINITE, NOTHING, within
from steinreg.proofs.refine import bits_between, refine_sum

_LEAST_ORDER = 6
_BITS_PER_ORDER = 3


def _root(mass: Any) -> Any:
    return ARB.sqrt(within(mass)).ball


def _root_gap(contest: Contest) -> Any:
    """(√P − √Q)² for the two masses, which is below both integrals."""
    gap = _root(contest.p.ball) - _root(contest.q.ball)
    return gap * gap


class Divergence(Share):
    @abstractmethod
    def integrand(self, log_p: Number, log_q: Number) -> Number: ...

    def cut(self, bits: float) -> None:
        return None

    def refined(self, tolerance: Any) -> list[Self]:
        fresh, (contest,) = not self.piece.examined, self.piece.contests
        terms = super().refined(tolerance)
        if fresh and terms[0].piece is self.piece and not contest.layer.atomic:
            terms[0]._integrate(contest, tolerance)
        return terms

    def _integrate(self, contest: Contest, tolerance: Any) -> None:
        chart = contest.stretch.chart
        assert chart is not None
        order = _LEAST_ORDER + int(bits_between((contest.p + contest.q).ball, tolerance) / _BITS_PER_ORDER)
        low, high = contest.layer.model(chart, self.integrand, order).integral_bounds(*chart.logs)
        self.low, self.high = (max(self.low, low, key=arb.mid), min(self.high, high, key=arb.mid))


class Hellinger(Divergence):
    """∫(√p − √q)²."""

    def integrand(self, log_p: Number, log_q: Number) -> Number:
        return ARB.square((log_p / 2).exp() - (log_q / 2).exp())

    def bounds(self) -> tuple[Any, Any]:
        (contest,) = self.piece.contests
        low, total = _root_gap(contest), (contest.p + contest.q).ball
        if not contest.is_open:
            return low, low
        size = max(contest.most, -contest.least)
        return low, total * size * size / 4 if size < 2 else total


class Entropy(Divergence):
    """∫ p·log(p/q) − p + q."""

    def integrand(self, log_p: Number, log_q: Number) -> Number:
        return log_p.exp() * (log_p - log_q - 1) + log_q.exp()

    def bounds(self) -> tuple[Any, Any]:
        (contest,) = self.piece.contests
        p, q = contest.p.ball, contest.q.ball
        if contest.p.is_zero:
            return q, q
        if contest.q.is_zero:
            return (INFINITE, INFINITE) if p > 0 else (NOTHING, INFINITE)
        if not contest.is_open:
            exact = p * (p / q).log() - p + q
            return exact, exact
        low, size = _root_gap(contest), max(contest.most, -contest.least)
        if not contest.most.is_finite():
            return self._end_bounds(contest)
        return low, p * size * size if size < 1 else p * contest.most - p + q

    def _end_bounds(self, contest: Contest) -> tuple[Any, Any]:
        """Out to an edge or to infinity, from envelopes of the log-densities."""
        stretch, layer, low = contest.stretch, contest.layer, _root_gap(contest)
        if (
            not layer.has_ratio
            or (frame := stretch.endless_frame()) is None
            or (layer.atomic and frame.side < 0)
        ):
            return low, INFINITE
        x = stretch.variable(frame)
        mine, theirs = ([part.log_density(x) for part in parts] for parts in (layer.p, layer.q))
        if not layer.atomic and any(_diverges(frame, log, theirs) for log in mine):
            return INFINITE, INFINITE
        # log(p/q) ≤ the sum of these.
        sizes = [frame.ceiling(log) for log in (ARB.log(len(mine)), *mine, theirs[0])]
        if frame.start > ctx.prec / 4 and not all(frame.is_known(size) for size in sizes):
            raise ComputationError("a log-density has no bound by a power of x in a tail or at an edge")
        if layer.atomic:
            weighted = sum(self._sum_by_variance(frame, part, size) for part in layer.p for size in sizes)
        else:
            ceiling = ARB.log(1 + sum(sizes))
            weighted = sum(frame.integral_of_exp(log + frame.u + ceiling) for log in mine)
        return low, weighted + contest.q.ball if weighted.is_finite() else INFINITE

    def _sum_by_variance(self, frame: EndlessFrame, part: Part, size: Number) -> Any:
        """A bound on the mean of `size` over a lattice's tail, by Hölder's inequality."""
        assert isinstance(part, LatticePart)
        stretch, variance = self.piece.stretch, part.formulas.variance
        if variance is None or part.formulas.mean is None:
            raise ComputationError(f"{part.formulas.law.family.name} has no variance to bound its tail by")
        _, factor = frame.range_of(size / ARB.power(frame.variable(), 1.5))
        square = part.weight * (ARB.square(part.scale) * variance + ARB.square(part.pivot - stretch.anchor))
        mass = part.mass(stretch.start, stretch.end).ball.abs_upper()
        return factor * square.ball**0.75 * mass.root(4)


def _diverges(frame: EndlessFrame, log_part: Number, theirs: list[Number]) -> bool:
    """Whether p/q stays above e² while one part of p, times log(p/q), has no finite integral."""
    for log in theirs:
        lead = log_part - log - ARB.log(len(theirs))
        if (
            not frame.range_of(lead)[0] > 2
            or not frame.range_of(log_part + frame.u + ARB.log(lead))[0].is_finite()
        ):
            return False
    return True


def hellinger(rivals: Rivals, goal: int, floor: Any) -> tuple[Any, Any]:
    low, high, _ = refine_sum(
        [Hellinger(rivals, piece) for piece in rivals.pieces_by_layer()], goal, floor * floor
    )
    return (low.max(NOTHING) / 2).sqrt().lower(), (high / 2).sqrt().upper()


def kl(rivals: Rivals, goal: int, floor: Any) -> tuple[Any, Any]:
    return refine_sum([Entropy(rivals, piece) for piece in rivals.pieces_by_layer()], goal, floor)[:2]
