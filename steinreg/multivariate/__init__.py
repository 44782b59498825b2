"""Random vectors: their distances, their Stein operators, and posteriors in several dimensions."""

from steinreg.core.estimate import Estimate
from steinreg.multivariate.balls import ball_mass_of_draws, smallest_ball_of_draws
from steinreg.multivariate.impact import prior_impact_of_draws, regression_impact

__all__ = [
    "Estimate",
    "ball_mass_of_draws",
    "prior_impact_of_draws",
    "regression_impact",
    "smallest_ball_of_draws",
]
