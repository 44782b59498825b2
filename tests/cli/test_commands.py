import json
import subprocess
import sys

import pytest

from helpers import assert_digits, mp, run


def test_compare_prints_json_alone():
    result = run(
        "compare", "normal", "normal(1)", "--metric", "tv", "--metric", "kl", "--digits", 20, "--json"
    )
    report = json.loads(result.stdout)
    assert (report["p"], report["q"], report["digits"]) == (
        "normal(mu=0, sigma=1)",
        "normal(mu=1, sigma=1)",
        20,
    )
    tv, kl = report["results"]
    assert (tv["metric"], kl["metric"]) == ("tv", "kl")
    assert_digits(tv["distance"], mp.erf(1 / mp.sqrt(8)), 20)
    assert mp.mpf(tv["lower"]) <= mp.mpf(tv["distance"]) <= mp.mpf(tv["upper"])
    assert all((bound["value"] is None) != (bound["reason"] is None) for bound in tv["bounds"] + kl["bounds"])


def test_compare_says_why_a_bound_does_not_apply():
    assert "mean" in run("compare", "normal", "cauchy", "--metric", "tv").stdout


def test_list_names_each_familys_plugin():
    plugins = {row["name"]: row["plugin"] for row in json.loads(run("list", "families", "--json").stdout)}
    assert (plugins["normal"], plugins["poisson"]) == ("continuous", "discrete")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["compare", "nromal", "normal"], "'normal'"),
        (["distance", "normal(sgma=1)", "normal"], "'sigma'"),
        (["distance", "poisson(-1)", "normal"], "≥ 0"),
        (["distance", "normal", "cauchy", "--digits", "1001"], "1000"),
        (["distance", "normal", "cauchy", "--metric", "helinger"], "hellinger"),
        (["distance", "[bold]x[/bold]", "normal"], "[bold]x[/bold]"),
        (["compair"], "'compare'"),
    ],
)
def test_bad_input_exits_2_with_a_short_message(arguments, message):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert len(result.stderr) < 400


@pytest.mark.parametrize("arguments", [["list"], ["--help"]])
def test_starting_up_loads_no_numerical_library(arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "steinreg", *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "scipy", "mpmath"}
