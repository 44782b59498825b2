import importlib
import sys

import pytest

import steinreg as sr
from steinreg.plots.figure import figure

BROKEN_MATHEMATICS = r"cost in $ \nonsense{ or $"


def test_text_is_literal_but_log_ticks_are_mathematics(tmp_path):
    with figure(tmp_path / "a.png") as (plot, [panel]):
        panel.loglog([1, 1e4], [1, 1e-4], label=BROKEN_MATHEMATICS)
        panel.set(title=BROKEN_MATHEMATICS, xlabel=BROKEN_MATHEMATICS)
        panel.legend()
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert all(label.get_parse_math() for label in panel.get_xticklabels())
    assert plot._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("name", "message"), [("a.doc", "format"), ("a", "format"), ("no/a.png", "no directory")]
)
def test_a_bad_destination_is_refused_before_drawing(tmp_path, name, message):
    with pytest.raises(sr.InputError, match=message), figure(tmp_path / name):
        pytest.fail("the block ran")


def test_missing_matplotlib_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.delitem(sys.modules, "steinreg.plots")
    monkeypatch.setattr(sr, "plots", sr.plots)
    plot_laws = importlib.import_module("steinreg.plots").plot_laws
    with pytest.raises(sr.InputError, match="extra 'plot': pip install matplotlib"):
        plot_laws("normal", "cauchy")
