"""Processor time for long sums, many events and vectors: python tests/benchmarks/sums.py"""

import time

import numpy as np
from scipy import sparse

import steinreg as sr

random = np.random.default_rng(0)
EVENTS = 10**6
chances = random.random(EVENTS) / 10**5
band = sparse.diags_array([1.0] * 11, offsets=range(-5, 6), shape=(EVENTS, EVENTS)).tocsr()
joint = 3 * sparse.diags_array(chances) @ band @ sparse.diags_array(chances)
design = random.normal(size=(1000, 20))
response = design.sum(1) + random.normal(size=1000)
factors = random.normal(size=(2, 100, 200))


def every_metric(p, q):
    return list(sr.compare_each(p, q, sr.METRICS))


def normals():
    return [sr.distribution("multivariate_normal", np.zeros(100), a @ a.T) for a in factors]


JOBS = {
    "3,000,000 uniforms, five metrics": lambda: every_metric(
        "sum_of(uniform(-1, 1), n=3000000)", "normal(0, 1000)"
    ),
    "1,000 dice, five metrics": lambda: every_metric(
        "sum_of(discrete_uniform(1, 6), n=1000)", "normal(3500, 54)"
    ),
    "10,000 independent events, true distance": lambda: sr.poisson_approximation(chances[:10_000]),
    "1,000,000 independent events": lambda: sr.poisson_approximation(chances),
    "1,000,000 events with 10 neighbours": lambda: sr.poisson_approximation(chances, band, joint),
    "normal laws in 100 dimensions, kl": lambda: sr.distance(*normals(), "kl"),
    "regression on 20 columns, Student prior": lambda: sr.regression_impact(
        design, response, 1, "student_t(3)"
    ),
    "smallest ball of 100,000 draws in 8 dimensions": lambda: sr.smallest_ball_of_draws(
        random.normal(size=(10**5, 8))
    ),
}

if __name__ == "__main__":
    for name, job in JOBS.items():
        start = time.process_time()
        job()
        print(f"{time.process_time() - start:6.2f} s  {name}")
