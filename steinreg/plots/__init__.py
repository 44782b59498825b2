"""Pictures of laws and results. Each function returns a matplotlib figure, and saves it if given a path."""

from steinreg.core.extras import require

require("matplotlib")

from steinreg.plots.errors import plot_errors
from steinreg.plots.laws import plot_laws
from steinreg.plots.priors import plot_concentration, plot_impact
from steinreg.plots.stein import plot_stein
from steinreg.plots.sweep import plot_sweep

__all__ = ["plot_concentration", "plot_errors", "plot_impact", "plot_laws", "plot_stein", "plot_sweep"]
