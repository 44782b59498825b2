"""Processor time of the distances from a million points to a law, and to another million."""

import time

import numpy as np
from scipy import stats

import steinreg as sr

COUNT = 10**6
rng = np.random.default_rng(0)
CASES = [
    ("normal draws", rng.normal(size=COUNT), None, "normal"),
    ("the same, with weights", rng.normal(size=COUNT), rng.random(COUNT), "normal"),
    ("gamma draws", rng.gamma(2.5, size=COUNT), None, "gamma(2.5)"),
    ("Student draws", rng.standard_t(3, COUNT), None, "student_t(3)"),
    ("counts", rng.poisson(1000, COUNT), None, "poisson(1000)"),
    ("normal draws", rng.normal(size=COUNT), None, rng.normal(size=COUNT)),
    ("10⁵ normal quantiles", stats.norm.ppf((np.arange(10**5) + 0.5) / 10**5), None, "normal"),
]

print("| sample | against | kolmogorov | wasserstein |\n|---|---|---|---|")
for label, values, weights, other in CASES:
    cells = [label, f"`{other}`" if isinstance(other, str) else "a million more"]
    for metric in ("kolmogorov", "wasserstein"):
        start = time.process_time()
        sr.distance(sr.empirical(values, weights), other, metric)
        cells.append(f"{time.process_time() - start:.2f} s")
    print(f"| {' | '.join(cells)} |")
