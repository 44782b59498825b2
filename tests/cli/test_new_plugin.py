import runpy
import tomllib
from pathlib import Path

import pytest

import steinreg as sr
from helpers import assert_digits, mp, run


def test_the_generated_plugin_passes_the_kit(tmp_path, monkeypatch):
    assert run("new-plugin", tmp_path / "Steinreg-Waits").exit_code == 0
    monkeypatch.syspath_prepend(tmp_path / "Steinreg-Waits" / "src")
    runpy.run_path(tmp_path / "Steinreg-Waits" / "tests" / "test_waits.py")["test_conforms"]()


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("a b.c", "a_b_c"),
        ("normal", "my_normal"),
        ("2nd", "my_2nd"),
        ("class", "my_class"),
        ("steinreg", "custom"),
    ],
)
def test_names_are_valid_and_clash_with_nothing(tmp_path, folder, name):
    run("new-plugin", tmp_path / folder)
    project = tomllib.loads((tmp_path / folder / "pyproject.toml").read_text())["project"]
    assert project["entry-points"] == {"steinreg": {name: f"steinreg_{name}"}}
    assert (
        runpy.run_path(tmp_path / folder / "src" / f"steinreg_{name}" / "__init__.py")["Example"].name == name
    )


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    for target in (tmp_path, tmp_path / "README.md", tmp_path / "README.md" / "below"):
        assert run("new-plugin", target).exit_code == 2
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("README.md", "mine")]


def test_the_example_package_needs_no_normalising_constant():
    source = Path(__file__).parents[2] / "plugins" / "steinreg_cmp" / "steinreg_cmp.py"
    registry = sr.Registry(discover=False)
    registry.register(runpy.run_path(source)["ConwayMaxwellPoisson"])
    # With nu = 2 the constant is a Bessel function.
    assert_digits(sr.distribution("cmp(9, 2)", registry=registry).density(0, 30), 1 / mp.besseli(0, 6), 30)
