"""Sweeps over every family: `python tests/benchmarks/families.py times|twins|scipy [NAME…]`."""

import sys
import time
import warnings
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

import steinreg as sr
from shifted import EXAMPLES, shifted_pair
from twins import disagreements

SLOW_IN_SCIPY = {"ksone", "kstwo", "levy_stable", "studentized_range"}


def timed(function, *arguments, **options):
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def example_pairs(names):
    for name, family in sr.default_registry().families.items():
        if family.__module__.startswith("steinreg_") and (name in names or not names):
            yield family, *(*family.examples, "poisson(1)")[:2]


def times(names):
    """Milliseconds for each metric between a family's first two examples, at 12 and at 30 digits."""
    sr.distance("gamma(2)", "student_t(5)", digits=30)
    print(f"{'':26}", *(f"{metric[:4]:>5}" for metric in sr.METRICS * 2))
    for family, p, q in example_pairs(names):
        seconds = (timed(sr.distance, p, q, metric, digits=n)[1] for n in (12, 30) for metric in sr.METRICS)
        print(f"{family.name:26}", *(f"{1000 * each:5.0f}" for each in seconds), flush=True)


def twins(names):
    """Every distance and bound to 30 digits, from a family's shortcuts and from its log-density alone."""
    for family, p, q in example_pairs(names):
        if not hasattr(family, "law"):
            found, seconds = timed(disagreements, p, q, 30)
            print(f"{family.name:26} {seconds:6.1f} s", found or "agree", flush=True)


def scipy(names):
    """The Kolmogorov distance from each of SciPy's distributions to a shifted copy, to 6 digits."""
    warnings.simplefilter("ignore")
    for name, shapes in EXAMPLES:
        if name in names if names else name not in SLOW_IN_SCIPY:
            p, q, expected = shifted_pair(name, shapes)
            found, seconds = timed(sr.distance, p, q, "kolmogorov", digits=6)
            is_right = abs(float(found) - expected) <= 10.0 ** (found.decimal.adjusted() - 5)
            print(
                f"{name:24} {seconds:6.2f} s {found}",
                "right" if is_right else f"WRONG: {expected}",
                flush=True,
            )


if __name__ == "__main__":
    {"times": times, "twins": twins, "scipy": scipy}[sys.argv[1]](sys.argv[2:])
