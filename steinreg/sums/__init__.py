"""Sums of independent terms, and counts of rare events."""

from steinreg.sums.law import law_of_sum
from steinreg.sums.rare_events import poisson_approximation

__all__ = ["law_of_sum", "poisson_approximation"]
