"""The metrics that need integrals: hellinger and kl. Both integrate functions that are never negative.

The masses of a piece give a first bound. When it is examined, a Taylor model gives a sharp one.
"""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, Self

from flint import arb, ctx

from steinreg.core.errors import ComputationError
from steinreg.core.family import Number
from steinreg.proofs.arithmetic import ARB, NoSeries
from steinreg.proofs.atom_part import AtomPart
from steinreg.proofs.jet import EndlessFrame
from steinreg.proofs.lattice_part import LatticePart
from steinreg.proofs.part import Part
from steinreg.proofs.piece import Contest, Layer
from steinreg.proofs.real import INFINITE, NOTHING, within
from steinreg.proofs.refine import bits_between, refine_sum
from steinreg.proofs.rivals import Rivals, Share
from steinreg.proofs.taylor import TaylorModel, taylor_model

_LEAST_ORDER = 6
_BITS_PER_ORDER = 3
_MOST_ADDED = 48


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
        terms = super().refined(tolerance)
        if terms[0].piece is self.piece:
            (contest,), term = self.piece.contests, terms[0]
            bits = bits_between((contest.p + contest.q).ball, tolerance)
            total = self._sum if contest.layer.atomic else self._integral
            low, high = total(contest.layer, _LEAST_ORDER + 2 * int(bits / _BITS_PER_ORDER / 2))
            term.low, term.high = max(term.low, low, key=arb.mid), min(term.high, high, key=arb.mid)
        return terms

    def _integral(self, layer: Layer, order: int) -> tuple[Any, Any]:
        chart = self.piece.stretch.chart
        assert chart is not None
        return layer.model(chart, self.integrand, order).bounds(TaylorModel.integral, *chart.logs)

    def _sum(self, layer: Layer, order: int) -> tuple[Any, Any]:
        lattice, stretch, term = layer.p[0], self.piece.stretch, layer.of_totals(self.integrand)
        assert isinstance(lattice, LatticePart)
        before, last = sorted((lattice.rank(stretch.start), lattice.rank(stretch.end)))
        if last - before <= _MOST_ADDED:
            total = sum(term(*layer.logs(lattice.atom(k).x)).ball for k in range(before + 1, last + 1))
            return (total, total) if arb(total).is_finite() else (NOTHING, INFINITE)
        logs = [lambda x, _, part=part: part.log_density(x) for part in layer.p + layer.q]
        try:
            model = taylor_model(
                arb(before + 1).union(last), lambda frame: lattice.continued(frame.u), term, logs, order
            )
        except NoSeries:
            return NOTHING, INFINITE
        return model.bounds(TaylorModel.sum, before + 1, last)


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
        layer, low = contest.layer, _root_gap(contest)
        if (frame := self._frame(layer)) is None:
            return low, INFINITE
        logs = layer.logs(contest.stretch.variable(frame))
        mine, theirs = logs[: len(layer.p)], logs[len(layer.p) :]
        if any(_diverges(frame, log, theirs) for log in mine):
            return INFINITE, INFINITE
        # log(p/q) is at most the sum of these.
        size: Number = 1 + sum(frame.ceiling(log) for log in (ARB.log(len(mine)), *mine, theirs[0]))
        if frame.start > ctx.prec / 4 and not frame.is_known(size):
            raise ComputationError("a log-density has no bound by a power of x in a tail or at an edge")
        weighted = sum(self._tail_mean(frame, *both, size) for both in zip(layer.p, mine, strict=True))
        return low, weighted + contest.q.ball if arb(weighted).is_finite() else INFINITE

    def _frame(self, layer: Layer) -> EndlessFrame | None:
        stretch, part = self.piece.stretch, layer.p[0]
        if not isinstance(part, AtomPart):
            return stretch.endless_frame()
        if not layer.has_ratio or stretch.offsets[1].is_finite():
            return None
        # A sum of falling terms is below the integral that starts one step earlier.
        assert isinstance(part, LatticePart)
        earlier = stretch.offsets[0] - part.spacing.ball
        return EndlessFrame(earlier.log()) if earlier > 4 else None

    def _tail_mean(self, frame: EndlessFrame, part: Part, log: Number, size: Number) -> Any:
        """A bound on the mean of `size` over a part's tail."""
        direct = frame.integral_of_exp(log + frame.u + ARB.log(size))
        if not isinstance(part, LatticePart):
            return direct
        direct, stretch, variance = direct / part.spacing.ball, self.piece.stretch, part.formulas.variance
        if variance is None or part.formulas.mean is None:
            return direct
        # Gamma functions cancel in a mass but not in its envelope. Hölder's inequality needs neither.
        _, factor = frame.range_of(size / ARB.power(frame.variable(), 1.5))
        square = part.weight * (ARB.square(part.scale) * variance + ARB.square(part.pivot - stretch.anchor))
        holder = factor * square.ball**0.75 * part.mass(stretch.start, stretch.end).ball.abs_upper().root(4)
        return min(
            (bound for bound in (direct, holder) if bound.is_finite()), key=arb.upper, default=INFINITE
        )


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
