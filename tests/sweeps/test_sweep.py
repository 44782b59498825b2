import csv
import io
import json
import math
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import steinreg as sr
from helpers import assert_digits, mp, run
from steinreg.sweeps.axis import axis_of
from steinreg.sweeps.row import Job

RARE = "binomial(n=n, p=3/n)", "poisson(3)"
SHIFTED = "normal", "normal(m, 1)"


def values(given, whole=False):
    return list(axis_of("x", given, whole))


@pytest.mark.parametrize(
    ("given", "whole", "expected"),
    [
        ("1,2.5,1/3", False, ["1", "2.5", "1/3"]),
        ("0..1:5", False, ["0", "0.25", "0.5", "0.75", "1"]),
        ("1..0:4", False, ["1", "0.6667", "0.3333", "0"]),
        ("0.001..10:5:log", False, ["0.001", "0.01", "0.1", "1", "10"]),
        ("10..100:log:4", False, ["10", "21.5", "46", "100"]),
        ("1..10:6:log", True, ["1", "2", "3", "4", "6", "10"]),
        ("3..6", True, ["3", "4", "5", "6"]),
        ("5..5", True, ["5"]),
        (range(10, 0, -4), False, ["10", "6", "2"]),
        (np.array([0.1, 0.3]), False, ["0.1", "0.3"]),
        (7, False, ["7"]),
    ],
)
def test_ranges(given, whole, expected):
    assert values(given, whole) == list(map(Fraction, expected))


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("text", ["1..1000:900:log", "1..1e300:3:log", "1e20..1e20+50:40:log", "-7..900:333"])
def test_a_range_rises_strictly_and_has_every_point(text, whole):
    found = values(text, whole)
    assert found == sorted(set(found))
    assert len(found) == int(text.split(":")[1])


def test_rows_against_a_direct_sum():
    result = sr.sweep(*RARE, n=[5, 40], bounds="kernel-classical", digits=20)
    for row, n in zip(result.rows, (5, 40), strict=True):
        chance = mp.mpf(3) / n
        gaps = (
            mp.binomial(n, k) * chance**k * (1 - chance) ** (n - k) - mp.exp(-3) * 3**k / mp.fac(k)
            for k in range(n + 1)
        )
        assert row.values == {"n": n}
        assert_digits(row.comparison.distance, mp.fsum(gap for gap in gaps if gap > 0), 20)
        assert row.comparison.distance < row.comparison.upper <= float(-mp.expm1(-3) * chance) * (1 + 1e-12)


def test_the_fitted_rates():
    """tv is erf(m/√8), which starts as m/√(2π); between point masses and bernoulli(e^−t) it is e^−t."""
    power = sr.sweep(*SHIFTED, m="1e-6..1:log", bounds=False).rate()
    assert (power.slope, power.constant) == pytest.approx((1, 1 / math.sqrt(2 * math.pi)), rel=1e-4)
    assert (
        str(sr.sweep("bernoulli(0)", "bernoulli(exp(-2*t)/4)", t="1..9", bounds=False).rate())
        == "0.25·exp(-2·t)"
    )
    assert sr.sweep(*SHIFTED, m="-3..3", bounds=False).rate("distance").slope < 0
    assert sr.sweep("poisson(m)", "normal", m="1..9", bounds=False).rate() is None


def test_several_parameters_and_metrics():
    result = sr.sweep(
        "normal(0, s)", "normal(m, s)", ["kl", "wasserstein"], m="1..8:4:log", s=[1, 2], bounds=False
    )
    frame = pd.DataFrame(result.columns)
    assert list(frame) == ["s", "m", "metric", "distance", "reason"]
    assert (len(frame), frame.m.dtype.kind) == (16, "i")
    assert (
        frame.distance.tolist()
        == np.where(frame.metric == "kl", (frame.m / frame.s) ** 2 / 2, frame.m).tolist()
    )
    assert str(result.rate(s=2)) == "0.125·m^2.00"
    assert result.rate(metric="wasserstein", s=1).slope == pytest.approx(1)
    with pytest.raises(sr.InputError, match="Name a value for: s"):
        result.rate()


def test_a_parameter_may_have_the_name_of_a_column_or_an_argument():
    result = sr.sweep("uniform(0, upper)", "uniform(0, p)", upper=[2, 4], p=1, bounds="le-cam")
    assert (result.columns["upper_"], result.columns["distance"]) == ([2, 4], [0.5, 0.75])


