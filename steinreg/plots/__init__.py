"""Pictures of laws and results. Each function returns a matplotlib figure, and saves it if given a path."""

from typing import TYPE_CHECKING

from steinreg.core.extras import missing, require

__all__ = ["plot_concentration", "plot_errors", "plot_impact", "plot_laws", "plot_stein", "plot_sweep"]

if TYPE_CHECKING or not missing("matplotlib"):
    from steinreg.plots.errors import plot_errors
    from steinreg.plots.laws import plot_laws
    from steinreg.plots.priors import plot_concentration, plot_impact
    from steinreg.plots.stein import plot_stein
    from steinreg.plots.sweep import plot_sweep
else:
    # Only a call may fail: `help(steinreg)` and `import *` fetch every public name.
    globals().update(dict.fromkeys(__all__, lambda *arguments, **options: require("matplotlib")))
