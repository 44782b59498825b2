import json
import pickle
import re
import sys
from pathlib import Path

import attrs
import pytest

import steinreg as sr
from helpers import run
from steinreg.core import hookspecs

FAMILY = """
import attrs, steinreg as sr

@attrs.frozen
class Ramp(sr.Family):
    name = "ramp"

    def support(self):
        return sr.interval(0, 1)

    def log_density(self, x, m):
        return m.log(2 * x)

@sr.hookimpl
def steinreg_families():
    return [Ramp]
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a package with an entry point where the default registry will find it."""
    names = []

    def put(name, source, entry=None):
        (tmp_path / f"{name}.py").write_text(source)
        (info := tmp_path / f"{name}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[steinreg]\n{entry or f'{name} = {name}'}\n")
        monkeypatch.syspath_prepend(tmp_path)
        sr.default_registry.cache_clear()
        names.append(name)

    yield put
    sr.default_registry.cache_clear()
    for name in names:
        sys.modules.pop(name, None)


def errors():
    listed = json.loads(run("list", "plugins", "--json").stdout)
    return {plugin["package"]: plugin["error"] for plugin in listed if plugin["error"]}


@pytest.mark.parametrize("entry", ["good = good", "good = good:Ramp"])
def test_an_installed_plugin_is_listed_and_used(install, entry):
    install("good", FAMILY, entry)
    listed = json.loads(run("list", "families", "--json").stdout)
    assert [family["plugin"] for family in listed if family["name"] == "ramp"] == ["good"]
    assert sr.distance("ramp", "uniform") == 0.25


OTHER = FAMILY.replace('"ramp"', '"other"')
HOOK = "\n@sr.hookimpl\ndef steinreg_"


@pytest.mark.parametrize(
    ("source", "entry", "message"),
    [
        ("import absent_module", None, "ModuleNotFoundError"),
        ("def broken(:", None, "SyntaxError"),
        ("raise SystemExit(3)", None, "SystemExit"),
        (OTHER, "bad = bad:absent", "AttributeError"),
        (OTHER, "continuous = bad", "'continuous' is already registered"),
        (OTHER.replace("@sr.hookimpl", ""), None, "implements no hook"),
        (OTHER.replace("steinreg_families", "steinreg_family"), None, "unknown hook 'steinreg_family'"),
        (OTHER.replace("families()", "families(extra)"), None, "extra"),
        (OTHER.replace("[Ramp]", "[Ramp, 1 / 0]"), None, "ZeroDivisionError"),
        (OTHER.replace("[Ramp]", "[Ramp, int]"), None, "not an attrs class"),
        (OTHER.replace("[Ramp]", "[Ramp, Ramp]"), None, "'other' is already registered by the plugin 'bad'"),
        (OTHER.replace("def log_density", "def density"), None, "does not define log_density"),
        (OTHER.replace("name =", "name: str ="), None, "with no annotation"),
        (OTHER.replace('"other"', '"other"; aliases = ("x")'), None, "must be a tuple"),
        (
            OTHER.replace('"other"', '"Normal"'),
            None,
            "'normal' is already registered by the plugin 'continuous'",
        ),
        (OTHER.replace('"other"', '"other"; aliases = ("pois",)'), None, "'pois' is already registered"),
        (OTHER + HOOK + "settings(): return [sr.Setting('new')]", None, "has no steinreg_operator"),
        (
            OTHER + HOOK + "bounds(): return [sr.BoundMethod('score', ('tv',), print)]",
            None,
            "the bound 'score'",
        ),
        (OTHER + HOOK + "bounds(): return [sr.BoundMethod('new', 'tv', print)]", None, "must be a tuple"),
    ],
    ids=lambda _: "",
)
def test_a_broken_or_clashing_plugin_is_named_and_the_rest_work(install, source, entry, message):
    install("bad", source, entry)
    install("good", FAMILY)
    assert list(errors()) == ["bad"]
    assert message in errors()["bad"]
    assert sr.distance("ramp", "uniform") == 0.25
    with pytest.raises(sr.InputError, match="A plugin failed to load"):
        sr.distribution("other")


def test_check_fails_for_a_broken_plugin_only_if_it_is_asked_about(install):
    install("bad", "import absent_module")
    assert run("check", "forward").exit_code == 0
    result = run("check", "bad")
    assert (result.exit_code, "ModuleNotFoundError" in result.stdout) == (1, True)
    assert "ModuleNotFoundError" in run("list", "plugins").stdout


def test_a_hook_that_crashes_later_is_set_aside(install):
    install("bad", FAMILY + HOOK + "density(family): raise KeyError('slip')")
    with pytest.warns(UserWarning, match="'bad' is set aside"):
        assert sr.distance("triangular(0, 1, 1)", "ramp") == 0
    assert errors() == {"bad": "steinreg_density raised KeyError: 'slip'"}


@attrs.frozen
class Slope(sr.Family):
    name = "slope"

    def support(self):
        return sr.interval(0, 1)

    def log_density(self, x, m):
        return m.log(3 * m.square(x))


def test_registries_are_independent_and_can_be_pickled():
    registry = sr.Registry()
    assert registry.register(Slope) is Slope
    slope = pickle.loads(pickle.dumps(sr.distribution("slope", registry=registry)))
    assert sr.distance(slope, "beta(3, 1)") == sr.distance(slope, "slope") == 0
    assert "slope" not in sr.default_registry().families
    assert "normal" not in sr.Registry(discover=False).families


@pytest.mark.usefixtures("install")
def test_a_notebook_cell_can_be_run_again():
    sr.default_registry.cache_clear()
    cell = FAMILY.replace("@attrs", "@sr.register\n@attrs")
    exec(cell, {"__name__": "notebook"})
    exec(cell.replace("2 * x", "2 - 2 * x"), {"__name__": "notebook"})
    assert sr.distribution("ramp").cdf(0.5) == 0.75
    with pytest.raises(sr.PluginError, match="already registered"):
        exec(cell.replace("Ramp", "Rival"), {"__name__": "notebook"})
    assert sr.distribution("ramp").cdf(0.5) == 0.75


def test_the_reference_has_every_hook_and_function():
    page = (Path(__file__).parents[2] / "docs" / "hooks.md").read_text(encoding="utf-8")
    hooks = [name for name in vars(hookspecs) if name.startswith("steinreg_")]
    functions = [name for name in vars(sr.Arithmetic) if not name.startswith("_")]
    assert [name for name in hooks + functions if not re.search(rf"`{name}[`(]", page)] == []