def test_a_failed_point_is_marked_and_the_rest_go_on():
    result = run("sweep", *RARE, "n=2,3,4", "--csv", "--bound", "le-cam")
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert [bool(row["distance"]) for row in rows] == [False, True, True]
    assert "p must be" in rows[0]["reason"]
    assert (rows[0]["upper"], result.exit_code, result.stderr) == ("", 1, "Error: 1 row failed.\n")
    assert "failed: binomial: p must be" in run("sweep", *RARE, "n=2,3", "--no-bounds").stdout


@pytest.mark.parametrize("name", ["rows.csv", "rows.json"])
def test_an_interruption_loses_no_finished_row(tmp_path, monkeypatch, name):
    compute, file = Job.__call__, tmp_path / name

    def until_three(job, point):
        if point["m"] == 3:
            assert "0.682689492137" in file.read_text()
            raise KeyboardInterrupt
        return compute(job, point)

    monkeypatch.setattr(Job, "__call__", until_three)
    with pytest.raises(KeyboardInterrupt):
        sr.sweep(*SHIFTED, m=range(1, 10**7), bounds=False, output=file)
    rows = (
        json.loads(file.read_text())["rows"]
        if name.endswith("json")
        else csv.DictReader(file.read_text().split())
    )
    assert [row["m"] for row in rows] == ["1", "2"]


def test_json_has_decimal_strings_and_the_rates():
    found = json.loads(run("sweep", *SHIFTED, "m=1/3,1,3", "--metric", "kl", "--no-bounds", "--json").stdout)
    assert found["rows"][0] == {
        "m": "0.33333333333333333",
        "metric": "kl",
        "distance": "0.0555555555556",
        "reason": None,
    }
    assert [(rate["constant"], rate["slope"]) for rate in found["rates"]] == [("0.5", "2")]


def test_text_from_a_plugin_stays_text(tmp_path, monkeypatch):
    def refuse(*arguments):
        raise sr.ComputationError("=<b>\x1b[2J")

    monkeypatch.setattr("steinreg.sweeps.question.Question.compare", refuse)
    result = sr.sweep(*SHIFTED, m=1, output=tmp_path / "a.csv")
    assert pd.read_csv(tmp_path / "a.csv").reason[0].startswith("'=")
    assert "=&lt;b&gt;" in result._repr_html_()
    assert "[2J" in run("sweep", *SHIFTED, "m=1").stdout


def test_the_progress_bar_is_for_terminals_only(capsys, monkeypatch):
    sr.sweep(*SHIFTED, m="1..2:3", bounds=False)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    sr.sweep(*SHIFTED, m="1..2:3", bounds=False)
    assert "3/3" in capsys.readouterr().err


def test_results_are_tables_in_notebooks():
    assert sr.sweep(*SHIFTED, m="1..2:100", bounds=False)._repr_html_().count("<tr>") == 62
    for result in (sr.compare("normal", "normal(1, 1)"), sr.lecam_test("normal", "normal(1, 1)")):
        assert ">0.382924922548</t" in result._repr_html_()
    assert (
        "m = 3</b>"
        in sr.solve(*SHIFTED, "wasserstein", tolerance=3, high=9, whole=True, greatest=True)._repr_html_()
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["normal", "cauchy"], "Neither distribution has a free parameter"),
        ([*SHIFTED, "x=1..2"], "'x' is no free parameter"),
        (["normal(a, b)", "cauchy", "a=1"], "'b' needs values"),
        (["bernoulli(p)", "bernoulli(0.5)"], "'p' needs values"),
        ([*SHIFTED, "m"], "with its values"),
        ([*SHIFTED, "m=1", "m=2"], "once"),
        ([*SHIFTED, "m=0..1:log"], "positive ends"),
        ([*SHIFTED, "m=1..2:lag"], "Cannot read the range"),
        ([*SHIFTED, "m=1:10:2"], "Cannot read the range"),
        ([*SHIFTED, "m=1..2:0.1"], "number of points"),
        ([*SHIFTED, "m=1..inf"], "finite"),
        ([*SHIFTED, "m=1..2:1e30"], "at most 10,000,000"),
        (["normal(a, b)", "cauchy", "a=1..2:4000", "b=1..2:4000"], "at most 10,000,000"),
        ([*SHIFTED, "--bound", "pinsker"], "Unknown tv bound"),
        ([*SHIFTED, "--jobs", "0"], "number of jobs"),
        ([*SHIFTED, "--output", "rows.xls"], "end its name in"),
        ([*SHIFTED, "--output", "nowhere/rows.csv"], "Cannot write"),
        ([*SHIFTED, "--csv", "--json"], "not both"),
    ],
)
def test_bad_input(arguments, message):
    result = run("sweep", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
