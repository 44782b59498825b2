"""Cutting supports into cells, in each of which every law is either smooth or absent."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise

from steinreg.core.errors import ComputationError
from steinreg.core.expression import Exact
from steinreg.core.support import Span, Support, atom, ordered, ratio

_MOST_COSETS = 2000


def spans_of(supports: Sequence[Support]) -> list[Span]:
    """Disjoint spans that hold all the mass: the intervals from left to right, then the runs."""
    return _interval_spans(supports) + _lattice_spans(supports)


def _interval_spans(supports: Sequence[Support]) -> list[Span]:
    """The stretches between knots that carry a density."""
    intervals = [span for support in supports for span in support.intervals]
    if not intervals:
        return []
    cuts = ordered(
        [
            *(b for support in supports for b in support.breaks),
            *(e for s in intervals for e in (s.low, s.high)),
        ]
    )
    return [Span(low, high) for low, high in _covered([-math.inf, *cuts, math.inf], intervals, 0)]


def _lattice_spans(supports: Sequence[Support]) -> list[Span]:
    """Disjoint runs that hold every atom."""
    runs = [span for support in supports for span in support.runs]
    groups: list[list[Span]] = []
    for run in _on_one_step([run for run in runs if not run.is_atom]):
        if not _join(groups, run):
            groups.append([run])
    strays = ordered(run.low for run in runs if run.is_atom and not _join(groups, run))
    spans = [atom(point) for point in strays]
    for group in groups:
        step, origin = group[0].step, group[0].origin
        cuts = [-math.inf, *ordered(end for run in group for end in (run.low, run.high + step)), math.inf]
        spans += [Span(low, stop - step, step, origin) for low, stop in _covered(cuts, group, step)]
    return spans


def _join(groups: list[list[Span]], run: Span) -> bool:
    for group in groups:
        if group[0].aligned(run):
            group.append(run)
            return True
    return False


def _covered(cuts: Sequence[Exact], spans: Iterable[Span], overhang: Exact) -> list[tuple[Exact, Exact]]:
    """The gaps between cuts that lie within some span. Every span's ends are among the cuts."""
    change = [0] * len(cuts)
    for span in spans:
        change[bisect_left(cuts, span.low)] += 1
        change[bisect_left(cuts, span.high + overhang)] -= 1
    gaps, depth = [], 0
    for gap, entering in zip(pairwise(cuts), change, strict=False):
        depth += entering
        if depth:
            gaps.append(gap)
    return gaps


def _on_one_step(runs: list[Span]) -> list[Span]:
    """The runs as interleaved cosets of one step, so that any two coincide or are disjoint."""
    steps = ordered(run.step for run in runs)
    if len(steps) < 2:
        return runs
    ratios = [ratio(step, steps[0]) for step in steps]
    if not all(isinstance(r, int | Fraction) for r in ratios):
        raise ComputationError("The lattices have steps with an irrational ratio.")
    common = steps[0] * math.lcm(*(r.numerator for r in ratios))
    if ratio(common, steps[0]) > _MOST_COSETS:
        raise ComputationError("The steps of the lattices have no small common multiple.")
    whole_cosets = (
        (Span(-math.inf, math.inf, common, run.origin + k * run.step), run)
        for run in runs
        for k in range(int(ratio(common, run.step)))
    )
    return [coset for whole, run in whole_cosets if (coset := whole.clipped(run.low, run.high))]
