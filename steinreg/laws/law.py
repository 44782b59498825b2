"""A distribution as the engine sees it: evaluated at `Points`, in whichever arithmetic they carry."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property, wraps
from itertools import pairwise
from typing import Any, cast

from steinreg.arithmetic.anchored import Anchored
from steinreg.arithmetic.dual import DualArithmetic
from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import Unresolved
from steinreg.core.expression import Exact, is_infinite
from steinreg.core.family import Family, Formula, Number
from steinreg.core.registry import Registry
from steinreg.core.setting import Setting
from steinreg.core.support import Span, Support
from steinreg.laws.cells import spans_of
from steinreg.numerics.accuracy import Divergent, escalate
from steinreg.numerics.chart import Cell, Landmark
from steinreg.numerics.cumulative import Cumulative
from steinreg.numerics.integrate import integrate, weighted
from steinreg.numerics.points import Integrand, Method, Points, once_per_points


def once_per_arithmetic(method: Method) -> Method:
    """Keep the result of a method of `m` with its object."""

    @wraps(method)
    def remembering(self: Any, m: Numeric, *arguments: object) -> Any:
        kept, key = self.__dict__.setdefault("_kept", {}), (method, m, arguments)
        if key not in kept:
            kept[key] = method(self, m, *arguments)
        return kept[key]

    return cast(Method, remembering)


class Law(ABC):
    """A subclass gives the support, the landmarks and the log-density. The rest has generic routes."""

    def __init__(self, family: Family, registry: Registry, support: Support) -> None:
        self.family, self.registry, self.support = family, registry, support
        self._formulas: dict[tuple[str, str], Formula | None] = {}

    @property
    @abstractmethod
    def landmarks(self) -> Sequence[Landmark]:
        """Every hump of the density, so that no grid steps over one."""

    @abstractmethod
    def log_density(self, points: Points) -> Number:
        """The log of the mass at lattice points, or of the density at other points; −∞ off the support."""

    @abstractmethod
    def log_slope(self, points: Points) -> Number:
        """The derivative of the log-density, at points inside the support."""

    @property
    def smooth(self) -> bool:
        """Whether the formulas for a lattice can be taken between its points."""
        return self.family.smooth

    @property
    def censored(self) -> bool:
        """Whether masses far out are known only to be tiny. That will do for a distance, but not for ratios."""
        base = getattr(self, "base", None)
        return base is not None and base.censored

    def own_digits(self) -> int:
        return self._own_digits

    @cached_property
    def _own_digits(self) -> int:
        return self.family.own_digits()

    @cached_property
    def cells(self) -> list[Cell]:
        return cells_of([self])

    @cached_property
    def centre(self) -> Exact:
        """A short exact number somewhere in the bulk."""
        return self.landmarks[len(self.landmarks) // 2].rounded()

    @cached_property
    def setting(self) -> Setting:
        """The setting that this law's plain density or mass belongs to."""
        lattice = self.support.lattice
        return self.registry.standard_setting(lattice.step if lattice else 0)

    def formula(self, hook: str, setting: Setting | None = None) -> Formula | None:
        """What the plugins answer for `density`, `score` or `kernel`, asked only once."""
        setting = setting or self.setting
        if (hook, setting.name) not in self._formulas:
            self._formulas[hook, setting.name] = self.registry.resolve(
                hook, family=self.family, setting=setting
            )
        return self._formulas[hook, setting.name]

    @once_per_arithmetic
    def parameters(self, m: Numeric) -> Any:
        """The family with its parameters in the arithmetic `m`, for formulas to run on."""
        knots = self.support.knots
        for low, high in pairwise(knots) if self.support.intervals else ():
            if low and high and m.good_bits(m.number(high) - m.number(low)) < 16:
                raise Unresolved("two edges or breaks are too close to tell apart")
        return self.family.converted(m.number)

    def evaluate(self, formula: Formula, points: Points) -> Number:
        return points.full(formula(self.parameters(points.m), self._argument(points), points.m))

    def evaluate_slope(self, formula: Formula, points: Points) -> Number:
        """The derivative of a formula in x."""
        m, family = points.m, self.parameters(points.m)
        # Without breaks the formula is smooth, so where it switches either branch has the right slope.
        duals = (
            DualArithmetic(m) if self.support.breaks else DualArithmetic(m, lambda t: m.sharp(m.number(t)))
        )
        return points.full(duals.differentiate(lambda x, m: formula(family, x, m), self._argument(points)))

    def _argument(self, points: Points) -> Number:
        if points.anchor and not self.support.runs and points.anchor in self.support.knots:
            return Anchored(points.m, points.m.number(points.anchor), points.offset)
        return points.x

    def unscaled_log_density(self, points: Points) -> Number:
        """The log-density plus any constant: quicker where the true one must be found by integration."""
        return self.log_density(points)

    def density(self, points: Points) -> Number:
        return points.m.exp(self.log_density(points))

    def expect(self, g: Integrand, m: Numeric, cells: Sequence[Cell] | None = None, **options: Any) -> Number:
        """E g(X), over the given cells only if there are any. `options` are those of `integrate`."""
        return integrate(self._weighing(g), self.cells if cells is None else cells, m, **options)

    def _weighing(self, g: Integrand) -> Integrand:
        return lambda points: weighted(self.log_density(points), g(points), points.m)

    def cumulative(self, g: Integrand, m: Numeric) -> Cumulative:
        """A table of E[g(X); X ≤ x] and E[g(X); X > x]."""
        return Cumulative(self._weighing(g), self.cells, m)

    @once_per_points
    def tail(self, points: Points, upper: bool) -> Number:
        """Pr(X > x) if `upper`, else Pr(X ≤ x)."""
        return self.across_support(
            points, lambda inside: self._tail(inside, upper), int(upper), int(not upper)
        )

    def tabulated_tail(self, points: Points, upper: bool) -> Number:
        """`tail` by the generic route, whatever shortcuts there are."""
        return self.across_support(
            points, lambda inside: Law._tail(self, inside, upper), int(upper), int(not upper)
        )

    def _tail(self, points: Points, upper: bool) -> Number:
        return self._mass_table(points.m).tail(points, upper)

    @once_per_arithmetic
    def _mass_table(self, m: Numeric) -> Cumulative:
        return Cumulative(self.density, self.cells, m, dominated=True)

    def across_support(self, points: Points, inside: Integrand, below: int, above: int) -> Number:
        """A function that is constant beyond the support and, for a lattice law, between its points."""
        support = self.support
        if (lattice := support.lattice) is None:
            return points.between(support.low, support.high, inside, below, above, closed=False)

        def on_lattice(near: Points) -> Number:
            last = support.high - lattice.step
            return near.floored(lattice).between(support.low, last, inside, below, above, closed=True)

        if points.hull.step or points.hull.is_atom:
            return on_lattice(points)
        # Beyond the support it does not matter which side of a lattice point x is on.
        return points.between(support.low, support.high, on_lattice, below, above, closed=False)

    def tail_index(self) -> Exact | None:
        """The order from which moments are infinite, if it is known."""
        return self.family.tail_index()

    def has_moment(self, order: Exact) -> bool:
        """Whether E|X|^order is finite."""
        if not (is_infinite(self.support.low) or is_infinite(self.support.high)):
            return True
        if (index := self.tail_index()) is not None:
            return bool(order < index)
        known = self.__dict__.setdefault("_moments", {})
        if order not in known:
            known[order] = escalate(lambda m: self._moment_converges(order, m), self.own_digits, floats=False)
        return bool(known[order])

    def _moment_converges(self, order: Exact, m: Numeric) -> bool:
        def size(points: Points) -> Number:
            return m.power(1 + m.square(points.minus(self.centre)), m.number(order) / 2)

        try:
            self.expect(size, m, depth=4)
        except Divergent:
            return False
        return True

    @once_per_arithmetic
    def mean(self, m: Numeric) -> Number:
        """The mean, which must be finite."""
        return self._mean(m)

    def _mean(self, m: Numeric) -> Number:
        centre = self.centre
        return m.number(centre) + self.expect(lambda points: points.minus(centre), m, depth=m.depth_bits)

    def from_mean(self, points: Points) -> Number:
        return points.offset + (points.m.number(points.anchor) - self.mean(points.m))

    def variance(self, m: Numeric) -> Number:
        """The variance, which must be finite."""
        return self.expect(lambda points: points.m.square(self.from_mean(points)), m, depth=m.depth_bits)

    @once_per_points
    def balance(self, points: Points) -> Number:
        """K(x) = E[m − X; X ≤ x], which is never negative. The mean m must be finite."""
        return self.across_support(points, self._balance, 0, 0)

    def _balance(self, points: Points) -> Number:
        kernel, lattice = self.formula("kernel"), self.support.lattice
        if kernel is None or self.support.has_gaps:
            table = self._balance_table(points.m)
            return points.m.better(table.tail(points, True), -table.tail(points, False))
        at = points.shifted(lattice.step) if lattice else points.off_lattice() if points.hull.step else points
        return weighted(self.log_density(at), self.evaluate(kernel, at), points.m)

    @once_per_arithmetic
    def _balance_table(self, m: Numeric) -> Cumulative:
        return self.cumulative(self.from_mean, m)

    def excess(self, points: Points, upper: bool) -> Number:
        """E(X − x)⁺ if `upper`, else E(x − X)⁺. The mean must be finite."""
        moment = self.from_mean(points) * self.tail(points, upper)
        return self.balance(points) - moment if upper else self.balance(points) + moment


def cells_of(laws: Sequence[Law]) -> list[Cell]:
    """Cells that hold all the mass of these laws: the intervals from left to right, then the runs."""
    return [cell_for(span, laws) for span in spans_of([law.support for law in laws])]


def cell_for(span: Span, laws: Sequence[Law]) -> Cell:
    """A span with the landmarks of the laws that reach it."""
    present = [law for law in laws if law.support.low <= span.high and span.low <= law.support.high]
    landmarks = [] if span.is_atom else [mark for law in present for mark in law.landmarks]
    return Cell(span, landmarks, all(law.smooth or not law.support.runs for law in present))
