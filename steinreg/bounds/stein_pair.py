"""What a bound method is given: two laws, one of them the target, and the hypotheses that it may ask for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TypeVar, cast

import numpy as np

from steinreg.arithmetic.numeric import Numeric
from steinreg.bounds.budget import metered
from steinreg.bounds.jumps import Jump, jumps_of_ratio
from steinreg.bounds.valleys import with_valleys
from steinreg.bounds.vanishing import cells_where_nonzero, vanishes
from steinreg.core.errors import InputError, NotApplicable
from steinreg.core.expression import Exact, is_infinite, spell
from steinreg.core.factors import SteinFactors
from steinreg.core.family import Number
from steinreg.core.setting import Setting
from steinreg.core.support import Span, ratio
from steinreg.distances.metrics import distance_in
from steinreg.distances.pair import Pair
from steinreg.laws.affine_law import AffineLaw, moved_law
from steinreg.laws.in_setting import InSetting, Operators
from steinreg.laws.law import Law, once_per_arithmetic
from steinreg.numerics.accuracy import Divergent
from steinreg.numerics.chart import Cell
from steinreg.numerics.integrate import integrate, weighted
from steinreg.numerics.points import Integrand, Points, once_per_points
from steinreg.numerics.supremum import supremum
from steinreg.numerics.survey import LevelTail

T = TypeVar("T")

_FEW_DIGITS = 6
_MOST_SCATTERED = 1000


class SteinPair:
    """`target` is the law p whose operator is used, `other` is q, and r is q/p.

    Each `require_…` raises `NotApplicable` with the reason. An integral that is infinite raises `Divergent`,
    which makes the bound infinite unless it is caught.
    """

    def __init__(self, pair: Pair, target: Law, setting: Setting | None = None) -> None:
        self.pair, self.target, self.chosen_setting = pair, target, setting
        self.other = pair.q if target is pair.p else pair.p
        self._in_settings: dict[str, SteinPair] = {}

    def distance(self, metric: str, m: Numeric) -> Number:
        """The true distance in another metric."""
        return distance_in(self.pair, m, metric)

    @cached_property
    def step(self) -> Exact:
        """0 for two densities, or the step of the one lattice that holds both laws."""
        if self.pair.continuous:
            return 0
        if self.lattice is None:
            raise NotApplicable("the laws neither both have densities nor share a lattice")
        return self.lattice.step

    @cached_property
    def lattice(self) -> Span | None:
        """The two may have different steps, if one law lives on some of the other's points."""
        supports = self.target.support, self.other.support
        if self.pair.lattice or any(support.intervals for support in supports):
            return self.pair.lattice
        runs = [run for support in supports for run in support.runs]
        finest = min((run for run in runs if not run.is_atom), key=lambda run: run.step, default=None)
        return finest if finest and all(map(finest.has_on_lattice, runs)) else None

    @cached_property
    def setting(self) -> Setting:
        return self.chosen_setting or self.target.registry.standard_setting(self.step)

    @cached_property
    def operators(self) -> Operators:
        setting = self.setting
        try:
            operators = Operators(setting, self.target.registry)
        except InputError:
            raise NotApplicable(f"no plugin supplies a setting with step {spell(self.step)}") from None
        lowest = min(self.target.support.low, self.other.support.low)
        if not setting.step == abs(operators.shift) == self.step or lowest < setting.low:
            raise NotApplicable(f"the setting {setting.name} does not fit these laws")
        return operators

    @cached_property
    def target_view(self) -> InSetting:
        return InSetting(self.target, self.operators)

    @cached_property
    def other_view(self) -> InSetting:
        return InSetting(self.other, self.operators)

    def in_setting(self, setting: Setting) -> SteinPair:
        """The same laws through the operators of another setting."""
        if setting == self.setting:
            return self
        return self._in_settings.setdefault(setting.name, SteinPair(self.pair, self.target, setting))

    @cached_property
    def rescaled(self) -> tuple[SteinPair, Exact]:
        """The pair on a lattice that the setting fits, and the length that one of its units stands for."""
        lattice, chosen = self.lattice, self.chosen_setting
        settings = [chosen] if chosen else [s for s in self.target.registry.settings.values() if s.standard]
        if lattice is None or any(setting.step == lattice.step for setting in settings):
            return self, 1
        unit = ratio(lattice.step, (chosen and chosen.step) or 1)
        return self._moved_back(lattice.origin, unit), unit

    @cached_property
    def unmoved(self) -> SteinPair:
        """If the target is `affine(d, …)`, the pair with d as the target: tv and kl are the same for it."""
        target = self.target
        return self._moved_back(target.shift, target.scale) if isinstance(target, AffineLaw) else self

    def _moved_back(self, shift: Exact, scale: Exact) -> SteinPair:
        back = ratio(-shift, scale), ratio(1, scale)
        target, other = moved_law(self.target, *back), moved_law(self.other, *back)
        return SteinPair(Pair(target, other), target, self.chosen_setting)

    def textbook(self, factor: str, m: Numeric) -> tuple[SteinPair, SteinFactors]:
        """The target's textbook factors, from the first setting that has this one; and the pair they refer to."""
        pair = self.unmoved
        for setting, formula in pair._factor_formulas:
            factors = formula(pair.target.parameters(m), m)
            if getattr(factors, factor) is not None:
                return pair.in_setting(setting), factors
        raise NotApplicable("no textbook constant is known for the target")

    @cached_property
    def _factor_formulas(self) -> list[tuple[Setting, Callable[..., SteinFactors]]]:
        registry, family = self.target.registry, self.target.family
        others = [s for s in registry.settings.values() if s.step == self.step and s != self.setting]
        found = (
            (s, registry.resolve("stein_factor", family=family, setting=s)) for s in [self.setting, *others]
        )
        return [(setting, formula) for setting, formula in found if formula is not None]

    # Differences between the laws, at points where both have mass

    @once_per_points
    def score_gap(self, points: Points) -> Number:
        """ρ_q − ρ_p."""
        return self.other_view.score(points) - self.target_view.score(points)

    @once_per_points
    def ratio_change(self, points: Points) -> Number:
        """r′/r; on a lattice p(y)·(r(y) − r(x))/q(x), with y the neighbour of x that the setting's D looks at."""
        change = self.score_gap(points) / self.operators.gain(self.ahead(points))
        return -change if self.operators.shift > 0 else change

    def ahead(self, points: Points) -> Points:
        return points.shifted(-self.operators.shift)

    @once_per_points
    def mass_ahead(self, points: Points) -> Number:
        """p(y)/p(x), for that neighbour y."""
        return points.m.exp(self.target.log_density(self.ahead(points)) - self.target.log_density(points))

    def log_ratio(self, points: Points) -> Number:
        return self.other.log_density(points) - self.target.log_density(points)

    @once_per_points
    def kernel_gap(self, points: Points) -> Number:
        """τ_p − τ_q, turned from the setting's kernels into the plain ones: on a lattice, τ⁺."""
        m, operators = points.m, self.operators
        gap = (self.target_view.kernel(points) - self.other_view.kernel(points)) * operators.gain(points)
        return gap - self.mean_gap(m) if operators.shift > 0 else gap

    @property
    def kinks(self) -> SteinPair:
        """The pair whose gaps mark kinks. They change sign at the same places whichever law is the target."""
        return _first_of_each_setting(self.pair).setdefault(self.setting.name, self)

    def mean_gap(self, m: Numeric) -> Number:
        return self.target.mean(m) - self.other.mean(m)

    @cached_property
    def jumps(self) -> list[Jump]:
        """The places inside the target's support where r changes at once."""
        return jumps_of_ratio(self.target, self.other, self.cells, self.step, self.pair.own_digits)

    # Integrals and suprema

    @cached_property
    def cells(self) -> list[Cell]:
        """Where both laws have mass. Runs that skip points of the lattice are taken point by point."""
        cells = _shared_cells(self.pair)
        if self.pair.lattice or not self.lattice:
            return cells
        if sum(cell.span.count for cell in cells) > _MOST_SCATTERED:
            raise NotApplicable(f"the laws share more than {_MOST_SCATTERED:,} scattered points")
        places = (c.span.low + k * c.span.step for c in cells for k in range(int(c.span.count)))
        return [Cell(Span(x, x, self.step, x)) for x in places]

    @cached_property
    def _target_cells(self) -> list[Cell]:
        return [with_valleys(cell, [self.target]) for cell in self.target.cells]

    @cached_property
    def score_cells(self) -> list[Cell]:
        """Where the scores differ, less the lattice points beyond which either law has no mass."""
        cells = filter(None, map(self._without_last_point, self.cells))
        return cells_where_nonzero(self.score_gap, cells, self.pair.own_digits)

    def _without_last_point(self, cell: Cell) -> Cell | None:
        shift, span = self.operators.shift, cell.span
        beyond = (span.low if shift > 0 else span.high) - shift
        if not shift or is_infinite(beyond):
            return cell
        if all(
            law.support.covers(Span(beyond, beyond, self.step, beyond)) for law in (self.target, self.other)
        ):
            return cell
        return cell.part(span.low + max(shift, 0), span.high + min(shift, 0))

    @cached_property
    def kernel_cells(self) -> list[Cell]:
        """Where the kernels differ."""
        return cells_where_nonzero(self.kernel_gap, self.cells, self.pair.own_digits)

    def expect(
        self, g: Integrand, m: Numeric, cells: Sequence[Cell] | None = None, kinks: Sequence[Integrand] = ()
    ) -> Number:
        """E_q g, by default over the shared cells. `kinks` change sign where g has a kink."""

        def term(points: Points) -> Number:
            if not (m := points.m).vectorised:
                # By the heavier law, since the points are shared with the bound whose target is the other.
                heavier = self.pair.density_switch.log2_weight(points) + m.log2(points.offset)
                points.spare_bits = np.nan_to_num(np.clip(-heavier / 2 - 4, 0, m.goal - 8)) * (
                    m.log2(points.offset) < 60
                )
            return weighted(self.other.log_density(points), g(points), m)

        return self.integrate(term, m, self.cells if cells is None else cells, kinks)

    def integrate(
        self, f: Integrand, m: Numeric, cells: Sequence[Cell], kinks: Sequence[Integrand] = ()
    ) -> Number:
        try:
            return integrate(metered(f), cells, m, kinks=kinks)
        except LevelTail:
            if self.pair.own_digits() > _FEW_DIGITS:
                raise
            raise Divergent("The integral is infinite.") from None

    @once_per_arithmetic
    def fisher_information(self, m: Numeric) -> Number:
        """E_q(ρ_q − ρ_p)²."""
        cells = self.cells if self.step else self.score_cells
        return self.expect(lambda points: points.m.square(self.score_gap(points)), m, cells)

    def supremum(self, f: Integrand, m: Numeric, low: Exact, high: Exact) -> Number:
        """sup f over the target's support within [low, high]; 0 if that is empty."""
        cells = cells_within(self._target_cells, low, high)
        return supremum(metered(f), cells, m) if cells else m.number(0)

    # Hypotheses

    def require_setting(self) -> None:
        _ = self.operators

    def require_unbroken(self, law: Law) -> None:
        skips = any(not run.is_atom and run.step != self.step for run in law.support.runs)
        if skips or law.support.has_gaps:
            raise NotApplicable(f"the support of {self._role(law)} has gaps")

    def require_mean(self, law: Law) -> None:
        if not law.has_moment(1):
            raise NotApplicable(f"{self._role(law)} has no finite mean")

    def require_equal_means(self) -> None:
        self.require_mean(self.target)
        self.require_mean(self.other)
        if not vanishes(self.mean_gap, self.pair.own_digits):
            raise NotApplicable("the means differ")

    def require_nested(self) -> None:
        if self.pair.cells_only_of(self.other):
            raise NotApplicable("the other law has mass outside the target's support")

    def require_no_jump(self) -> None:
        """The scores show every change of r: it is continuous, or on a lattice never rises from 0."""
        for jump in self.jumps:
            if not self.step:
                raise NotApplicable(f"the ratio of the densities jumps at {spell(jump.place)}")
            if not jump.occupied[self.operators.shift > 0]:
                raise NotApplicable(f"the other law's mass rises from 0 at {spell(jump.place)}")

    def _role(self, law: Law) -> str:
        return "the target" if law is self.target else "the other law"


def once_per_pair(function: Callable[[Pair], T]) -> Callable[[Pair], T]:
    """Keep a result with the two laws, so that it serves with either as the target."""

    def remembering(pair: Pair) -> T:
        if function.__name__ not in vars(pair):
            vars(pair)[function.__name__] = function(pair)
        return cast(T, vars(pair)[function.__name__])

    return remembering


@once_per_pair
def _first_of_each_setting(pair: Pair) -> dict[str, SteinPair]:
    return {}


@once_per_pair
def _shared_cells(pair: Pair) -> list[Cell]:
    return [with_valleys(cell, [pair.p, pair.q]) for cell in pair.shared_cells]


def cells_within(cells: Sequence[Cell], low: Exact, high: Exact) -> list[Cell]:
    """Cells that need no cut stay the same objects, and so keep the evaluations that they hold."""
    parts = (c if low <= c.span.low and c.span.high <= high else c.part(low, high) for c in cells)
    return [part for part in parts if part]
