"""Everything that `steinreg test` says about a test, as plain data."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from steinreg.core.errors import ComputationError, InputError, SteinregError
from steinreg.lecam.ball import LeCamTest
from steinreg.lecam.hoeffding import checked_level, checked_size
from steinreg.lecam.sample import Sample


def report(
    test: LeCamTest, level: str, type_ii: str | None, sizes: Sequence[str], sample: Sample | None
) -> dict[str, Any]:
    """What one method cannot give is None, with a note."""
    notes: list[str] = []
    strictest = min(checked_level(level), checked_level(type_ii or level))
    counts = [checked_size(n) for n in sizes]

    def optional(compute: Callable[[], object], excuse: type[SteinregError], subject: str = "") -> object:
        try:
            return compute()
        except excuse as error:
            notes.append(f"{subject}{error}")
            return None

    decisions = None
    if sample:
        on_ball = test.decide(sample)
        counts.append(on_ball.n)
        # The ball holds laws under which any data are possible; the two hypotheses alone may not.
        simple = optional(lambda: test.simple.decide(sample).as_dict(), InputError, "No simple test. ")
        decisions = {"ball": on_ball.as_dict(), "simple": simple}
    exact = optional(lambda: test.sample_size(level, type_ii), ComputationError)
    return {
        **test.as_dict(),
        "sample_size": {
            "type_i": level,
            "type_ii": type_ii or level,
            "exact": None if exact is None else str(exact),
            "hoeffding": str(test.hoeffding_sample_size(strictest)),
            "simple": str(test.simple.sample_size(strictest)),
        },
        "errors": [_errors(test, n) for n in dict.fromkeys(counts)],
        "decision": decisions,
        "notes": notes,
    }


def _errors(test: LeCamTest, n: int) -> dict[str, Any]:
    first, second = test.errors(n)
    values = {
        "n": n,
        "critical_count": test.critical_count(n),
        "type_i": first,
        "type_ii": second,
        "hoeffding": test.error_bound(n),
        "simple": test.simple.error_bound(n),
        "simple_exponential": test.simple.exponential_bound(n),
    }
    return {name: str(value) for name, value in values.items()}
