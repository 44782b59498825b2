"""How a result shows itself in a notebook, without importing the layer that draws it."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any


def html_from(table: str) -> Callable[[Any], str]:
    """A `_repr_html_` method from a function of `steinreg.render`, named as in "comparison:comparison_table"."""
    return lambda result: resolve_name(f"steinreg.render.{table}")(result)._repr_html_()
