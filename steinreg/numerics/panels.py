"""Adaptive quadrature in a chart's coordinate: panels are halved until a polynomial resolves each."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any, TypeAlias

import attrs
import numpy as np

from steinreg.arithmetic.numeric import Floats, Numeric, Plain
from steinreg.core.errors import ComputationError, Unresolved
from steinreg.core.family import Number
from steinreg.numerics.chart import Chart
from steinreg.numerics.points import Integrand, Points
from steinreg.numerics.rules import ClenshawCurtis

Place: TypeAlias = Any
"""A value of y: a float, or a Fraction where floats are too coarse."""
Panel = tuple[Place, Place]

_MOST_PANELS = 4000
_MOST_REMEMBERED = 600


@attrs.frozen
class Batch:
    """Panels of one chart, with the integrand at their nodes (scaled to [−1, 1]) and its integrals."""

    chart: Chart
    panels: list[Panel]
    values: Number
    integrals: Number
    truncation: Floats

    def only(self, keep: Plain) -> Batch:
        panels = [panel for panel, kept in zip(self.panels, keep, strict=True) if kept]
        return Batch(self.chart, panels, self.values[keep], self.integrals[keep], self.truncation[keep])


Tolerance = Callable[[Batch, float], Plain]
"""log₂ of the error allowed in each panel of a batch, given log₂ of the size of the whole integral."""


def panels_between(y: Floats, active: Plain, cuts: Sequence[Place] = ()) -> list[Panel]:
    """The active gaps between probes, split at the cuts."""
    gaps = [gap for gap, wanted in zip(pairwise(y.tolist()), active, strict=True) if wanted]
    if not cuts:
        return list(gaps)
    return [panel for a, b in gaps for panel in pairwise([a, *sorted(c for c in cuts if a < c < b), b])]


def refine(
    f: Integrand, pending: dict[Chart, list[Panel]], rule: ClenshawCurtis, tolerance: Tolerance
) -> list[Batch]:
    """Batches of panels in which the error is within the tolerance, or within the rounding noise."""
    m, batches, spent = rule.m, list[Batch](), 0
    budget = _MOST_PANELS // (1 + 3 * m.vectorised) + 8 * sum(map(len, pending.values()))
    while pending:
        spent += sum(map(len, pending.values()))
        if spent > budget:
            failure = Unresolved if m.vectorised else ComputationError
            raise failure("The integrand is too rough to integrate; declare its kinks and jumps as breaks.")
        batches += [_evaluate(f, chart, panels, rule) for chart, panels in pending.items() if panels]
        if not batches:
            break
        total = np.logaddexp2.reduce(np.concatenate([m.log2(batch.integrals) for batch in batches]))
        pending, settled = {}, []
        for batch in batches:
            noise = m.log2_error(batch.integrals)
            if not (noise < math.inf).all():
                raise Unresolved("a formula gave no finite value")
            allowed = tolerance(batch, total)
            rough = (batch.truncation > np.maximum(allowed, noise)) | (allowed == -math.inf) & (
                noise > allowed
            )
            if rough.any():
                halves = (_halves(batch.panels[i], m) for i in np.flatnonzero(rough))
                pending.setdefault(batch.chart, []).extend(panel for pair in halves for panel in pair)
            if not rough.all():
                settled.append(batch.only(~rough) if rough.any() else batch)
        batches = settled
    return batches


def _halves(panel: Panel, m: Numeric) -> tuple[Panel, Panel]:
    low, high = panel
    middle: Place = (low + high) / 2
    if min(abs(low), abs(high)) > 100 and not 0.25 < high / low < 4:
        middle = math.copysign(math.sqrt(abs(low)) * math.sqrt(abs(high)), low)
    elif high - low < 1e-13 * abs(high):
        if m.vectorised:
            raise Unresolved("the integrand has detail too fine for floats")
        middle = (Fraction(low) + Fraction(high)) / 2
    return (low, middle), (middle, high)


def _evaluate(f: Integrand, chart: Chart, panels: list[Panel], rule: ClenshawCurtis) -> Batch:
    m = rule.m
    # Slow numbers go panel by panel, so that other integrals can share whichever panels they have in common.
    groups = [tuple(panels)] if m.vectorised else [(panel,) for panel in panels]
    placed = [_nodes(chart, group, rule) for group in groups]
    values = m.concatenate([f(points) * stretch for points, stretch in placed])
    values = m.reshape(values, (len(panels), rule.order + 1))
    return Batch(chart, panels, values, *rule.apply(values))


def _nodes(chart: Chart, panels: tuple[Panel, ...], rule: ClenshawCurtis) -> tuple[Points, Number]:
    """The points at the panels' nodes, and dx for each unit of the rule's own variable."""
    key = (rule, panels)
    if key not in chart.nodes:
        m = rule.m
        low, high = (m.array(ends)[:, None] for ends in zip(*panels, strict=True))
        half = m.sharp(high - low) / 2 if m.vectorised else (high - low) / 2
        y = m.sharp((low + high) / 2 + half * rule.nodes)
        shape = m.shape(y)
        y = m.reshape(y, (-1,))
        points = chart.points(y, m)
        stretch = m.reshape(m.reshape(chart.jacobian(y, points), shape) * half, (-1,))
        if len(chart.nodes) > _MOST_REMEMBERED:
            chart.nodes.clear()
        chart.nodes[key] = points, stretch
    return chart.nodes[key]
