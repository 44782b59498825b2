"""The checks of one member of a family: each formula against the route that does without it."""

from __future__ import annotations

import math
import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import pairwise

from steinreg.arithmetic.numeric import Numeric
from steinreg.conformance.decimal_floats import DecimalFloats
from steinreg.conformance.findings import LADDER, PAIRS, PRECISE, Mismatch, Route, require_agreement
from steinreg.conformance.members import places_in
from steinreg.core.errors import ComputationError
from steinreg.core.expression import Exact, is_infinite, spell
from steinreg.core.family import Family, Formula, Number, dimension_of
from steinreg.core.registry import Registry
from steinreg.core.setting import Setting
from steinreg.core.spec import parse
from steinreg.core.support import Span, Support
from steinreg.laws.bare_law import BareLaw
from steinreg.laws.in_setting import InSetting, Operators
from steinreg.laws.law import Law
from steinreg.laws.resolve import law_of
from steinreg.numerics.accuracy import FLOATS, precise
from steinreg.numerics.integrate import integrate
from steinreg.numerics.points import Integrand, Points

Check = tuple[str, Callable[[], object]]
_FAR_DIGITS = 50
_VIEWS = {"density": InSetting.log_density, "score": InSetting.score, "kernel": InSetting.kernel}


class MemberChecks:
    def __init__(self, member: Family, registry: Registry) -> None:
        self.member, self.registry = member, registry
        self._composite = hasattr(member, "law")

    @cached_property
    def law(self) -> Law:
        return law_of(self.member, self.registry)

    @cached_property
    def bare(self) -> Law:
        return BareLaw(self.law)

    def basics(self) -> Iterator[Check]:
        """What the other checks rest on."""
        if dimension_of(self.member) == 1:
            yield "mass", self._mass

    def others(self) -> Iterator[Check]:
        yield "spec", lambda: self._survives("parsing its spec", parse(str(self.member), self.registry))
        yield "pickling", lambda: self._survives("pickling", pickle.loads(pickle.dumps(self.member)))
        if dimension_of(self.member) == 1:
            yield from self._on_the_line()

    def _on_the_line(self) -> Iterator[Check]:
        law, support = self.law, self.law.support
        if not self._composite:
            yield "arithmetics", self._arithmetics
        yield "tail_index", self._tail_index
        for order, name in enumerate(("mean", "variance"), 1):
            if self._offers(name) and law.has_moment(order):
                yield name, partial(self._moment, name)
        # The generic tables hold one kind of mass.
        if (support.runs and support.lattice is None) or support.low == support.high:
            return
        for upper, name in enumerate(("cdf", "sf")):
            if self._offers(name):
                yield name, partial(self._tail, name, bool(upper))
        for setting, hook in self._hooks():
            name = hook if setting.standard else f"{hook} in the setting {setting.name}"
            yield name, partial(self._in_setting, setting, hook)
        if law.formula("kernel") and law.has_moment(2) and not support.has_gaps:
            yield "mean kernel", self._mean_kernel

    def _offers(self, shortcut: str) -> bool:
        return self._composite or hasattr(self.member, shortcut)

    def _hooks(self) -> Iterator[tuple[Setting, str]]:
        """The formulas that the family or another plugin gives in each setting that fits."""
        law = self.law
        for setting in self.registry.settings.values():
            if setting.step == law.setting.step and setting.low <= law.support.low:
                for hook in _VIEWS:
                    needless = (hook, setting) == ("density", law.setting) or (
                        hook == "kernel" and not law.has_moment(1)
                    )
                    if not needless and law.formula(hook, setting) is not None:
                        yield setting, hook

    @cached_property
    def _places(self) -> list[Exact]:
        return places_in(self.bare if self.law.support.lattice or not self.law.support.runs else self.law)

    def _points(self, m: Numeric) -> Points:
        support = self.law.support
        return Points(m, 0, m.array(self._places), support.lattice or Span(support.low, support.high))

    def _agree_at_points(self, first: Route, second: Route) -> None:
        require_agreement(first, second, [f"at x = {spell(x)} " for x in self._places])

    def _route(self, label: str, f: Integrand, *arithmetics: Numeric) -> Route:
        return Route(label, lambda m: (points := self._points(m)).full(f(points)), arithmetics or LADDER)

    def _survives(self, journey: str, found: Family) -> None:
        if found != self.member:
            raise Mismatch(f"{journey} gives {found}")

    def _mass(self) -> None:
        if not (self._composite or isinstance(self.member.support(), Support)):
            raise Mismatch("support must return steinreg.interval(…) or steinreg.integers(…)")
        law = self.law
        total = Route("log_density gives a total mass of", lambda m: integrate(law.density, law.cells, m))
        try:
            require_agreement(total, Route("it must be", lambda m: 1))
        except Mismatch:
            # If a leaked float is the cause, that is the more useful message.
            with suppress(ComputationError):
                self._arithmetics()
            raise

    def _moment(self, name: str) -> None:
        stated = Route(f"{name} gives", getattr(self.law, name), [PRECISE])
        require_agreement(stated, Route("the density gives", getattr(self.bare, name)))

    def _tail(self, name: str, upper: bool) -> None:
        stated = self._route(f"{name} gives", lambda points: self.law.tail(points, upper), PRECISE)
        self._agree_at_points(
            stated, self._route("the density gives", lambda points: self.bare.tail(points, upper))
        )

    def _in_setting(self, setting: Setting, hook: str) -> None:
        formula, generic = (
            self.law.formula(hook, setting),
            InSetting(self.bare, Operators(setting, self.registry)),
        )
        assert formula is not None
        stated = self._route(f"{hook} gives", partial(self.law.evaluate, formula), PRECISE)
        self._agree_at_points(stated, self._route("the density gives", partial(_VIEWS[hook], generic)))

    def _mean_kernel(self) -> None:
        law = self.law

        def mean_kernel(m: Numeric) -> Number:
            return integrate(law.balance, law.cells, m) * m.number(law.setting.step or 1)

        ladder = FLOATS, PRECISE
        require_agreement(
            Route("kernel has mean", mean_kernel, ladder), Route("the variance is", law.variance, ladder)
        )

    def _tail_index(self) -> None:
        """The claim decides which moments count as finite, so it is held against how fast the density falls."""
        law = self.law
        ends = [end for end in (law.support.low, law.support.high) if is_infinite(end)]
        if self._composite or not ends or (claimed := law.tail_index()) is None:
            return
        found = min(_measured_index(law, 1 if end > 0 else -1) for end in ends)
        if not math.isclose(found, float(claimed), rel_tol=0.02, abs_tol=0.02):
            raise Mismatch(f"tail_index gives {spell(claimed)}, but the density gives {found:.3g}")

    def _formulas(self) -> Iterator[tuple[str, Formula]]:
        kind = type(self.member)
        yield from (
            (name, getattr(kind, name)) for name in ("log_density", "cdf", "sf") if hasattr(kind, name)
        )
        for order, name in enumerate(("mean", "variance"), 1):
            if hasattr(kind, name) and self.law.has_moment(order):
                yield name, lambda family, x, m, name=name: getattr(family, name)(m)  # type: ignore[misc]
        for setting, hook in self._hooks():
            yield hook, self.law.formula(hook, setting)  # type: ignore[misc]

    def _arithmetics(self) -> None:
        for name, formula in () if self._composite else self._formulas():
            evaluate = self._where_called(name, partial(self.law.evaluate, formula))
            exact = self._route("in multiprecision", evaluate, PRECISE)
            for m, label in ((FLOATS, "in floats"), (PAIRS, "in pairs of floats")):
                self._agree_at_points(self._route(f"{name} gives {label}", evaluate, m, PRECISE), exact)
            self._no_leak(name, formula, exact)

    def _where_called(self, name: str, f: Integrand) -> Integrand:
        """A tail is never asked for at the top of a lattice."""
        return (lambda points: self.law.across_support(points, f, 0, 0)) if name in ("cdf", "sf") else f

    def _no_leak(self, name: str, formula: Formula, exact: Route) -> None:
        decimals = DecimalFloats(PRECISE, [])
        family = self.member.converted(lambda number: decimals.wrap(PRECISE.number(number)))

        def evaluate(points: Points) -> Number:
            return decimals.unwrap(formula(family, decimals.wrap(points.x), decimals))  # type: ignore[arg-type]

        try:
            self._agree_at_points(
                self._route(f"{name} gives in decimal", self._where_called(name, evaluate), PRECISE), exact
            )
        except Mismatch as mismatch:
            advice = "Write constants with ints and `m`, as in m.number(1) / 3 and m.pi"
            raise Mismatch(f"{mismatch}: the float {decimals.leaked[0]} has leaked in. {advice}") from None


def _measured_index(law: Law, side: int) -> float:
    """The power by which a tail falls far out; ∞ if it keeps growing steeper."""
    m = precise(12 * _FAR_DIGITS + 100)
    logs = [
        law.log_density(Points.at(side * 10 ** (k * _FAR_DIGITS), m, step=law.setting.step))
        for k in (1, 2, 3)
    ]
    near, far = (float(m.floats(a - b)) / (_FAR_DIGITS * math.log(10)) - 1 for a, b in pairwise(logs))
    return far if far < 1.1 * near else math.inf
