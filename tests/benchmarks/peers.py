"""steinreg beside its peers, in one run: python tests/benchmarks/peers.py [--seed N] [--rscript PATH]

Parameters are drawn afresh and every pair is timed once, so nothing is answered from a cache. Times are CPU
time, as medians over mixed families. Each answer of ours is checked against the same distance at more digits,
and against the peer's. The distrEx rows need R with that package, and are skipped without it.
"""

import argparse
import math
import random
import resource
import shutil
import subprocess
import sys
import time
import warnings
from statistics import median
from typing import NamedTuple

import mpmath
import numpy as np
from scipy import integrate, optimize, stats

import steinreg as sr

PAIRS_PER_KIND = 4
R_PRELUDE = """suppressMessages(library(distrEx))
timed <- function(f, p, q) {
  run <- function() f(p, q, rel.tol = 1e-13, TruncQuantile = 1e-15, IQR.fac = 1000)
  value <- run(); count <- 0; start <- proc.time()[[1]]
  while (proc.time()[[1]] - start < 0.05) { run(); count <- count + 1 }
  cat((proc.time()[[1]] - start) / count, sprintf("%.17g", value), "\\n")
}
plain <- function(f) function(p, q, ...) f(p, q)
"""


class Law(NamedTuple):
    """One law as each contender spells it."""

    spec: str
    frozen: object
    r: str
    density: object


def normal(mu, sigma):
    return Law(
        f"normal({mu}, {sigma})",
        stats.norm(mu, sigma),
        f"Norm({mu}, {sigma})",
        lambda x: mpmath.npdf(x, exact(mu), exact(sigma)),
    )


def student(df):
    def density(x):
        n = exact(df)
        return (1 + x * x / n) ** (-(n + 1) / 2) / (mpmath.sqrt(n) * mpmath.beta(n / 2, 0.5))

    return Law(f"student_t({df})", stats.t(df), f"Td({df})", density)


def logistic(loc, scale):
    def density(x):
        return mpmath.sech((x - exact(loc)) / exact(scale) / 2) ** 2 / (4 * exact(scale))

    return Law(f"logistic({loc}, {scale})", stats.logistic(loc, scale), f"Logis({loc}, {scale})", density)


def gamma(shape, scale):
    def density(x):
        z = x / exact(scale)
        return z ** (exact(shape) - 1) * mpmath.exp(-z) / (mpmath.gamma(exact(shape)) * exact(scale))

    spec, frozen = f"gamma({shape}, scale={scale})", stats.gamma(shape, scale=scale)
    return Law(spec, frozen, f"Gammad({shape}, {scale})", density)


def lognormal(mu, sigma):
    return Law(
        f"lognormal({mu}, {sigma})",
        stats.lognorm(sigma, scale=math.exp(mu)),
        f"Lnorm({mu}, {sigma})",
        lambda x: mpmath.npdf(mpmath.log(x), exact(mu), exact(sigma)) / x,
    )


def weibull(shape, scale):
    def density(x):
        hazard = (x / exact(scale)) ** exact(shape)
        return exact(shape) / x * hazard * mpmath.exp(-hazard) if hazard < 1e6 else 0

    spec, frozen = f"weibull({shape}, {scale})", stats.weibull_min(shape, scale=scale)
    return Law(spec, frozen, f"Weibull({shape}, {scale})", density)


def beta(a, b):
    def density(x):
        return x ** (exact(a) - 1) * (1 - x) ** (exact(b) - 1) / mpmath.beta(exact(a), exact(b))

    return Law(f"beta({a}, {b})", stats.beta(a, b), f"Beta({a}, {b})", density)


def exact(number):
    return mpmath.mpf(str(number))


