"""Exact numbers that are not rational, such as sqrt(10), and formulas in free parameters, such as 3/n."""

from __future__ import annotations

import decimal
import math
import operator
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

import attrs

from steinreg.core.errors import InputError, shorten
from steinreg.core.limits import MAX_EXPONENT

Exact: TypeAlias = Any
"""A Fraction, an int, an Expression or ±math.inf. They mix freely in arithmetic and comparisons."""

FUNCTIONS = ("sqrt", "exp", "log", "abs")
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
}
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "neg": 3, "**": 4}
_ATOMIC = 5
_MAX_BITS = 2**22
_MAX_DECIMAL_DIGITS = 2500
_LOG10_2 = math.log10(2)


def _binary(symbol: str, *, reflected: bool = False) -> Callable[[Expression, Any], Any]:
    def method(self: Expression, other: Any) -> Any:
        if not isinstance(other, int | float | Fraction | Expression):
            return NotImplemented
        return combine(symbol, other, self) if reflected else combine(symbol, self, other)

    return method


@attrs.frozen(eq=False, slots=False, repr=False)
class Expression:
    """A tree of operations on exact numbers. Without free parameters it orders like the number it is."""

    operation: str
    operands: tuple[Any, ...] = ()

    __add__, __radd__ = _binary("+"), _binary("+", reflected=True)
    __sub__, __rsub__ = _binary("-"), _binary("-", reflected=True)
    __mul__, __rmul__ = _binary("*"), _binary("*", reflected=True)
    __truediv__, __rtruediv__ = _binary("/"), _binary("/", reflected=True)
    __pow__, __rpow__ = _binary("**"), _binary("**", reflected=True)

    def __neg__(self) -> Expression:
        return Expression("neg", (self,))

    def __abs__(self) -> Expression:
        return Expression("abs", (self,))

    @cached_property
    def free(self) -> frozenset[str]:
        """The names of the free parameters."""
        if self.operation == "name":
            return frozenset(self.operands)
        return frozenset().union(*map(free_names, self.operands))

    @cached_property
    def approximation(self) -> Fraction:
        """A rational far closer than the expression's own digits could tell apart."""
        return _approximate(self, 2 * own_digits(self) + 60)

    def _order(self, other: Any) -> int:
        if is_infinite(other):
            return -1 if other > 0 else 1
        mine, theirs = self._rough, other._rough if isinstance(other, Expression) else other
        if abs(theirs) < 1e300 and abs(mine - float(theirs)) > 1e-14 * abs(mine) + 1e-300:
            return 1 if mine > theirs else -1
        # What is left when terms cancel exactly is rounding, which changes with the precision.
        digits = min(2 * (own_digits(self) + own_digits(other)) + 60, _MAX_DECIMAL_DIGITS - 20)
        rough, fine = (_approximate(self, n) - _approximate(other, n) for n in (digits, digits + 20))
        return 0 if abs(rough - fine) * 1000 >= abs(fine) else 1 if fine > 0 else -1

    @cached_property
    def _rough(self) -> float:
        """The nearest float; NaN if the number is out of range or its terms cancel."""
        digits = min(2 * own_digits(self) + 30, _MAX_DECIMAL_DIGITS - 20)
        first, second = (float(_evaluate_decimal(self, n)) for n in (digits, digits + 20))
        return second if abs(first - second) < 1e-15 * abs(second) else math.nan

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, int | float | Fraction | Expression):
            return NotImplemented
        if isinstance(other, Expression) and str(self) == str(other):
            return True
        return not (self.free or free_names(other)) and self._order(other) == 0

    def __hash__(self) -> int:
        return hash(str(self)) if self.free else hash(f"{_to_decimal(self.approximation):.15e}")

    def __lt__(self, other: Any) -> bool:
        return self._order(other) < 0

    def __le__(self, other: Any) -> bool:
        return self._order(other) <= 0

    def __gt__(self, other: Any) -> bool:
        return self._order(other) > 0

    def __ge__(self, other: Any) -> bool:
        return self._order(other) >= 0

    def __bool__(self) -> bool:
        return self != 0

    def __float__(self) -> float:
        return float(self.approximation)

    def __floor__(self) -> int:
        nearest = round(self.approximation)
        return nearest if self >= nearest else nearest - 1

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def __repr__(self) -> str:
        return spell(self)


PI = Expression("pi")
E = Expression("exp", (Fraction(1),))


def symbol(name: str) -> Expression:
    """The free parameter of this name."""
    return Expression("name", (name,))


def is_infinite(value: object) -> bool:
    return type(value) is float and math.isinf(value)


def free_names(value: object) -> frozenset[str]:
    return value.free if isinstance(value, Expression) else frozenset()


