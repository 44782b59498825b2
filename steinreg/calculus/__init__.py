"""The Stein calculus of any law in any setting that fits it, on users' own functions."""

from steinreg.calculus.function import SteinFunction
from steinreg.calculus.interface import SteinCalculus, stein

__all__ = ["SteinCalculus", "SteinFunction", "stein"]
