"""Bounds on the distance from a sum of independent terms to a normal law.

Each bounds the distance to the normal law with the sum's own mean and variance. The triangle inequality then
brings in the distance from that law to the target.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from steinreg.arithmetic.numeric import Numeric
from steinreg.bounds.stein_pair import SteinPair
from steinreg.core.errors import NotApplicable, shorten
from steinreg.core.family import Number
from steinreg.distances.metrics import distance_in
from steinreg.distances.pair import Pair
from steinreg.laws.distribution import distribution
from steinreg.laws.finite_law import FiniteLaw
from steinreg.laws.law import Law, once_per_arithmetic
from steinreg.laws.tail_ratios import tail_ratios
from steinreg.numerics.lattice import weighty_run
from steinreg.numerics.points import Points
from steinreg.sums.masses import two_point_masses
from steinreg.sums.terms import Terms, is_limit, terms_of, variance_of
from steinreg.sums.two_normals import between_normals

_SHORT_RUN = 200
_MOST_LISTED = 2 * 10**6
_MOMENTS = {2: "variance", 3: "third moment", 4: "fourth moment"}


def has_normal_target(pair: SteinPair) -> bool:
    return is_limit(pair.target, "central")


def upper_bound(pair: SteinPair, metric: str, m: Numeric) -> Number:
    if metric == "hellinger":
        return m.sqrt(upper_bound(pair, "tv", m))
    return _TO_OWN_NORMAL[metric](terms_of(pair.other), m) + _mismatch(pair, metric, m)


def lower_bound(pair: SteinPair, metric: str, m: Numeric) -> Number:
    """What is left of the mismatch. Total variation is at least the Kolmogorov distance."""
    terms = terms_of(pair.other)
    if metric == "tv" and _why_no_kernel(terms):
        metric = "kolmogorov"
    left = -_TO_OWN_NORMAL[metric](terms, m) + _mismatch(pair, metric, m)
    return 0 if m.sign(left) < 0 else left


def _mismatch(pair: SteinPair, metric: str, m: Numeric) -> Number:
    terms, normal = terms_of(pair.other), pair.target
    deviations = m.sqrt(terms.variance(m)), m.sqrt(normal.variance(m))
    return between_normals(metric, normal.mean(m) - terms.mean(m), *deviations, m)


def _zero_bias(terms: Terms, m: Numeric) -> Number:
    _require(_why_no_moment(terms, 3))
    return 2 * terms.total(_zero_bias_cost, 3, m) / terms.variance(m)


def _kernel(terms: Terms, m: Numeric) -> Number:
    _require(_why_no_kernel(terms))
    return m.sqrt(terms.total(_kernel_variance, 4, m)) / terms.variance(m)


def _berry_esseen(terms: Terms, m: Numeric) -> Number:
    """With Shevtsova's constant, 0.56."""
    _require(_why_no_moment(terms, 3))
    return 14 * terms.total(_third_moment, 3, m) / m.sqrt(terms.variance(m)) ** 3 / 25


_TO_OWN_NORMAL: dict[str, Callable[[Terms, Numeric], Number]] = {
    "wasserstein": _zero_bias,
    "tv": _kernel,
    "kolmogorov": _berry_esseen,
}


def _require(objection: str | None) -> None:
    if objection:
        raise NotApplicable(objection)


def _why_no_moment(terms: Terms, order: int) -> str | None:
    if not terms.terms:
        return "the sum is a constant"
    for needed in range(2, order + 1):
        if law := terms.without_moment(needed):
            return f"the term {shorten(law.family)} has no finite {_MOMENTS[needed]}"
    return None


def _why_no_kernel(terms: Terms) -> str | None:
    """The kernel has a finite variance only if the fourth moment is finite."""
    for term in terms.terms:
        if term.law.support.runs or term.law.support.has_gaps:
            fault = "has no density" if term.law.support.runs else "has gaps in its support"
            return f"the term {shorten(term.law.family)} {fault}"
    return _why_no_moment(terms, 4)


@once_per_arithmetic
def _third_moment(law: Law, m: Numeric) -> Number:
    """E|X − mean|³."""
    if (masses := two_point_masses(law, m)) is not None:
        p, q = masses
        return p * q * (m.square(p) + m.square(q)) * m.number(law.support.high - law.support.low) ** 3
    if (atoms := _listed_atoms(law, m)) is not None:
        offsets, chances, _ = atoms
        return m.sum(chances * m.abs(offsets) ** 3)
    return law.expect(lambda points: points.m.abs(law.from_mean(points)) ** 3, m, kinks=[law.from_mean])


@once_per_arithmetic
def _kernel_variance(law: Law, m: Numeric) -> Number:
    def squared_excess(points: Points) -> Number:
        kernel = tail_ratios(law, points).balance(inclusive=True)
        return points.m.square(kernel - variance_of(law, points.m))

    return m.number(0) if is_limit(law, "central") else law.expect(squared_excess, m)


@once_per_arithmetic
def _zero_bias_cost(law: Law, m: Numeric) -> Number:
    """The variance times the Wasserstein distance from the centred law to its zero-bias law."""
    if two_point_masses(law, m) is not None:
        return _third_moment(law, m) / 2
    if is_limit(law, "central"):
        return m.number(0)
    if (atoms := _listed_atoms(law, m)) is not None:
        return _zero_bias_cost_of_atoms(*atoms, variance_of(law, m), m)
    biased = distribution("zero_bias", law.family, registry=law.registry).law
    return variance_of(law, m) * distance_in(Pair(law, biased), m, "wasserstein")


def _zero_bias_cost_of_atoms(
    offsets: Number, chances: Number, widths: Number, variance: Number, m: Numeric
) -> Number:
    """Between two atoms the CDF is level, and the zero-bias CDF is a line that may cross it."""
    moments = offsets * chances
    slopes = m.better(-m.cumsum(moments)[:-1], m.cumsum(moments[::-1])[-2::-1])
    rises = slopes * widths
    ends = m.cumsum(variance * chances[:-1] - rises)
    overlap = m.maximum(m.minimum(ends + rises, -ends), 0)
    # Where a slope is lost in its error, the triangle is still no larger than its step.
    triangles = m.better(m.square(overlap) / slopes, m.widen(0 * overlap, m.log2_bound(rises * widths)))
    return m.sum(widths * m.abs(2 * ends + rises) / 2 + triangles)


@once_per_arithmetic
def _listed_atoms(law: Law, m: Numeric) -> tuple[Number, Number, Number] | None:
    """If they can be listed: how far each atom lies from the mean, its mass, and the gaps between them."""
    if isinstance(law, FiniteLaw):
        atoms, values = law.atoms, law.atoms.values
        gaps = (values[1:] - values[:-1]).numbers(m)
        return values.numbers(m) - law.mean(m), atoms.shares(atoms.weights).numbers(m), gaps
    span, left_out = law.support.lattice, -math.inf
    if span is not None and span.count > _SHORT_RUN and len(law.cells) == 1:

        def weight(points: Points) -> Number:
            return (
                law.density(points)
                * (1 + points.m.square(law.from_mean(points)) / variance_of(law, points.m)) ** 2
            )

        if not law.has_moment(8):
            return None
        span, left_out = weighty_run(weight, law.cells[0], m, m.bits + 48, dominated=False)
    if span is None or span.count > (_MOST_LISTED if m.vectorised else _MOST_LISTED // 10):
        return None
    points = Points.along(span, m)
    # What lies outside the run is counted as an error in every mass.
    return law.from_mean(points), m.widen(points.full(law.density(points)), left_out), m.number(span.step)