def rational(value: Exact) -> Fraction:
    """A finite exact number as a Fraction: itself, or a very close one if it is irrational."""
    return value.approximation if isinstance(value, Expression) else Fraction(value)


def own_digits(value: Exact) -> int:
    """How many decimal places it takes to write the number down, which limits how subtle it can be."""
    if isinstance(value, Expression):
        if value.operation == "name":
            return 0
        digits = sum(map(own_digits, value.operands)) + 1
        if value.operation in ("exp", "**") and not value.free:
            digits += abs(_evaluate_decimal(value, min(digits, 200) + 20).adjusted())
        return digits
    if is_infinite(value):
        return 0
    return math.ceil(max(map(int.bit_length, value.as_integer_ratio())) * _LOG10_2)


def log_magnitude(value: Exact) -> float:
    """log|value|, for numbers of any size."""
    if type(value) not in (int, float):
        value = rational(value)
        return math.log(abs(value.numerator)) - math.log(value.denominator) if value else -math.inf
    return math.log(abs(value)) if value else -math.inf


def within_limits(value: Exact) -> Exact:
    """`value`, unless it is beyond the stated range of sizes or is not a real number."""
    if type(value) is Fraction and max(map(int.bit_length, value.as_integer_ratio())) < 3 * MAX_EXPONENT:
        return value
    if free_names(value) or is_infinite(value):
        return value
    if isinstance(value, Expression):
        for operand in value.operands:
            within_limits(operand)
        rough = _evaluate_decimal(value, 40)
        exponent = float(rough.adjusted()) if rough else 0.0
    else:
        exponent = log_magnitude(value) / math.log(10) if value else 0.0
    if abs(exponent) > MAX_EXPONENT + 1e-9:
        raise out_of_range()
    return value


def out_of_range() -> InputError:
    return InputError(f"Numbers must lie within 10^±{MAX_EXPONENT:,}.")


def combine(operation: str, left: Exact, right: Exact) -> Exact:
    """`left operation right`, as a Fraction where that is exact."""
    if is_infinite(left) or is_infinite(right):
        return _combine_infinite(operation, left, right)
    left, right = (Fraction(v) if isinstance(v, int | float) else v for v in (left, right))
    if operation == "/" and isinstance(right, Fraction) and not right:
        raise InputError("Division by zero.")
    if isinstance(left, Fraction) and isinstance(right, Fraction):
        if operation != "**":
            return OPERATORS[operation](left, right)
        if (power := _rational_power(left, right)) is not None:
            return power
    elif operation == "-" and spell(left) == spell(right):
        return Fraction(0)
    elif isinstance(right, Fraction) and right == (0 if operation in "+-" else 1):
        return left
    elif isinstance(left, Fraction) and left == {"+": 0, "*": 1}.get(operation):
        return right
    return Expression(operation, (left, right))


def apply(function: str, value: Exact) -> Exact:
    """One of `FUNCTIONS` at an exact number."""
    if function == "abs":
        return abs(value)
    if is_infinite(value):
        raise InputError(f"{function} needs a finite number.")
    if isinstance(value, Fraction):
        if value == {"exp": 0, "log": 1}.get(function):
            return 1 - value
        if function == "sqrt" and (root := _rational_power(value, Fraction(1, 2))) is not None:
            return root
    return Expression(function, (value,))


def _combine_infinite(operation: str, left: Exact, right: Exact) -> float:
    signs = [v if is_infinite(v) else float((v > 0) - (v < 0)) for v in (left, right)]
    result = math.nan if operation == "**" or (operation == "/" and not signs[1]) else None
    result = OPERATORS[operation](*signs) if result is None else result
    if not math.isinf(result):
        raise InputError(f"{shorten(spell(left))} {operation} {shorten(spell(right))} has no value.")
    return float(result)


def _rational_power(base: Fraction, exponent: Fraction) -> Fraction | None:
    if not base and exponent < 0:
        raise InputError("Division by zero.")
    if base in (0, 1):
        return base if exponent else Fraction(1)
    if exponent.denominator == 2 and base > 0:
        root = Fraction(math.isqrt(base.numerator), math.isqrt(base.denominator))
        return _rational_power(root, 2 * exponent) if root * root == base else None
    bits = max(map(int.bit_length, base.as_integer_ratio())) - 1
    if exponent.denominator == 1 and bits * abs(exponent) <= _MAX_BITS // 64:
        return base**exponent.numerator
    return None


def evaluate(value: Exact, m: Any, bindings: Mapping[str, Any] | None = None) -> Any:
    """An exact number in the arithmetic `m`, with free parameters taken from `bindings`."""
    if not isinstance(value, Expression):
        return m.number(value)
    if value.operation == "name":
        name = value.operands[0]
        if bindings is None or name not in bindings:
            raise needs_value([name])
        return bindings[name]
    if value.operation == "pi":
        return m.pi
    operands = [evaluate(operand, m, bindings) for operand in value.operands]
    if value.operation == "neg":
        return -operands[0]
    if value.operation == "**" and getattr(value.operands[1], "denominator", None) == 1:
        # A whole exponent stays an int, so that a negative base is allowed.
        return operands[0] ** int(value.operands[1])
    if value.operation in OPERATORS:
        return OPERATORS[value.operation](*operands)
    return getattr(m, value.operation)(*operands)


