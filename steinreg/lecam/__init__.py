"""Tests between two laws, after Le Cam and Birgé: how much data tells them apart, and what the data say."""

from steinreg.lecam.ball import LeCamTest, lecam_test
from steinreg.lecam.decision import Decision
from steinreg.lecam.hoeffding import hoeffding_bound
from steinreg.lecam.simple import LikelihoodRatioTest

__all__ = ["Decision", "LeCamTest", "LikelihoodRatioTest", "hoeffding_bound", "lecam_test"]
