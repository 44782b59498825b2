"""Expressions as text and as LaTeX, with g′(x) for a derivative and sets as they are usually written."""

from __future__ import annotations

from typing import Any

from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter


class _Text(StrPrinter):  # type: ignore[misc]
    def _print_Derivative(self, derivative: Any) -> str:
        return f"{derivative.expr.func}'({self._print(derivative.variables[0])})"

    def _print_Interval(self, interval: Any) -> str:
        return f"({self._print(interval.start)}, {self._print(interval.end)})"

    def _print_Range(self, run: Any) -> str:
        last = "" if run.stop.is_infinite else f", {self._print(run.stop - 1)}"
        return f"{{{self._print(run.start)}, …{last}}}"

    def _print_Infinity(self, _: Any) -> str:
        return "inf"

    def _print_NegativeInfinity(self, _: Any) -> str:
        return "-inf"


class _Latex(LatexPrinter):  # type: ignore[misc]
    def _print_Derivative(self, derivative: Any) -> str:
        return rf"{derivative.expr.func}'{{\left({self._print(derivative.variables[0])} \right)}}"

    def _print_Range(self, run: Any) -> str:
        last = "" if run.stop.is_infinite else f", {self._print(run.stop - 1)}"
        return rf"\left\{{{self._print(run.start)}, \ldots{last}\right\}}"


def printed(expression: Any, *, latex: bool = False) -> str:
    return str((_Latex() if latex else _Text()).doprint(expression))