def draw_pairs(draw):
    def u(low, high):
        return round(draw.uniform(low, high), 4)

    kinds = [
        lambda: (normal(u(-1, 1), u(0.5, 1)), normal(u(-1, 1), u(1.2, 2))),
        lambda: (normal(u(-0.5, 0.5), u(0.7, 1.5)), student(u(3, 12))),
        lambda: (logistic(u(-1, 1), u(0.4, 1)), normal(u(-1, 1), u(0.7, 2))),
        lambda: (gamma(u(2, 6), u(0.5, 2)), lognormal(u(0.5, 2), u(0.3, 0.8))),
        lambda: (gamma(u(1.5, 4), u(0.3, 1)), weibull(u(1.2, 3), u(0.7, 2))),
        lambda: (beta(u(2, 8), u(2, 8)), beta(u(2, 8), u(2, 8))),
    ]
    return [kind() for kind in kinds for _ in range(PAIRS_PER_KIND)]


def timed(function, *arguments, **options):
    start = time.process_time()
    result = function(*arguments, **options)
    return time.process_time() - start, result


def ours(pairs, metric, digits=12):
    """For each pair of specs, the time from them to the answer, and the answer."""
    runs = [timed(sr.distance, p, q, metric, digits=digits) for p, q in pairs]
    for (p, q), (_, value) in zip(pairs, runs, strict=True):
        finer = sr.distance(p, q, metric, digits=digits + 6).decimal
        assert abs(value.decimal - finer).scaleb(digits - 1 - finer.adjusted()) <= 1, (p, q, metric)
    return [(seconds, float(value)) for seconds, value in runs]


def by_quad(p, q, method):
    def gap(x):
        return abs(getattr(p.frozen, method)(x) - getattr(q.frozen, method)(x))

    return integrate.quad(gap, *p.frozen.support(), limit=200)[0] / (2 if method == "pdf" else 1)


def by_mpmath(p, q, digits):
    """The time excludes finding the crossings in floats, but not refining them."""
    grid = np.sort(
        np.concatenate([law.frozen.ppf(stats.norm.cdf(np.linspace(-7, 7, 300))) for law in (p, q)])
    )

    def log_ratio(x):
        return p.frozen.logpdf(x) - q.frozen.logpdf(x)

    rough = [
        optimize.brentq(log_ratio, *grid[i : i + 2]) for i in np.flatnonzero(np.diff(log_ratio(grid) > 0))
    ]

    def tv():
        with mpmath.workdps(digits):
            roots = [
                mpmath.findroot(lambda x: p.density(x) / q.density(x) - 1, (x, x * (1 + 1e-9))) for x in rough
            ]
            low, high = p.frozen.support()
            return mpmath.quad(lambda x: abs(p.density(x) - q.density(x)), [low, *roots, high]) / 2

    return timed(tv)


def hellinger_by_mpmath(p, q, digits):
    with mpmath.workdps(digits):
        low, high = p.frozen.support()
        return mpmath.sqrt(1 - mpmath.quad(lambda x: mpmath.sqrt(p.density(x) * q.density(x)), [low, high]))


def by_distrex(rscript, calls):
    """(seconds, value) for each (function, p, q), or None without distrEx."""
    script = R_PRELUDE + "".join(f"timed({f}, {p}, {q})\n" for f, p, q in calls)
    done = rscript and subprocess.run([rscript, "-"], input=script, text=True, capture_output=True)
    if not done or done.returncode:
        return None
    return [tuple(map(float, line.split())) for line in done.stdout.splitlines()]


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def report(work, peer, goal, mine, theirs):
    """Each of `mine` and `theirs` is a list of (seconds, value)."""
    own = median(seconds for seconds, _ in mine)
    if theirs is None:
        print_row(work, f"{own * 1e3:.3g}", peer, "skipped", "", "", f"{goal}×")
        return
    other = median(seconds for seconds, _ in theirs)
    errors = [abs(float(b) / a - 1) for (_, a), (_, b) in zip(mine, theirs, strict=True) if a is not None]
    agreed = f"{min(-math.log10(median(errors) + 1e-99), 12):.0f}" if errors else ""
    print_row(work, f"{own * 1e3:.3g}", peer, f"{other * 1e3:.3g}", agreed, f"{other / own:.3g}×", f"{goal}×")