def substitute(value: Exact, bindings: Mapping[str, Exact]) -> Exact:
    """`value` with exact numbers in place of the named free parameters."""
    if not free_names(value) & bindings.keys():
        return value
    if value.operation == "name":
        return bindings[value.operands[0]]
    operands = [substitute(operand, bindings) for operand in value.operands]
    if value.operation == "neg":
        return -operands[0]
    build = combine if value.operation in OPERATORS else apply
    return within_limits(build(value.operation, *operands))


def needs_value(names: list[str]) -> InputError:
    listed = ", ".join(repr(shorten(name)) for name in names[:5])
    subject = "is a free parameter" if len(names) == 1 else "are free parameters"
    return InputError(f"{listed} {subject}, but a number is needed here.")


class _Decimals:
    """Enough of an arithmetic to order irrational numbers, with nothing but the standard library."""

    sqrt, exp, log, abs = map(staticmethod, (Decimal.sqrt, Decimal.exp, Decimal.ln, Decimal.copy_abs))

    @staticmethod
    def number(value: Exact) -> Decimal:
        return _to_decimal(Fraction(value))

    @property
    def pi(self) -> Decimal:
        # Gauss–Legendre: each round doubles the digits.
        a, b, t = Decimal(1), Decimal("0.5").sqrt(), Decimal("0.25")
        for k in range(decimal.getcontext().prec.bit_length() + 1):
            a, b, t = (a + b) / 2, (a * b).sqrt(), t - 2**k * ((a - b) / 2) ** 2
        return (a + b) ** 2 / (4 * t)


def _to_decimal(value: Fraction) -> Decimal:
    return Decimal(value.numerator) / value.denominator


def _evaluate_decimal(value: Expression, digits: int) -> Decimal:
    traps = [decimal.Overflow, decimal.Underflow, decimal.InvalidOperation, decimal.DivisionByZero]
    try:
        with decimal.localcontext(decimal.Context(prec=digits, Emax=10**5, Emin=-(10**5), traps=traps)):
            result: Decimal = evaluate(value, _Decimals())
    except (decimal.Overflow, decimal.Underflow):
        raise out_of_range() from None
    except decimal.DecimalException:
        result = Decimal("nan")
    if not result.is_finite():
        raise InputError(f"{shorten(value)} is not a real number.")
    return result


def _approximate(value: Exact, digits: int) -> Fraction:
    if not isinstance(value, Expression):
        return Fraction(value)
    return Fraction(_evaluate_decimal(value, min(digits, _MAX_DECIMAL_DIGITS)))


def spell(value: Exact) -> str:
    """Text that parses back to exactly this number."""
    return _spell(value)[0]


def _spell(value: Exact) -> tuple[str, int]:
    """The text, and how tightly it binds."""
    if not isinstance(value, Expression):
        text = str(value) if is_infinite(value) else _spell_rational(Fraction(value))
        return text, _BINDING["/"] if "/" in text else _BINDING["neg"] if value < 0 else _ATOMIC
    operation, operands = value.operation, value.operands
    if operation in ("name", "pi"):
        return (operands[0] if operands else "pi"), _ATOMIC
    if operation in FUNCTIONS:
        return f"{operation}({spell(operands[0])})", _ATOMIC
    binding = _BINDING[operation]
    if operation == "neg":
        return "-" + _operand(operands[0], binding + 1), binding
    left = _operand(operands[0], binding + (operation == "**"))
    gap = " " if operation in "+-" else ""
    return f"{left}{gap}{operation}{gap}{_operand(operands[1], binding + 1)}", binding


def _operand(value: Exact, least_binding: int) -> str:
    text, binding = _spell(value)
    return text if binding >= least_binding else f"({text})"


def _spell_rational(value: Fraction) -> str:
    places = value.denominator.bit_length()
    scaled, remainder = divmod(value.numerator * 10**places, value.denominator)
    if remainder:
        return "/".join(_spell_rational(Fraction(part)) for part in value.as_integer_ratio())
    unrounded = decimal.Context(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)
    number = Decimal(scaled).scaleb(-places, unrounded).normalize(unrounded)
    plain, scientific = f"{number:f}", f"{number:e}".replace("e+", "e")
    # Python's parser refuses very long integers, but not very long floats.
    return scientific if len(scientific) + 4 < len(plain) or len(plain) > 4000 else plain
