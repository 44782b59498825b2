"""Posteriors of one parameter: how much the prior matters, and how the posterior concentrates."""

from steinreg.bayes.balls import Ball, ball_mass, smallest_ball
from steinreg.bayes.growth import Concentration, concentration
from steinreg.bayes.impact import PriorImpact, prior_impact
from steinreg.bayes.posteriors import Posterior, posterior

__all__ = [
    "Ball",
    "Concentration",
    "Posterior",
    "PriorImpact",
    "ball_mass",
    "concentration",
    "posterior",
    "prior_impact",
    "smallest_ball",
]
