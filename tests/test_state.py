"""Results do not depend on, or disturb, anything outside the call."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import mpmath

import steinreg as sr
from helpers import assert_digits, mp


def test_the_callers_precision_is_neither_read_nor_set():
    with mpmath.workdps(5):
        value = sr.distance("normal", "normal(1)", digits=50)
        number = value.mpf
        assert mpmath.mp.dps == 5
    assert type(number) is mpmath.mpf
    assert_digits(mp.mpf(number), mp.erf(1 / mp.sqrt(8)), 50)


def test_threads_at_different_precisions():
    jobs = [(k, (12, 60, 25, 40)[k % 4]) for k in range(1, 33)]
    shared = sr.distribution("normal")

    def work(job):
        return [
            sr.distance(shared, f"normal({job[0]}/8)", metric, digits=job[1])
            for metric in ("tv", "wasserstein")
        ]

    with ThreadPoolExecutor(8) as pool:
        for (k, digits), (tv, wasserstein) in zip(jobs, pool.map(work, jobs), strict=True):
            assert_digits(tv, mp.erf(k / (8 * mp.sqrt(8))), digits)
            assert_digits(wasserstein, mp.mpf(k) / 8, digits)


def test_pickling_keeps_every_digit():
    law = sr.distribution("normal(sqrt(2))")
    value, comparison = sr.distance("normal", law, digits=60), sr.compare("normal", law)
    with mpmath.workdps(5):
        copies = pickle.loads(pickle.dumps((law, value, comparison)))
    assert copies == (law, value, comparison)
    assert_digits(mp.mpf(copies[1].mpf), mp.erf(0.5), 60)
