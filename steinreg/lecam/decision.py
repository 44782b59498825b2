"""What a test makes of a sample."""

from __future__ import annotations

from typing import Any

import attrs

from steinreg.core.value import Value


@attrs.frozen
class Decision:
    """The null hypothesis is rejected when the statistic exceeds the critical value."""

    reject: bool
    n: int
    statistic: int | Value
    """How many observations fall in the rejection set; or the log of the likelihood ratio."""
    critical: int

    def as_dict(self) -> dict[str, Any]:
        return {"reject": self.reject} | {
            name: str(getattr(self, name)) for name in ("n", "statistic", "critical")
        }
