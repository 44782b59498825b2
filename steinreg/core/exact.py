"""Reading numbers exactly, from Python objects and from text. Text is parsed, never evaluated."""

import ast
import math
import numbers
import re
from decimal import Decimal, InvalidOperation
from fractions import Fraction

from steinreg.core import expression
from steinreg.core.errors import InputError, shorten, unknown
from steinreg.core.expression import Exact, Expression, out_of_range, within_limits
from steinreg.core.limits import MAX_EXPONENT, MAX_NESTING, MAX_SPEC_BYTES
from steinreg.core.value import Value

CONSTANTS = {"pi": expression.PI, "e": expression.E, "inf": math.inf}
_OPERATIONS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
_MAX_OPERATIONS_DEEP = 100
# What word processors and web pages put in place of the ASCII that was meant.
_TYPOGRAPHY = str.maketrans({"−": "-", "–": "-", "×": "*"})
# No spec holds these, and Python's parser would print warnings of its own about them.
_WARNED_OF = re.compile(r"\\|\b\d\w{0,40}?\.?(?:and|else|for|if|in|is|not|or)")


def to_exact(value: object) -> Exact:
    """Any kind of number, exactly. A float means the decimal that it prints as."""
    if type(value) is int:
        return within_limits(Fraction(value))
    if type(value) is Fraction:
        return within_limits(value)
    if isinstance(value, float):
        return _from_decimal(Decimal(float.__repr__(value)))
    if isinstance(value, numbers.Integral):
        return within_limits(Fraction(int(value)))
    if isinstance(value, Expression):
        return value
    if isinstance(value, str):
        source = Source(value)
        return source.number(source.tree)
    if hasattr(value, "_mpf_"):
        return _from_mpf(value)
    if isinstance(value, numbers.Rational):
        return within_limits(Fraction(value))
    if isinstance(value, Decimal | Value | numbers.Real):
        return _from_decimal(Decimal(str(value)))
    if getattr(value, "shape", None) == () and hasattr(value, "item"):
        return to_exact(value.item())
    raise InputError(f"Expected a number, not {shorten(repr(value))}.")


def _from_decimal(value: Decimal) -> Exact:
    if value.is_nan():
        raise InputError("Expected a number, not nan.")
    if value.is_infinite():
        return float(value)
    if not value:
        return Fraction(0)
    if abs(value.adjusted()) < MAX_EXPONENT:
        return Fraction(*value.as_integer_ratio())
    if abs(value.adjusted()) > MAX_EXPONENT:
        raise out_of_range()
    return within_limits(Fraction(value))


def _from_mpf(value: object) -> Exact:
    sign, mantissa, exponent, bits = value._mpf_  # type: ignore[attr-defined]
    if not mantissa:
        return to_exact(float(value))  # type: ignore[arg-type]
    if abs(exponent + bits) > 4 * MAX_EXPONENT:
        raise out_of_range()
    return within_limits((-1) ** sign * int(mantissa) * Fraction(2) ** int(exponent))


class Source:
    """The syntax tree of a spec or a number, with the text that its exact decimals are read from."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_SPEC_BYTES or len(text.encode(errors="replace")) > MAX_SPEC_BYTES:
            raise InputError("A spec may be at most 1 MB long.")
        line = " ".join((text if text.isascii() else text.translate(_TYPOGRAPHY)).split())
        if not line:
            raise InputError("The spec is empty.")
        _check_nesting(line)
        if re.search(r"\blambda\b", line):
            raise InputError("'lambda' cannot be a name. `steinreg list` shows each family's parameters.")
        try:
            self._bytes = line.encode()
            if found := _WARNED_OF.search(line):
                raise SyntaxError(f"unexpected {found[0]!r}")
            self.tree = ast.parse(line, mode="eval").body
        except (RecursionError, MemoryError):
            raise _too_deep() from None
        except (SyntaxError, ValueError) as error:
            cause = shorten(str(getattr(error, "msg", error)).split(";")[0], 90)
            raise InputError(f"Cannot read {shorten(line)!r}: {cause.rstrip('.?')}.") from None

    def text(self, node: ast.expr) -> str:
        return self._bytes[node.col_offset : node.end_col_offset].decode()

    def number(self, node: ast.expr, depth: int = 0) -> Exact:
        """The exact number, or formula in free parameters, that `node` spells."""
        if depth > _MAX_OPERATIONS_DEEP:
            raise InputError(f"A formula may chain at most {_MAX_OPERATIONS_DEEP} operations.")
        match node:
            case ast.Constant(value=int(whole)) if not isinstance(whole, bool):
                return within_limits(Fraction(whole))
            case ast.Constant(value=float()):
                try:
                    return _from_decimal(Decimal(self.text(node)))
                except InvalidOperation:
                    raise out_of_range() from None
            case ast.Name(id=name):
                if name.lower() == "nan":
                    raise InputError("Expected a number, not nan.")
                return CONSTANTS[name] if name in CONSTANTS else expression.symbol(name)
            case ast.UnaryOp(op=ast.UAdd() | ast.USub() as sign, operand=operand):
                value = self.number(operand, depth + 1)
                return -value if isinstance(sign, ast.USub) else value
            case ast.BinOp(op=ast.BitXor()):
                raise InputError(f"Write powers with **, not ^, in {shorten(self.text(node))!r}.")
            case ast.BinOp(left=left, op=operation, right=right) if type(operation) in _OPERATIONS:
                operands = self.number(left, depth + 1), self.number(right, depth + 1)
                return within_limits(expression.combine(_OPERATIONS[type(operation)], *operands))
            case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]):
                if name not in expression.FUNCTIONS:
                    raise unknown("function", name, expression.FUNCTIONS)
                return within_limits(expression.apply(name, self.number(argument, depth + 1)))
        raise InputError(f"Expected a number, not {shorten(self.text(node))!r}.")


def _check_nesting(line: str) -> None:
    if line.count("(") + line.count("[") <= MAX_NESTING:
        return
    depth = 0
    for character in line:
        depth += (character in "([") - (character in ")]")
        if depth > MAX_NESTING:
            raise _too_deep()


def _too_deep() -> InputError:
    return InputError(f"A spec may be nested at most {MAX_NESTING} deep.")
