"""The operators of a law in a setting, from terms to terms. Each is written once, over the setting's hooks."""

from __future__ import annotations

from functools import cached_property

from steinreg.calculus.evaluation import annulling
from steinreg.calculus.inverse import Antiderivative, Inverse, centred, default_start
from steinreg.calculus.leaves import Computed, Restricted, outline_of
from steinreg.calculus.outline import outline
from steinreg.calculus.terms import ONE, Term, X, term
from steinreg.calculus.vocabulary import RECORDER, composed
from steinreg.core.errors import InputError, NotApplicable, shorten
from steinreg.core.expression import Exact
from steinreg.core.setting import Operator, Setting
from steinreg.laws.in_setting import InSetting
from steinreg.laws.law import Law
from steinreg.numerics.points import Integrand


class TermOperators:
    def __init__(self, view: InSetting) -> None:
        self.view, self.law, self.shift = view, view.law, view.operators.shift

    def operator(self, f: Term) -> Term:
        return _applied(self.view.operators.operator, f)

    def adjoint(self, g: Term) -> Term:
        return _applied(self.view.operators.adjoint, g)

    def antiderivative(self, h: Term, start: Exact | None) -> Term:
        start = default_start(self.view) if start is None else start
        return Antiderivative(self.view, h, start, self.operator(ONE), self.adjoint(X)).term

    def canonical(self, f: Term) -> Term:
        """Tf = D*g + g·ρ for g = f(· − l): the product rule, with 1 as its first factor."""
        g = self.restricted(f).shifted(-self.shift) if self.shift else f
        return self.restricted(self.adjoint(g) + g * self.score)

    def inverse(self, h: Term) -> Term:
        """T⁻¹(h − E h)."""
        if self.shift and self.law.support.has_gaps:
            raise NotApplicable("a difference has no inverse across the gaps of the support")
        return self.restricted(Inverse(self.view, centred(self.law, h), self.score, self.adjoint(X)).term)

    def product(self, f: Term, g: Term) -> Term:
        """f·g(· + l). Where a shift leads off the support, an f that vanishes asks nothing of g."""
        return annulling(f, g.shifted(self.shift)) if self.shift else f * g

    def pair(self, f: Term, g: Term) -> Term:
        return self.canonical(self.product(f, g))

    def solution(self, h: Term, f: Term) -> Term:
        """The g with A(f, g) = h − E h."""
        whole = self.inverse(h)
        return self.restricted(annulling(whole, 1 / f) if self.shift else whole / f).shifted(-self.shift)

    def restricted(self, f: Term) -> Term:
        return Restricted(self.law, f).term

    @cached_property
    def density(self) -> Term:
        return self.restricted(self._computed(lambda points: points.m.exp(self.view.log_density(points))))

    @cached_property
    def score(self) -> Term:
        return self.restricted(self._computed(self.view.score, looks_ahead=True))

    @cached_property
    def kernel(self) -> Term:
        law = self.law
        if not law.has_moment(1):
            raise InputError(f"{shorten(law.family)} has no finite mean, and so no Stein kernel.")
        if abs(self.shift) != self.view.setting.step and law.formula("kernel", self.view.setting) is None:
            return self.inverse(-X)
        leaf = Computed(law, self.view.kernel, outline_of(law))
        leaf.slope = (-self._computed(law.from_mean) - self.score * leaf.term) / self.adjoint(X)
        return self.restricted(leaf.term)

    def _computed(self, function: Integrand, *, looks_ahead: bool = False) -> Term:
        shape = outline_of(self.law)
        if looks_ahead:
            shape |= outline(self.restricted(ONE).shifted(-self.shift))
        return Computed(self.law, function, shape).term


def _applied(operator: Operator, f: Term) -> Term:
    return term(operator(lambda z, m: composed(f, z), X, RECORDER))


def operators_of(law: Law, setting: str | Setting | None) -> TermOperators:
    return TermOperators(InSetting.fitted(law, setting))
