from .adapters import density as density
from .arithmetic.base import Arithmetic as Arithmetic
from .bayes import (
    Ball as Ball,
    Concentration as Concentration,
    Posterior as Posterior,
    PriorImpact as PriorImpact,
    ball_mass as ball_mass,
    concentration as concentration,
    posterior as posterior,
    prior_impact as prior_impact,
    smallest_ball as smallest_ball,
)
from .bounds.stein_pair import SteinPair as SteinPair
from .calculus import SteinCalculus as SteinCalculus, SteinFunction as SteinFunction, stein as stein
from .comparison import compare as compare, compare_each as compare_each, distance as distance
from .conformance import Finding as Finding, assert_conforms as assert_conforms, check as check
from .core.conjugacy import Conjugacy as Conjugacy, Exponents as Exponents, exact_sqrt as exact_sqrt
from .core.errors import (
    ComputationError as ComputationError,
    InputError as InputError,
    NotApplicable as NotApplicable,
    PluginError as PluginError,
    SteinregError as SteinregError,
)
from .core.expression import PI as PI
from .core.factors import FactorFormula as FactorFormula, SteinFactors as SteinFactors
from .core.family import (
    Family as Family,
    Formula as Formula,
    Number as Number,
    families_in as families_in,
    lookalikes as lookalikes,
    mean_and_deviation as mean_and_deviation,
    scipy_names as scipy_names,
)
from .core.hookspecs import hookimpl as hookimpl
from .core.parameters import (
    COUNT as COUNT,
    INTEGER as INTEGER,
    NON_NEGATIVE as NON_NEGATIVE,
    POSITIVE as POSITIVE,
    PROBABILITY as PROBABILITY,
    REAL as REAL,
    ListOf as ListOf,
    Range as Range,
    parameter as parameter,
)
from .core.registry import Registry as Registry, default_registry as default_registry, register as register
from .core.results import (
    METRICS as METRICS,
    Bound as Bound,
    BoundMethod as BoundMethod,
    Comparison as Comparison,
)
from .core.setting import Function as Function, Operator as Operator, Setting as Setting
from .core.summands import Addend as Addend, Summands as Summands
from .core.support import Support as Support, integers as integers, interval as interval
from .core.value import Value as Value
from .data import DataTable as DataTable, empirical as empirical, read_table as read_table
from .laws.distribution import Distribution as Distribution, distribution as distribution
from .laws.distribution_array import DistributionArray as DistributionArray
from .lecam import (
    Decision as Decision,
    LeCamTest as LeCamTest,
    LikelihoodRatioTest as LikelihoodRatioTest,
    hoeffding_bound as hoeffding_bound,
    lecam_test as lecam_test,
)
from .multivariate import (
    Estimate as Estimate,
    ball_mass_of_draws as ball_mass_of_draws,
    prior_impact_of_draws as prior_impact_of_draws,
    regression_impact as regression_impact,
    smallest_ball_of_draws as smallest_ball_of_draws,
)
from .numerics.accuracy import Divergent as Divergent
from .plots import (
    plot_concentration as plot_concentration,
    plot_errors as plot_errors,
    plot_impact as plot_impact,
    plot_laws as plot_laws,
    plot_stein as plot_stein,
    plot_sweep as plot_sweep,
)
from .sums import law_of_sum as law_of_sum, poisson_approximation as poisson_approximation
from .sweeps import Solution as Solution, Sweep as Sweep, solve as solve, sweep as sweep
from .symbolic import (
    FormulaBound as FormulaBound,
    FormulaComparison as FormulaComparison,
    Formulas as Formulas,
    formulas as formulas,
)
