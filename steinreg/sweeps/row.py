"""One line of a sweep."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import attrs

from steinreg.core.errors import SteinregError, shorten
from steinreg.core.expression import Exact
from steinreg.core.results import Comparison
from steinreg.core.value import Value
from steinreg.sweeps.question import Question


@attrs.frozen
class SweepRow:
    values: Mapping[str, Exact]
    """The free parameters at this point."""
    comparison: Comparison

    @property
    def numbers(self) -> dict[str, Value]:
        """The distance, the best bound on each side, and each method at its better target; only those found."""
        result = self.comparison
        found = {} if result.distance is None else {"distance": result.distance}
        for bound in result.bounds:
            if bound.value is not None:
                better = min if bound.side == "upper" else max
                for key in (bound.side, bound.method):
                    found[key] = better(found[key], bound.value) if key in found else bound.value
        return found

    @property
    def failed(self) -> bool:
        """Whether there is neither a distance nor a bound. `comparison.reason` says why."""
        return self.comparison.distance is None and not self.numbers


@attrs.frozen
class Job:
    """What is computed at each point of a sweep."""

    question: Question
    metrics: Sequence[str]
    digits: int
    methods: Sequence[str]

    def __call__(self, values: Mapping[str, Exact]) -> list[SweepRow]:
        try:
            results = self.question.compare(values, self.metrics, self.digits, self.methods)
        except Exception as error:
            # A plugin's family is somebody else's code, and one point must not cost the rest.
            kind = "" if isinstance(error, SteinregError) else f"{type(error).__name__}: "
            p, q, reason = str(self.question.p), str(self.question.q), kind + shorten(error, 300)
            results = [Comparison(p, q, metric, self.digits, None, (), reason) for metric in self.metrics]
        return [SweepRow(values, result) for result in results]
