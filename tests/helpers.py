"""What the tests share: an mpmath of their own, the promise on digits, and the command line."""

import json
from pathlib import Path

import mpmath
from click.testing import CliRunner

from steinreg.cli import main

mp = mpmath.mp.clone()
mp.dps = 80


def assert_digits(got, want, digits):
    """`got` is within one unit of the last of `digits` digits of `want`."""
    got, want = mp.mpf(str(got)), mp.mpf(want)
    if want == 0 or mp.isinf(want):
        assert got == want
    else:
        unit = mp.mpf(10) ** (mp.floor(mp.log10(abs(want))) + 1 - digits)
        assert abs(got - want) <= unit, f"{mp.nstr(got, digits + 3)} is not {mp.nstr(want, digits + 3)}"


def reference(name):
    return json.loads((Path(__file__).parent / "reference" / f"{name}.json").read_text())


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
