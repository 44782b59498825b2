"""The impact of a prior on a vector of parameters: wasserstein(p, q) ≤ E_q‖∇log π₀‖/k.

p is the baseline's posterior, whose −log has a Hessian of at least k·I; q is the prior's; π₀ is the ratio of
the two priors.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from steinreg.arithmetic.numeric import Floats
from steinreg.comparison import compare_pair
from steinreg.core.arguments import checked
from steinreg.core.errors import InputError, shorten
from steinreg.core.estimate import Estimate
from steinreg.core.limits import DEFAULT_DIGITS, checked_digits
from steinreg.core.parameters import COUNT, POSITIVE, Range
from steinreg.core.registry import Registry, or_default
from steinreg.core.results import Bound, Comparison, checked_metric
from steinreg.multivariate.draws import checked_float, finite_array, lengths, mean_of, read_draws
from steinreg.multivariate.laws import JointLaw
from steinreg.multivariate.normals import largest_variance
from steinreg.multivariate.pair import VectorPair
from steinreg.multivariate.priors import SmoothPrior, in_floats, one_by_one, prior_law, smooth_prior
from steinreg.multivariate.regression import LinearModel
from steinreg.multivariate.tempering import tempered

_DRAWS = Range(1000, 10**6, closed_low=True, closed_high=True, whole=True)


def prior_impact_of_draws(
    draws: object, gradient: Any, k: object, *, registry: Registry | None = None
) -> Comparison:
    """An estimate of the bound, from draws of the posterior under the prior: (draw, d) or (chain, draw, d).

    `gradient` is ∇log π₀: its values at the draws, or a function of one draw, or the prior itself if the baseline
    is flat. `k` is taken on trust.
    """
    sample, curvature = finite_array(draws, "draws"), checked_float(k, POSITIVE, "k")
    if sample.ndim not in (1, 2, 3) or not sample.size:
        raise InputError(f"draws must have the shape (draw, d) or (chain, draw, d), not {sample.shape}.")
    rows = read_draws(sample.reshape(-1, sample.shape[-1] if sample.ndim > 1 else 1))
    if callable(gradient):
        slopes = one_by_one(gradient, "gradient", vector=True)(rows)
    elif isinstance(gradient, list | tuple) or hasattr(gradient, "__array__"):
        if (slopes := finite_array(gradient, "gradient")).shape != sample.shape:
            raise InputError(f"draws has the shape {sample.shape}, but gradient has {slopes.shape}.")
    else:
        slopes = smooth_prior(prior_law(gradient, rows.shape[1], or_default(registry))).gradient(rows)
    upper = mean_of(lengths(slopes.reshape(rows.shape)) / curvature)
    names = "the baseline's posterior", f"the posterior of {len(rows):,} draws"
    return _estimated(*names, Bound("log-concave", "upper", "p", upper))


def regression_impact(
    design: object,
    response: object,
    sigma: object,
    prior: Any,
    baseline: object = "flat",
    *,
    gradient: Any = None,
    metric: str = "wasserstein",
    digits: int = DEFAULT_DIGITS,
    draws: int = 16_000,
    seed: int = 0,
    registry: Registry | None = None,
) -> Comparison:
    """The impact of a prior on β in response = design·β + normal noise of a known deviation `sigma`.

    `prior` is a distribution, or a log-density as a function of β together with its `gradient`. `baseline` is
    flat or normal. A normal prior gives figures with all their digits; any other gives estimates from `draws`.
    """
    metric, digits, registry = checked_metric(metric), checked_digits(digits), or_default(registry)
    count, seed = int(checked(draws, _DRAWS, "draws")), int(checked(seed, COUNT, "seed"))
    if callable(prior) != (gradient is not None) or not (gradient is None or callable(gradient)):
        raise InputError(
            "Give the prior as a distribution, or as a function of β with a function as gradient=."
        )
    model = LinearModel(design, response, sigma, registry)
    flat = isinstance(baseline, str) and baseline.strip().lower() == "flat"
    reference = None if flat else prior_law(baseline, model.dimension, registry)
    if reference is not None and not reference.normal:
        raise InputError(f"baseline must be flat or normal, not {shorten(reference.family)}.")
    p = model.posterior(reference, _posterior_name(reference.family if reference else "a flat prior"))
    if callable(prior):
        name = _posterior_name("the prior given")
        smooth = SmoothPrior(
            one_by_one(prior, "prior", vector=False), one_by_one(gradient, "gradient", vector=True)
        )
    else:
        law = prior_law(prior, model.dimension, registry)
        name = _posterior_name(law.family)
        if law.normal:
            return next(compare_pair(VectorPair(p, model.posterior(law, name)), [metric], digits))
        smooth = smooth_prior(law)
    if metric != "wasserstein":
        raise InputError("Unless the prior is normal, only the wasserstein metric can be bounded.")
    ratio = smooth if reference is None else _ratio(smooth, smooth_prior(reference))
    return _estimated(str(p.family), name, *_sampled_bounds(p, ratio, count, np.random.default_rng(seed)))


def _posterior_name(prior: object) -> str:
    return f"the posterior under {shorten(prior, 200)}"


def _estimated(p: str, q: str, *bounds: Bound) -> Comparison:
    reason = "The posterior is known only through draws, so the bounds are estimates."
    return Comparison(p, q, "wasserstein", 2, None, bounds, reason)


def _ratio(top: SmoothPrior, bottom: SmoothPrior) -> SmoothPrior:
    return SmoothPrior(
        lambda x: top.log_density(x) - bottom.log_density(x), lambda x: top.gradient(x) - bottom.gradient(x)
    )


def _sampled_bounds(p: JointLaw, ratio: SmoothPrior, count: int, random: np.random.Generator) -> list[Bound]:
    mean = in_floats(p.mean, p, 36)
    root = np.linalg.inv(in_floats(lambda m: p.whitening(m)[0], p)).T
    particles = tempered(lambda z: ratio.log_density(mean + z @ root), p.dimension, count, random)
    offsets = particles.points @ root
    slopes = ratio.gradient(mean + offsets)
    (size,), errors = particles.mean(lengths(slopes)[..., None])
    inverse_k = in_floats(lambda m: largest_variance(p, m), p)
    upper = _estimate(size * inverse_k, lengths(errors.ravel()) * inverse_k, count)
    # By Stein's identity the mean moves by Σ·E_q∇log π₀, which is far less noisy than the mean if the prior is weak.
    moves = (particles.mean(values) for values in (offsets, slopes @ root.T @ root))
    lower = _estimate(*_norm(*min(moves, key=lambda move: float(lengths(move[1].ravel())))), count)
    return [Bound("mean-difference", "lower", None, lower), Bound("log-concave", "upper", "p", upper)]


def _estimate(value: float, error: float | Floats, count: int) -> Estimate:
    """Even where every draw gives the same, the next one might not."""
    return Estimate.of(value, max(float(error), value / count))


def _norm(vector: Floats, errors: Floats) -> tuple[float, float]:
    """Noise lengthens a vector, so its share is taken out."""
    size, noise = float(lengths(vector)), float(lengths(errors.ravel()))
    error = lengths(errors @ (vector / size)) if size > 3 * noise else noise
    return math.sqrt(max(size - noise, 0)) * math.sqrt(size + noise), float(error)
