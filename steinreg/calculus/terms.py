"""A function of x as a graph of operations. Running ordinary code on the term `X` records one."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable
from contextvars import ContextVar
from decimal import Decimal
from fractions import Fraction
from typing import Any, NoReturn

import numpy as np

from steinreg.core.exact import to_exact
from steinreg.core.expression import PI, E, Exact, Expression, combine, is_infinite
from steinreg.core.value import Value

FLOAT_DIGITS = 15
_MEANT_DIGITS = 12
"""A float that prints with more digits than this was not typed, but computed and rounded."""
_MOST_DEPTH = 200

choose_branch: ContextVar[Callable[[Term], bool]] = ContextVar("choose_branch")
"""What answers an `if` on a term while a callable is being recorded."""


class Unrecordable(BaseException):
    """The code needs an actual number. Not an `Exception`, so that its own `except` cannot swallow this."""


def _binary(build: Callable[[Term, Term], Term]) -> tuple[Any, Any]:
    def direct(self: Term, other: object) -> Term:
        return build(self, term(other)) if is_scalar(other) else NotImplemented

    def reflected(self: Term, other: object) -> Term:
        return build(term(other), self) if is_scalar(other) else NotImplemented

    return direct, reflected


def _arithmetic(operation: str) -> tuple[Any, Any]:
    def build(left: Term, right: Term) -> Term:
        if left.known is not None and right.known is not None and (operation != "/" or right.known):
            return constant(combine(operation, left.known, right.known))
        return Term(operation, (left, right))

    return _binary(build)


def _comparison(*outcomes: int) -> Any:
    """A comparison that is true, or 1, for these signs of left − right."""

    def build(left: Term, right: Term) -> Term:
        below, tie, above = (ONE if sign in outcomes else ZERO for sign in (-1, 0, 1))
        if right.operation == "constant" and is_infinite(right.detail):
            return below if right.detail > 0 else above
        return choose(left - right, below, tie, above)

    return _binary(build)[0]


def _power(base: Term, exponent: Term) -> Term:
    if getattr(exponent.known, "denominator", None) == 1:
        return Term("whole_power", (base,), int(exponent.known))
    if base.known is not None and base.known < 0:
        alternating = (1 - 2 * (exponent % 2)) * _power(-base, exponent)
        return choose(exponent % 1, UNDEFINED, alternating, UNDEFINED)
    return Term("power", (base, exponent))


class Term:
    """`operation` on `operands`. Any operation that `evaluation` does not list is a function of the arithmetic."""

    def __init__(self, operation: str, operands: tuple[Term, ...] = (), detail: Any = None) -> None:
        self.operation, self.operands, self.detail = operation, operands, detail
        self.depth: int = 1 + max((operand.depth for operand in operands), default=0)
        self.known: Exact = None
        """The value of a finite constant that is meant exactly; None for any other term."""
        self.rounded_to: int | None = None
        """How many digits a constant has, if it is the rounded result of some other computation."""
        self.kept: dict[object, Any] = {}
        if self.depth > _MOST_DEPTH and choose_branch.get(False):
            raise Unrecordable

    __add__, __radd__ = _arithmetic("+")
    __sub__, __rsub__ = _arithmetic("-")
    __mul__, __rmul__ = _arithmetic("*")
    __truediv__, __rtruediv__ = _arithmetic("/")
    __pow__, __rpow__ = _binary(_power)
    __floordiv__, __rfloordiv__ = _binary(lambda a, b: (a / b).__floor__())
    __mod__, __rmod__ = _binary(lambda a, b: a - b * (a // b))
    __and__, __rand__ = _binary(lambda a, b: a.as_flag() * b.as_flag())
    __or__, __ror__ = _binary(lambda a, b: ~(~a & ~b))
    __lt__, __le__, __eq__ = _comparison(-1), _comparison(-1, 0), _comparison(0)
    __gt__, __ge__, __ne__ = _comparison(1), _comparison(0, 1), _comparison(-1, 1)
    __hash__ = None  # type: ignore[assignment]

    def __neg__(self) -> Term:
        return Term("neg", (self,)) if self.known is None else constant(-self.known)

    def __pos__(self) -> Term:
        return self

    def __abs__(self) -> Term:
        return choose(self, -self, self, self)

    def __invert__(self) -> Term:
        return term(1 - self.as_flag())

    def __floor__(self) -> Term:
        return Term("floor", (self,))

    def __ceil__(self) -> Term:
        return -(-self).__floor__()

    def as_flag(self) -> Term:
        """This term, which must be the outcome of comparisons: the bits of a number are not recorded."""
        if not self._is_flag():
            raise Unrecordable
        return self

    def _is_flag(self) -> bool:
        if self.operation == "-":
            return self.operands[0].known == 1 and self.operands[1]._is_flag()
        parts = {"choose": self.operands[1:], "*": self.operands}.get(self.operation)
        return self.known in (0, 1) if parts is None else all(part._is_flag() for part in parts)

    def __bool__(self) -> bool:
        if self.known is not None:
            return bool(self.known)
        return choose_branch.get()(self)

    def __int__(self) -> int:
        return int(bool(self.as_flag()))

    def __float__(self) -> float:
        return float(int(self))

    __index__ = __int__

    def __str__(self) -> NoReturn:
        raise Unrecordable

    def astype(self, kind: object) -> Term:
        return self.as_flag() if np.dtype(kind).kind != "f" else self  # type: ignore[call-overload]

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        from steinreg.calculus.vocabulary import on_terms

        if method != "__call__" or options:
            raise Unrecordable
        return on_terms(ufunc, inputs)

    def shifted(self, by: Exact) -> Term:
        """x ↦ f(x + by)."""
        return Term("shift", (self,), by) if by and self.operation != "constant" else self

    @property
    def slope(self) -> Term:
        return ZERO if self.operation == "constant" else ONE if self is X else Term("slope", (self,))


def choose(switch: Term, negative: Term, zero: Term, positive: Term) -> Term:
    """One of three terms, by the sign of the switch."""
    if switch.known is not None:
        return negative if switch.known < 0 else positive if switch.known else zero
    return Term("choose", (switch, negative, zero, positive))


def select(condition: Term, true: Term, false: Term) -> Term:
    """`true if condition else false`."""
    if condition.operation != "choose" or any(branch.known is None for branch in condition.operands[1:]):
        return choose(condition, true, false, true)
    switch, *branches = condition.operands
    return choose(switch, *(true if branch.known else false for branch in branches))


def constant(value: Exact, rounded_to: int | None = None) -> Term:
    made = Term("constant", detail=value)
    made.rounded_to = rounded_to
    made.known = value if rounded_to is None and type(value) is not float else None
    return made


def is_scalar(value: object) -> bool:
    kinds = Term | numbers.Real | np.bool_ | Decimal | Value | Expression
    return isinstance(value, kinds) or hasattr(value, "_mpf_")


def term(value: Any) -> Term:
    """A term or any kind of number, as a term. A float means the decimal that it prints as."""
    if isinstance(value, Term):
        return value
    if isinstance(value, float | np.floating):
        return _from_float(float(value))
    if hasattr(value, "_mpf_"):
        return _from_mpmath(value)
    if isinstance(value, Value) and value.text.lstrip("-") not in ("0", "1", "inf"):
        return constant(to_exact(value), len(value.decimal.as_tuple().digits))
    return constant(to_exact(int(value) if isinstance(value, np.bool_) else value))


def _from_float(value: float) -> Term:
    if not math.isfinite(value):
        return constant(value)
    if value in NAMED_FLOATS:
        return constant(NAMED_FLOATS[value])
    meant = float(f"{value:.{_MEANT_DIGITS}g}") == value
    return constant(to_exact(value), None if meant else FLOAT_DIGITS)


def _from_mpmath(value: Any) -> Term:
    context = value.context
    if value is context.pi or value is context.e:
        return constant(PI if value is context.pi else E)
    _, mantissa, _, bits = value._mpf_
    if not mantissa:
        return _from_float(float(value))
    # Its precision is not recorded, but a rounded number fills nearly all of the precision that made it.
    if bits <= min(context.prec, 53) * 3 // 4:
        return constant(to_exact(value))
    digits = int((bits - 1) * math.log10(2))
    short = Fraction(context.nstr(value, min(_MEANT_DIGITS, digits * 3 // 4 + 1)))
    if abs(short - to_exact(value)) * 2**bits <= abs(short):
        return constant(short)
    return constant(to_exact(value), digits)


NAMED_FLOATS = {math.pi: PI, math.e: E, math.tau: 2 * PI}
X = Term("x")
ZERO, ONE, UNDEFINED = constant(Fraction(0)), constant(Fraction(1)), constant(math.nan)