def continuous_rows(draw, rscript):
    def fresh(metric, digits=12):
        pairs = draw_pairs(draw)
        return pairs, ours([(p.spec, q.spec) for p, q in pairs], metric, digits)

    pairs, mine = fresh("tv")
    report("tv, 12 digits", "`quad`", 50, mine, [timed(by_quad, p, q, "pdf") for p, q in pairs])
    for metric, function, goal in (
        ("tv", "TotalVarDist", 2),
        ("hellinger", "function(...) sqrt(HellingerDist(...))", 2),
        ("kolmogorov", "plain(KolmogorovDist)", 100),
    ):
        pairs, mine = fresh(metric)
        theirs = by_distrex(rscript, [(function, p.r, q.r) for p, q in pairs])
        report(f"{metric}, 12 digits", "distrEx", goal, mine, theirs)
    pairs, mine = fresh("wasserstein")
    report("wasserstein, 12 digits", "`quad`", 20, mine, [timed(by_quad, p, q, "cdf") for p, q in pairs])
    for digits in (30, 50):
        pairs, mine = fresh("tv", digits)
        report(f"tv, {digits} digits", "`mpmath.quad`", 10, mine, [by_mpmath(p, q, digits) for p, q in pairs])
    pairs, mine = fresh("hellinger", 30)
    report(
        "hellinger, 30 digits",
        "`mpmath.quad`",
        2,
        mine,
        [timed(hellinger_by_mpmath, p, q, 30) for p, q in pairs],
    )
    pairs = draw_pairs(draw)
    mine = [(timed(sr.compare, p.spec, q.spec, "tv")[0], None) for p, q in pairs]
    report(
        "`compare`, tv, all bounds", "one `quad`", 2, mine, [timed(by_quad, p, q, "pdf") for p, q in pairs]
    )


def lattice_rows(draw, rscript):
    for power in (6, 9):
        means = [draw.randint(800, 1200) for _ in range(5)]
        mine = ours([(f"binomial(1e{power}, {mu}e-{power})", f"poisson({mu})") for mu in means], "tv")
        calls = [("plain(TotalVarDist)", f"Binom(1e6, {mu}e-6)", f"Pois({mu})") for mu in means]
        theirs = by_distrex(rscript, calls) if power == 6 else None
        report(f"binomial(10^{power}, about 1000/n) against Poisson", "distrEx", 100, mine, theirs)


def array_rows(draw, rscript):
    for power in (4, 6):
        df = np.random.default_rng(draw.getrandbits(32)).uniform(3, 12, 10**power)
        seconds, values = timed(sr.distance, "normal", sr.distribution("student_t", df=df), "tv")
        for one, value in zip(df[:9], values, strict=False):
            assert abs(value / float(sr.distance("normal", student(one).spec, digits=20)) - 1) < 1e-11
        theirs = by_distrex(rscript, [("TotalVarDist", "Norm(0, 1)", student(one).r) for one in df[:9]])
        report(
            f"tv, a pair of an array of 10^{power}",
            "distrEx",
            50,
            [(seconds / len(df), v) for v in values[:9]],
            theirs,
        )
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def start_up_rows(draw, rscript):
    def run(*arguments):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, None

    mine, theirs = (
        [run(*a) for _ in range(7)] for a in (("-m", "steinreg", "list"), ("-c", "import scipy.stats"))
    )
    report("`steinreg list`", "`import scipy.stats`", 3, mine, theirs)


def main():
    groups = {
        "continuous": continuous_rows,
        "lattice": lattice_rows,
        "start": start_up_rows,
        "array": array_rows,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--rscript", default=shutil.which("Rscript"))
    parser.add_argument("--only", choices=groups, action="append")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    # Imports and tables of constants are paid for once in a process, by us and by the peers alike.
    for digits in (12, 30, 50):
        sr.distance("gamma(2.5)", "student_t(3.5, 2)", digits=digits)
    sr.compare("normal", "student_t(3.5, 2)")
    print(f"Seed {options.seed}\n")
    print_row("work", "ms", "peer", "its ms", "its digits, up to 12", "ratio", "goal")
    print_row(*["---"] * 7)
    for name in options.only or groups:
        groups[name](random.Random(options.seed), options.rscript)


if __name__ == "__main__":
    main()
