"""How a result shows itself in a notebook or when printed, without importing the layer that draws it."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any


def html_from(table: str) -> Callable[[Any], str]:
    """A `_repr_html_` method from a function of `steinreg.render`, named as in "comparison:comparison_table"."""
    return lambda result: _table(table, result)._repr_html_()


def text_from(table: str) -> Callable[[Any], str]:
    """A `__str__` method, likewise."""
    return lambda result: str(_table(table, result))


def _table(name: str, result: object) -> Any:
    return resolve_name(f"steinreg.render.{name}")(result)
