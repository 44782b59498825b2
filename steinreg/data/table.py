"""The one reader of data files."""

from __future__ import annotations

import csv
import io
import json
import os
import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from steinreg.arithmetic.numeric import Floats
from steinreg.core.errors import InputError, shorten
from steinreg.core.limits import MAX_ROWS
from steinreg.core.paths import cannot, checked_path
from steinreg.data.layout import SAMPLE_ROWS, SPACES, Layout, layout_of, rows_of
from steinreg.data.notation import COMMA, POINT, Notation, is_number, notation_shown_by

_CHUNK = 1 << 22
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|mean|average):?", re.I)


def read_table(path: str | os.PathLike[str]) -> DataTable:
    """A text file of columns, as a spreadsheet or a person saves it."""
    name = checked_path(path)
    try:
        text = _text_of(name)
        layout = layout_of(text[: _CHUNK // 4].split("\n")[: -1 if len(text) > _CHUNK // 4 else None])
    except OSError as error:
        raise cannot("read", name, error) from None
    except csv.Error as error:
        raise InputError(f"{name} is not a table: {error}.") from None
    if layout is None or not layout.data:
        raise InputError(f"{name} has no column of numbers." if text.strip() else f"{name} is empty.")
    return DataTable(name, text, layout)


def _text_of(name: str) -> str:
    chunks, rows = [], 0
    with open(name, "rb") as file:
        text = io.TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4]), errors="replace")
        while chunk := text.read(_CHUNK):
            chunks.append(chunk)
            rows += _filled_lines(chunk) - 1
            if "\0" in chunk:
                raise InputError(f"{name} is not a text file. Save it as CSV.")
            if rows > MAX_ROWS + SAMPLE_ROWS:
                raise _too_long(name)
    return "".join(chunks)


def _filled_lines(text: str) -> int:
    text = text.strip("\n")
    return 1 + (re.sub("\n\n+", "\n", text) if "\n\n" in text else text).count("\n")


def _too_long(name: str) -> InputError:
    return InputError(f"{name} has more than {MAX_ROWS:,} rows, which is the limit.")


