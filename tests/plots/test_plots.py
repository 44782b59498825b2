import math

import numpy as np
import pytest
from scipy import stats

import steinreg as sr
from helpers import run


def shaded(panel):
    return [(patch.get_x(), patch.get_x() + patch.get_width()) for patch in panel.patches]


def lines(panel):
    return {line.get_label().split(" ≈")[0]: line.get_xydata().T for line in panel.lines}


def test_two_densities_with_their_crossings_and_event():
    top, bottom = sr.plot_laws("normal(0, 2)", "normal").axes
    crossing = math.sqrt(8 * math.log(2) / 3)
    assert shaded(top) == [pytest.approx((-crossing, crossing))]
    assert top.lines[-1].get_xdata() == pytest.approx([-crossing, crossing])
    x, density = top.lines[0].get_data()
    assert density == pytest.approx(stats.norm.pdf(x, 0, 2))
    x, gap = bottom.lines[0].get_data()
    assert gap == pytest.approx(stats.norm.cdf(x, 0, 2) - stats.norm.cdf(x))


def test_the_event_on_a_lattice():
    top, _ = sr.plot_laws("poisson(4)", "poisson(3)").axes
    assert shaded(top) == [pytest.approx((max(-0.5, top.get_xlim()[0]), 3.5))]


@pytest.mark.parametrize(
    ("p", "q", "title"),
    [
        ("poisson(3)", "normal(3, 2)", "share no mass"),
        ("bernoulli(1)", "bernoulli(1)", "equal"),
        (np.random.default_rng(0).normal(size=500), "normal", "CDFs"),
    ],
)
def test_pairs_without_an_event(p, q, title):
    top, _ = sr.plot_laws(p, q).axes
    assert title in top.get_title("left")
    assert not shaded(top)


def test_bounds_are_labelled_outwards():
    result = sr.compare("normal", "normal(1, 1)", "hellinger")
    labels = [
        text.get_text() for text in sr.plot_laws("normal", "normal(1, 1)", comparisons=[result]).axes[1].texts
    ]
    assert labels[1] == f"{math.sqrt(-math.expm1(-1 / 8)):.3f}"
    assert float(labels[0].removeprefix("≥")) <= result.lower
    assert float(labels[2].removeprefix("≤")) >= result.upper


def test_a_law_out_of_reach_leaves_the_bounds():
    laws = "sum_of(uniform(-1, 1), n=2000)", "normal(0, sqrt(2000/3))"
    [panel] = sr.plot_laws(*laws, comparisons=[sr.compare(*laws)]).axes
    assert panel.lines[0].get_xdata() == pytest.approx([0.01])


def test_scores_and_kernels():
    scores, kernels = sr.plot_stein("student_t(5)", "cauchy").axes
    x, score = scores.lines[0].get_data()
    assert score == pytest.approx(-6 * x / (5 + x**2))
    [kernel] = kernels.lines
    assert kernel.get_ydata() == pytest.approx((x**2 + 5) / 4)
    x, score = sr.plot_stein("poisson(3)", setting="backward").axes[0].lines[0].get_data()
    assert score == pytest.approx(1 - x / 3)


def test_a_sweep_on_log_axes():
    result = sr.sweep("normal", "student_t(df)", df="10..1000:3:log", bounds="kernel-classical")
    [panel] = sr.plot_sweep(result).axes
    assert (panel.get_xscale(), panel.get_yscale()) == ("log", "log")
    df, bound = lines(panel)["kernel-classical"]
    assert bound == pytest.approx(4 / (df - 2))
    assert lines(panel)["distance"][1].tolist() == result.columns["distance"]


def test_a_sweep_over_two_parameters():
    result = sr.sweep("normal(0, s)", "normal(m, s)", ["tv", "kl"], m="1..3", s=[1, 2], bounds=False)
    m, kl = lines(sr.plot_sweep(result).axes[1])["s = 2: distance"]
    assert kl == pytest.approx(m**2 / 8)


def test_errors_against_n():
    [panel] = sr.plot_errors(sr.lecam_test("normal", "normal(1, 1)")).axes
    drawn, alpha = lines(panel), stats.norm.sf(0.5)
    n, error = drawn["type I"]
    assert error == pytest.approx(stats.binom.sf(np.floor(n * (alpha + 0.5) / 2), n, alpha), rel=0.01)
    assert "within 0.05 from n = 78" in drawn


@pytest.mark.parametrize(
    "arguments",
    [
        ["compare", "poisson(3)", "poisson(4)", "--metric", "kl", "--json"],
        ["sweep", "normal", "normal(m, 1)", "m=1,2", "--no-bounds"],
        ["show", "beta(2, 3)"],
        ["test", "normal", "normal(3, 1)"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_the_plot_option(tmp_path, arguments):
    assert run(*arguments, "--plot", tmp_path / "a.svg").exit_code == 0
    assert "<svg" in (tmp_path / "a.svg").read_text()


def test_what_cannot_be_drawn():
    with pytest.raises(sr.ComputationError, match="Shift or rescale"):
        sr.plot_laws("normal(1e20, 1)", "normal(1e20, 2)")
    with pytest.raises(sr.ComputationError, match="no positive"):
        sr.plot_sweep(sr.sweep("normal", "normal(m, 1)", m=0))
    with pytest.raises(sr.InputError, match="result of lecam_test"):
        sr.plot_errors("normal")
