"""Distributions that users already have: SciPy's objects, and densities written as Python callables."""

from steinreg.adapters.callables import density

__all__ = ["density"]
