"""Sums of independent terms, and counts of rare events."""

from steinreg.sums.rare_events import poisson_approximation

__all__ = ["poisson_approximation"]
