"""Random pairs, three ways: in floats, in multiprecision, and as a proved interval.

    python tests/differential.py 0 10000

runs the seeds from 0 up to 10000. A seed fixes its case, so a run can be split or resumed by its range.
"""

import argparse
import itertools
import signal
import sys
import time
from collections import Counter

import steinreg as sr
from helpers import mp
from random_laws import RandomLaws

ROUTES = {
    "floats": {"digits": 12},
    "multiprecision": {"digits": 15},
    "proof": {"digits": 15, "certify": True},
}
SPREADS = (0.6, 0.6, 1.5, 1.5, 3, 3, 6)
"""How many decades a parameter may stray."""
METRICS = (*sr.METRICS, "tv", "kolmogorov", "wasserstein")
"""The quick ones come twice. Its length is prime to that of SPREADS, so that seeds meet every combination."""


def case(seed):
    laws = RandomLaws(seed, SPREADS[seed % len(SPREADS)])
    while True:
        p, q = laws.varied_pair()
        try:
            sr.distribution(p), sr.distribution(q)
        except sr.InputError:
            continue
        return p, q, METRICS[seed % len(METRICS)]


def claimed_range(value, digits):
    """Where a result says that the distance lies."""
    if value.interval:
        return tuple(map(mp.mpf, value.interval))
    middle = mp.mpf(str(value))
    exact = str(value) in ("0", "1", "inf")
    unit = 0 if exact else mp.mpf(10) ** (mp.floor(mp.log10(middle)) + 1 - digits)
    return middle - unit, middle + unit


def contradictions(values):
    """The pairs of routes that cannot both be right."""
    ranges = {route: claimed_range(value, ROUTES[route]["digits"]) for route, value in values.items()}
    return [
        f"{first} {values[first]} against {second} {values[second]}"
        for first, second in itertools.combinations(ranges, 2)
        if max(ranges[first][0], ranges[second][0]) > min(ranges[first][1], ranges[second][1])
    ]


class OutOfTime(BaseException):
    pass


def out_of_time(*_):
    raise OutOfTime


def examine(p, q, metric, seconds):
    """The values that the routes gave, and what else happened, as (verdict, detail)."""
    values, events = {}, []
    for route, options in ROUTES.items():
        try:
            signal.setitimer(signal.ITIMER_PROF, seconds)
            values[route] = sr.distance(p, q, metric, **options)
        except OutOfTime:
            events.append((f"{route} out of time", ""))
        except sr.ComputationError as error:
            events.append((f"{route} refused", str(error)))
        except Exception as error:
            events.append(("CRASH", f"{route}: {error!r}"))
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    return values, events + [("WRONG", detail) for detail in contradictions(values)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("start", type=int)
    parser.add_argument("stop", type=int)
    parser.add_argument("--seconds", type=float, default=5, help="the CPU time that one value may take")
    options = parser.parse_args()
    signal.signal(signal.SIGPROF, out_of_time)
    # An import that the timer broke off would spoil every later case.
    examine("normal", "student_t(5)", "kl", 0)
    tally = Counter()
    for seed in range(options.start, options.stop):
        p, q, metric = case(seed)
        values, events = examine(p, q, metric, options.seconds)
        tally.update([f"{len(values)} answers", *(verdict for verdict, _ in events)])
        for verdict, detail in events:
            print(seed, verdict, metric, p, q, detail, sep=" | ", flush=True)
    print(
        f"seeds {options.start} to {options.stop}, {time.process_time():.0f} s:", dict(sorted(tally.items()))
    )
    return int(bool(tally["WRONG"] or tally["CRASH"]))


if __name__ == "__main__":
    sys.exit(main())
