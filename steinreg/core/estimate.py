"""A figure from random draws, which is not a number with promised digits."""

from __future__ import annotations

import math

import attrs

from steinreg.core.value import Value


@attrs.frozen(eq=False, repr=False, kw_only=True)
class Estimate(Value):
    """`str()` rounds it to suit its Monte Carlo `standard_error`; `float()` does not round."""

    unrounded: float
    standard_error: float

    @classmethod
    def of(cls, value: float, standard_error: float) -> Estimate:
        value, standard_error = float(value), float(standard_error)
        grain = max(standard_error, abs(value) * 1e-11)
        place = math.floor(math.log10(grain)) - 1 if grain else 0
        significand = round(value / 10.0**place)
        text = Value.from_digits(significand, place).text if significand else "0"
        return cls(text=text, unrounded=value, standard_error=standard_error)

    def __float__(self) -> float:
        return self.unrounded

    def __repr__(self) -> str:
        return f"{self.text} ± {self.standard_error:.2g} (estimate)"


def estimate_fields(value: Value | None) -> dict[str, object]:
    """What marks an estimate in JSON."""
    if not isinstance(value, Estimate):
        return {}
    return {"estimate": True, "standard_error": f"{value.standard_error:.2g}"}