class DataTable:
    """The columns of a file. Each is parsed when it is asked for, so the others may hold anything."""

    def __init__(self, path: str, text: str, layout: Layout) -> None:
        self.path, self._layout = path, layout
        self._skipped = layout.header[0] if layout.header else layout.titles[-1][0] if layout.titles else 0
        self._body = text.split("\n", self._skipped)[-1]
        if _filled_lines(self._body) > MAX_ROWS:
            raise _too_long(path)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The header's names. A column without one goes by its position, counted from 1."""
        return tuple(name or str(place) for place, name in enumerate(self._headings, 1))

    @cached_property
    def _headings(self) -> list[str]:
        width = self._layout.width
        cells = self._layout.header[1] if self._layout.header else []
        cells = [cells[0].lstrip("# "), *cells[1:]] if cells else []
        if len(cells) > width:
            return [cell for cell in cells if cell]
        # R leaves out the heading of its row names.
        blanks = [""] * (width - len(cells))
        return blanks + cells if self._layout.delimiter in (SPACES, "\t") else cells + blanks

    def column(self, name: str | int | None = None) -> Floats:
        """A column by name, in any case, or by position from 1. With no name, the only column of numbers."""
        index = self._only_column() if name is None else self._find(str(name))
        self._refuse_summary_row()
        values = self._read_plain(index)
        return self._read_cell_by_cell(index) if values is None else values

    def _only_column(self) -> int:
        layout = self._layout
        candidates = [index for index in layout.numeric if self._headings[index]] or layout.numeric
        if layout.header and layout.header_may_be_data:
            line, (cell, *_) = layout.header
            raise self._fault(
                line, f"{shorten(cell)!r} is not a number. If it is the header, name the column"
            )
        if len(candidates) == 1:
            return candidates[0]
        if layout.header is None and layout.may_be_one_column:
            line, cells = layout.data[0]
            raise self._fault(
                line,
                f"{layout.delimiter.join(cells)!r} may be one number or {len(cells)}. Add a header, or choose"
                " a column by its position",
            )
        raise InputError(
            f"{self.path} has several columns of numbers. Choose one: {self._listed(candidates)}."
        )

    def _find(self, name: str) -> int:
        for same in (str, _folded):
            found = [index for index, own in enumerate(self.names) if same(own) == same(name)]
            if len(found) > 1:
                places = " and ".join(str(index + 1) for index in found)
                raise InputError(f"{self.path}: columns {places} are both {name!r}. Choose by position.")
            if found:
                return found[0]
        if name in map(str, range(1, len(self.names) + 1)):
            return int(name) - 1
        if self._layout.header and self._layout.titles:
            (line, cells), above = self._layout.header, self._layout.titles[-1][1]
            for heading, cell in zip(above, cells, strict=False):
                if _folded(heading) == _folded(name):
                    raise self._fault(line, f"{shorten(cell)!r} is not a number")
        choices = self._listed(range(len(self.names)))
        known = "Its columns are" if self._layout.header else "It has no header, so choose by position"
        raise InputError(f"{self.path} has no column {shorten(name)!r}. {known}: {choices}.")

    def _listed(self, indices: Sequence[int]) -> str:
        return shorten(", ".join(repr(self.names[index]) for index in indices), 300)

    def _refuse_summary_row(self) -> None:
        last = self._body[-_CHUNK // 64 :].rstrip("\n\t ;,|").rpartition("\n")[2]
        for _, cells in rows_of([last], self._layout.delimiter):
            label = next(filter(_SUMMARY.fullmatch, cells), None)
            if label and not any(label in earlier for _, earlier in self._layout.data[:-1]):
                line = self._skipped + self._body.count("\n", 0, self._body.rindex(last)) + 1
                raise self._fault(line, f"{label!r} marks a summary, not an observation. Delete the row")

    def _read_plain(self, index: int) -> Floats | None:
        """The column by NumPy's parser, which is many times faster; None if anything needs a closer look."""
        layout, body = self._layout, self._body
        if (self._sample_notation or self._usual_notation) is COMMA:
            if layout.delimiter == "," or "." in body:
                return None
            body = body.replace(",", ".")
        # The other columns are read too, though cut short, so that a row of the wrong length is noticed.
        kinds = [(str(column), "f8" if column == index else "U1") for column in range(layout.width)]
        delimiter = None if layout.delimiter == SPACES else layout.delimiter
        try:
            table = np.loadtxt(
                body.split("\n"), kinds, comments=None, delimiter=delimiter, quotechar='"', ndmin=1
            )
        except ValueError:
            return None
        values = np.ascontiguousarray(table[str(index)])
        return values if np.isfinite(values).all() else None

    @property
    def _usual_notation(self) -> Notation:
        return COMMA if self._layout.delimiter == ";" else POINT

    @cached_property
    def _sample_notation(self) -> Notation | None:
        return notation_shown_by(cell for _, cells in self._layout.data for cell in cells)

    def _read_cell_by_cell(self, index: int) -> Floats:
        lines, cells = self._cells(index)
        notation, usual = notation_shown_by(cells) or self._sample_notation, self._usual_notation
        for line, cell in zip(lines, cells, strict=True):
            if not (notation or usual).reads(cell):
                raise self._fault(line, _why_unreadable(cell), index)
            if notation is None and usual.grouping in cell:
                either = f"{COMMA.plain(cell)} or {POINT.plain(cell)}"
                raise self._fault(line, f"{cell!r} may mean {either}. Write it as one of those", index)
        values = np.array((notation or usual).plain("\n".join(cells)).split("\n"), float)
        if (huge := np.flatnonzero(np.isinf(values))).size:
            raise self._fault(lines[huge[0]], f"{shorten(cells[huge[0]])} is too large for a float", index)
        return values

    def _cells(self, index: int) -> tuple[list[int], list[str]]:
        width, lines, found = self._layout.width, [self._skipped], []
        try:
            for line, cells in rows_of(self._body.split("\n"), self._layout.delimiter, self._skipped):
                if cells[0].startswith("# "):
                    continue
                if any(cells[width:]) or (len(cells) < width and self._layout.delimiter == SPACES):
                    raise self._fault(line, f"there are {len(cells)} cells, but other rows have {width}")
                lines.append(line)
                found.append(cells[index] if index < len(cells) else "")
        except csv.Error:
            raise self._fault(lines[-1] + 1, "a quote is never closed") from None
        return lines[1:], found

    def _fault(self, line: int, cause: str, index: int | None = None) -> InputError:
        named = index is not None and self._layout.width > 1
        column = f", column {shorten(self.names[index or 0])!r}" if named else ""
        return InputError(f"{self.path}, row {line}{column}: {cause}.")


def _folded(name: str) -> str:
    return " ".join(name.replace("_", " ").casefold().split())


def _why_unreadable(cell: str) -> str:
    if not cell:
        return "the cell is empty"
    if is_number(cell):
        return f"{shorten(cell)!r} has a different decimal mark from the other rows"
    return f"{shorten(cell)!r} is not a number"
