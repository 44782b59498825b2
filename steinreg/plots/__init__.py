"""Pictures of laws and results. Each function returns a matplotlib figure, and saves it if given a path."""

from steinreg.plots.errors import plot_errors

__all__ = ["plot_errors"]
