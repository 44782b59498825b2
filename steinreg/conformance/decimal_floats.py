"""A formula run with each Python float read as the decimal that it prints as.

Every other arithmetic reads a float as binary. The two agree on 0.5, but not on `1 / 3` or `math.pi`.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from steinreg.core.exact import to_exact
from steinreg.core.expression import is_infinite
from steinreg.core.family import Number


class DecimalFloats:
    """Stands in for an arithmetic, and notes each float that is not the decimal it looks like."""

    def __init__(self, base: Any, leaked: list[float]) -> None:
        self._base, self.leaked = base, leaked

    def wrap(self, value: Number) -> Number:
        return _Wrapped(value, self)

    def unwrap(self, value: Any) -> Number:
        if isinstance(value, float) and not is_infinite(value) and (decimal := to_exact(value)) != value:
            self.leaked.append(float(value))
            return self._base.number(decimal)
        return value.value if isinstance(value, _Wrapped) else value

    def apply(self, function: Callable[..., Number], *arguments: Number) -> Number:
        return self.wrap(function(*map(self.unwrap, arguments)))

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._base, name)
        return (lambda *arguments: self.apply(member, *arguments)) if callable(member) else self.wrap(member)

    def derivative(self, f: Callable[..., Number], x: Number) -> Number:
        def unwrapped(z: Number, duals: Any) -> Number:
            inner = DecimalFloats(duals, self.leaked)
            return inner.unwrap(f(inner.wrap(z), inner))

        return self.apply(self._base.derivative, unwrapped, x)


def _operation(function: Callable[..., Number], *, reflected: bool = False) -> Any:
    return lambda self, *other: self.m.apply(function, *((*other, self) if reflected else (self, *other)))


class _Wrapped:
    __array_ufunc__ = None

    def __init__(self, value: Number, m: DecimalFloats) -> None:
        self.value, self.m = value, m

    _BINARY = operator.add, operator.sub, operator.mul, operator.truediv, operator.pow
    __add__, __sub__, __mul__, __truediv__, __pow__ = map(_operation, _BINARY)
    __radd__, __rsub__, __rmul__, __rtruediv__, __rpow__ = (_operation(f, reflected=True) for f in _BINARY)
    __neg__, __abs__ = _operation(operator.neg), _operation(operator.abs)
