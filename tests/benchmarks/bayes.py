"""Processor time for the impact of a prior at 12 digits: `python tests/benchmarks/bayes.py [--memory]`."""

import sys
import time
import tracemalloc

import numpy as np

import steinreg as sr

RANDOM = np.random.default_rng(2024)
MODELS = {
    "normal(theta, 2)": ("normal(1, 1)", lambda n: RANDOM.normal(3, 2, n)),
    "poisson(theta)": ("gamma(2, rate=1)", lambda n: RANDOM.poisson(3, n)),
    "bernoulli(theta)": ("jeffreys", lambda n: RANDOM.random(n) < 0.3),
    "exponential(rate=theta)": ("gamma(2, rate=3)", lambda n: RANDOM.exponential(2, n)),
    "cauchy(theta, 3)": ("normal(0, 30)", lambda n: 27 + 3 * RANDOM.standard_cauchy(n)),
    "logistic(theta)": ("student_t(3)", lambda n: RANDOM.logistic(1, size=n)),
    "weibull(theta, 2)": ("gamma(2, rate=1)", lambda n: 2 * RANDOM.weibull(1.5, n)),
    "student_t(4, 0, theta)": ("half_cauchy(1)", lambda n: RANDOM.standard_t(4, n)),
}
CONJUGATE, OTHERS = list(MODELS)[:4], list(MODELS)[4:]
CASES = [(CONJUGATE, 10**6, 1), (OTHERS, 100, 1), (OTHERS, 10**5, 10)]


def main(trace_memory):
    for prior in ("jeffreys", "logit_normal"):
        sr.prior_impact("binomial(20, theta)", 7, prior)
    for models, count, target in CASES:
        for model in models:
            prior, sample = MODELS[model]
            data = sample(count)
            if trace_memory:
                tracemalloc.start()
            start = time.process_time()
            impact = sr.prior_impact(model, data, prior)
            spent = time.process_time() - start
            cost = (
                f"{tracemalloc.get_traced_memory()[1] / 1e6:6.0f} MB"
                if trace_memory
                else f"{spent:5.2f} s of {target}"
            )
            tracemalloc.stop()
            print(
                f"{model:24} {prior:17} n = {count:<8} {cost:14} {impact.distance} ≤ {impact.upper}",
                flush=True,
            )


if __name__ == "__main__":
    main("--memory" in sys.argv)
