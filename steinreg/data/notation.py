"""How the numbers in a file are written: with a decimal point or a decimal comma, and perhaps in thousands."""

from __future__ import annotations

import re
from collections.abc import Iterable

import attrs

_SPACERS = " \u00a0\u202f\u2009'’"
_MISSING = re.compile(r"[-–—.?]*|#?n/?a|[-+]?(nan|inf|infinity)|null|none|missing|#\S+[!?]", re.I)
_SPOILT = re.compile(r"[-−+<>~≤≥($€£ ]*[.,]?\d[^a-z]*[a-z]{0,3}[\d.,]*", re.I)


@attrs.frozen
class Notation:
    decimal: str
    grouping: str
    pattern: re.Pattern[str]

    @classmethod
    def of(cls, decimal: str, grouping: str) -> Notation:
        whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{grouping}{_SPACERS}]\d{{3}})+)"
        number = rf"[-−+]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-−+]?\d+)?"
        return cls(decimal, grouping, re.compile(number, re.ASCII))

    def reads(self, cell: str) -> bool:
        return self.pattern.fullmatch(cell) is not None

    def plain(self, text: str) -> str:
        """Numbers in this notation, as `float` reads them."""
        return text.translate(str.maketrans(self.decimal + "−", ".-", self.grouping + _SPACERS))


POINT = Notation.of(".", ",")
COMMA = Notation.of(",", ".")


def is_number(cell: str) -> bool:
    return POINT.reads(cell) or COMMA.reads(cell)


def is_word(cell: str) -> bool:
    """Whether a cell could head a column: it is no number, no mark for a missing one, and no mistyped one."""
    return not (is_number(cell) or _MISSING.fullmatch(cell) or _SPOILT.fullmatch(cell))


def notation_shown_by(cells: Iterable[str]) -> Notation | None:
    """The notation of the first cell that can be read in one only."""
    for cell in cells:
        if ("." in cell or "," in cell) and POINT.reads(cell) != COMMA.reads(cell):
            return POINT if POINT.reads(cell) else COMMA
    return None
