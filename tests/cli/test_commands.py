import errno
import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import steinreg as sr
from helpers import assert_digits, mp, run
from steinreg.cli import main
from steinreg.render.comparison import comparison_table
from steinreg.render.table import drawn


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


def test_a_long_reason_is_given_once():
    pair = "sum_of(uniform(-1, 1), n=3000)", "normal(0, sqrt(1000))"
    for command in ["compare"], ["compare", "--all"], ["distance"]:
        assert run(*command, *pair).output.count("out of reach") == 1


def test_a_narrow_terminal_wraps_words_before_it_breaks_a_number():
    result = sr.compare("normal", "student_t(5)", digits=30)
    text = drawn([comparison_table(result)], 80)
    assert str(result.distance) in text and str(result.upper) in text
    assert max(map(len, text.splitlines())) <= 80


def test_no_summary_is_cut_short():
    assert "...\n" not in run("--help").stdout.partition("Commands:")[2]


def test_list_leads_with_the_ordinary_families():
    text = run("list", "families").stdout
    assert text.index("  normal(") < text.index("  poisson(") < text.index("  affine(")


def test_show_takes_a_bare_family():
    assert json.loads(run("show", "beta", "--json").stdout)["distribution"] == "beta(a=a, b=b)"


def test_data_are_named_alike_everywhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text("x,w\n0,1\n3,2\n")
    for data in "@a.csv:x:w", "0,3,3", "[0, 3, 3]":
        found = json.loads(run("distance", data, "finite([0])", "--metric", "wasserstein", "--json").stdout)
        assert_digits(found["results"][0]["distance"], 2, 12)
        found = json.loads(run("test", "normal", "normal(1)", "--data", data, "--json").stdout)
        assert (found["decision"]["ball"]["n"], found["decision"]["ball"]["statistic"]) == ("3", "2")


def test_a_refused_sweep_leaves_the_old_file(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "joblib", None)
    (old := tmp_path / "a.csv").write_text("x\n1\n2\n")
    for arguments in [f"@{old}"], ["normal", "--jobs", 2]:
        assert run("sweep", "normal(m)", *arguments, "m=1,2", "--output", old).exit_code == 2
        assert old.read_text() == "x\n1\n2\n"


def test_a_narrow_encoding_costs_only_symbols():
    result = CliRunner(charset="ascii").invoke(
        main, ["sweep", "normal", "normal(μ)", "μ=0", "--csv", "--no-bounds"]
    )
    assert result.stdout.split() == ["?,metric,distance,reason", "0,tv,0,"]


def test_output_that_cannot_be_written_gives_a_message(monkeypatch):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("builtins.print", full)
    result = run("list")
    assert (result.exit_code, result.stderr) == (2, "Error: No space left on device.\n")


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
        (["distance", __file__, "normal"], "Put @ before"),
        (["test", "normal", "normal(1)", "--n", "1e400"], "at most 10^100"),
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
