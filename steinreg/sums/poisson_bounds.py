"""Bounds on the distance from a count of rare events to a Poisson law."""

from __future__ import annotations

from steinreg.arithmetic.numeric import Numeric
from steinreg.bounds.stein_pair import SteinPair
from steinreg.core.errors import NotApplicable, shorten
from steinreg.core.family import Number
from steinreg.core.support import Span, atom, integers
from steinreg.laws.law import Law, once_per_arithmetic
from steinreg.laws.tail_ratios import tail_ratios
from steinreg.numerics.points import Points
from steinreg.sums.terms import Terms, is_limit, terms_of

_COUNTS = integers()


def has_poisson_target(pair: SteinPair) -> bool:
    return is_limit(pair.target, "rare")


def upper_bound(pair: SteinPair, metric: str, m: Numeric) -> Number:
    """The Chen–Stein bound."""
    if (events := getattr(pair.other.family, "events", None)) is not None:
        discrepancy = sum(events.sums(m))
    else:
        discrepancy = _discrepancy(terms_of(pair.other), m)
    mean = _target_mean(pair, m)
    return -m.expm1(-mean) / mean * discrepancy + _mismatch(pair, m)


def lower_bound(pair: SteinPair, metric: str, m: Numeric) -> Number:
    """Barbour and Hall's bound: for independent events, the Chen–Stein bound has the right order."""
    if (events := getattr(pair.other.family, "events", None)) is not None:
        if not events.independent:
            raise NotApplicable("the events are not independent")
        squares = events.sums(m)[0]
    else:
        terms = terms_of(pair.other)
        squares = _discrepancy(terms, m)
        if larger := next((term.law for term in terms.terms if term.law.support.high != 1), None):
            raise NotApplicable(f"the term {shorten(larger.family)} is not 0 or 1")
    left = squares / m.maximum(pair.other.mean(m), 1) / 32 - _mismatch(pair, m)
    return 0 if m.sign(left) < 0 else left


def _target_mean(pair: SteinPair, m: Numeric) -> Number:
    if pair.target.support.high == 0:
        raise NotApplicable("the target's mean is 0")
    return pair.target.mean(m)


def _mismatch(pair: SteinPair, m: Numeric) -> Number:
    """What a target with another mean adds to a bound."""
    mean = _target_mean(pair, m)
    return abs(mean - pair.other.mean(m)) / m.sqrt(m.maximum(mean, 1))


def _discrepancy(terms: Terms, m: Numeric) -> Number:
    """Σ E|τ(X) − X| over independent counts. For an indicator that is p², and for a constant its value."""
    for term in terms.terms:
        support, name = term.law.support, shorten(term.law.family)
        if term.scale != 1 or support.has_gaps or not all(map(_is_count, support.spans)):
            raise NotApplicable(
                f"the term from {name} does not take an unbroken run of whole numbers from 0 up"
            )
        if not term.law.has_moment(2):
            raise NotApplicable(f"the term {name} has no finite variance")
    if not _is_count(atom(terms.shift)):
        raise NotApplicable("the sum is shifted off the whole numbers from 0 up")
    return terms.total(_term_discrepancy, 0, m) + m.number(terms.shift)


def _is_count(span: Span) -> bool:
    return _COUNTS.covers(span) and (span.is_atom or span.step == 1)


@once_per_arithmetic
def _term_discrepancy(law: Law, m: Numeric) -> Number:
    if law.support.high == 1:
        return m.square(law.mean(m))

    def excess(points: Points) -> Number:
        return tail_ratios(law, points).balance(inclusive=False) - points.x

    if is_limit(law, "rare"):
        return m.number(0)
    return law.expect(lambda points: points.m.abs(excess(points)), m, kinks=[excess])
