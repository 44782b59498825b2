"""Questions about a free parameter: how a distance falls along it, and from where it is small enough."""

from steinreg.sweeps.inverse import solve
from steinreg.sweeps.solution import Solution
from steinreg.sweeps.table import Sweep, sweep

__all__ = ["Solution", "Sweep", "solve", "sweep"]
