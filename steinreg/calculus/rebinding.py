"""A copy of a user's function in which `math.exp`, `np.pi`, `mpmath.erf` and the like accept terms.

Those functions turn their argument into a float, or round to a global precision. The copy has the same code,
and sees stand-ins for them; the original and the libraries are left as they are.
"""

from __future__ import annotations

import builtins
import math
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from steinreg.calculus.terms import NAMED_FLOATS, Term, is_scalar, term
from steinreg.calculus.vocabulary import FUNCTIONS, in_mpmath

_LIBRARIES = {"math", "numpy", "scipy", "mpmath"}
_NOT_USERS = {*_LIBRARIES, "steinreg", "sympy", *sys.stdlib_module_names}
_BUILTINS = ("max", "min", "float")
_WHOLE_ON_NUMBERS = {*_BUILTINS, "floor", "ceil", "factorial", "where", "abs", "absolute", "sign"}
"""Functions that lose nothing on plain numbers, and whose result may be wanted as an index."""


def rebound(thing: Any, copies: dict[int, Any] | None = None) -> Any:
    """The stand-in for anything that a function refers to. Most things stand for themselves."""
    copies = {} if copies is None else copies
    if id(thing) in copies:
        return copies[id(thing)]
    if type(thing) is float and thing in NAMED_FLOATS:
        return term(thing)
    if _is_mpmath_context(thing) or (
        isinstance(thing, ModuleType) and _package(thing.__name__) in _LIBRARIES
    ):
        return _Library(thing)
    if not callable(thing):
        return thing
    if (name := _mpmath_name(thing)) is not None:
        return _stand_in(thing, name, from_mpmath=True)
    if (name := _library_name(thing)) is not None:
        return _stand_in(thing, name, from_mpmath=False)
    if isinstance(thing, partial):
        return partial(rebound(thing.func, copies), *thing.args, **thing.keywords)
    if isinstance(thing, MethodType):
        return MethodType(rebound(thing.__func__, copies), thing.__self__)
    if isinstance(thing, FunctionType) and _package(thing.__module__ or "") not in _NOT_USERS - {"__main__"}:
        return _copy(thing, copies)
    return thing


def _package(module: str) -> str:
    return module.partition(".")[0]


def _copy(function: FunctionType, copies: dict[int, Any]) -> FunctionType:
    cells = tuple(CellType() for _ in function.__closure__ or ())
    names = dict(function.__globals__)
    copy = copies[id(function)] = FunctionType(function.__code__, names, function.__name__, None, cells)
    for name in _names_in(function.__code__):
        if name in names or name in _BUILTINS:
            names[name] = rebound(names.get(name, getattr(builtins, name, None)), copies)
    for cell, original in zip(cells, function.__closure__ or (), strict=True):
        # A cell is empty while its variable has no value yet.
        with suppress(ValueError):
            cell.cell_contents = rebound(original.cell_contents, copies)
    copy.__defaults__ = tuple(rebound(value, copies) for value in function.__defaults__ or ())
    copy.__kwdefaults__ = {
        key: rebound(value, copies) for key, value in (function.__kwdefaults__ or {}).items()
    }
    return copy


def _names_in(code: CodeType) -> set[str]:
    return set(code.co_names).union(
        *(_names_in(inner) for inner in code.co_consts if isinstance(inner, CodeType))
    )


class _Library:
    def __init__(self, library: Any) -> None:
        self._library = library

    def __getattr__(self, name: str) -> Any:
        if self._library is np and name in ("asarray", "array"):
            return lambda x, *rest, **named: (
                x if isinstance(x, Term) else getattr(np, name)(x, *rest, **named)
            )
        return rebound(getattr(self._library, name))


def _is_mpmath_context(thing: object) -> bool:
    return type(thing).__name__ == "MPContext"


def _mpmath_name(function: Any) -> str | None:
    """The name of a function of any mpmath context. Most are closures or methods that do not know their own."""
    if hasattr(function, "_mpf_") or _package(getattr(function, "__module__", None) or "") != "mpmath":
        return None
    if isinstance(function, type):
        return "mpf" if function.__name__ == "mpf" else None
    held = [cell.cell_contents for cell in getattr(function, "__closure__", None) or ()]
    for context in filter(_is_mpmath_context, held):
        return next((name for name, own in vars(context).items() if own is function), None)
    if not _is_mpmath_context(context := getattr(function, "__self__", None)):
        return None
    names = (getattr(each, "__name__", "") for each in (function, *held))
    return next((name for name in names if hasattr(context, name)), None)


def _library_name(function: Any) -> str | None:
    name = getattr(function, "__name__", None)
    if not isinstance(name, str) or name not in FUNCTIONS:
        return None
    homes = (math, np, builtins) if name in _BUILTINS else (math, np)
    return (
        name
        if isinstance(function, np.ufunc) or any(getattr(h, name, None) is function for h in homes)
        else None
    )


def _stand_in(function: Any, name: str, *, from_mpmath: bool) -> Callable[..., Any]:
    def stand_in(*arguments: Any, **options: Any) -> Any:
        varies = any(isinstance(argument, Term) for argument in arguments)
        if name == "mpf" and len(arguments) == 1 and isinstance(arguments[0], str):
            return term(arguments[0])
        if all(map(is_scalar, arguments)) and (varies or name not in _WHOLE_ON_NUMBERS):
            if name in FUNCTIONS and not options:
                return FUNCTIONS[name](*map(term, arguments))
            if from_mpmath and varies:
                return in_mpmath(name, arguments, options)
        return function(*arguments, **options)

    # NumPy reads this to see which type is meant by `float`, as in `astype(float)`.
    stand_in.dtype = np.dtype(float)  # type: ignore[attr-defined]
    return stand_in
