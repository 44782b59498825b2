"""The layout of a file, from its first rows: what divides the columns, and where the header and the data are."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import attrs

from steinreg.data.notation import is_number, is_word

ONE_COLUMN = "\0"
"""As a delimiter it divides nothing, since no text holds it."""
SPACES = " "
SAMPLE_ROWS = 200

_DELIMITERS = ("\t", ";", "|", ",", SPACES)
_ONLY_PART_OF_A_NUMBER = re.compile(r"-0|0\d+")

Row = tuple[int, list[str]]
"""The line that a row ends on, counted from 1, and its cells."""


def rows_of(lines: Sequence[str], delimiter: str, skipped: int = 0) -> Iterator[Row]:
    """The rows that are not blank."""
    spaced = delimiter == SPACES
    reader = csv.reader(
        map(str.strip, lines) if spaced else lines, delimiter=delimiter, skipinitialspace=True
    )
    for raw in reader:
        cells = [cell.strip() for cell in raw]
        # A lone "" is how a missing value is written in a single column.
        if any(cells) or (raw == [""] and '"' in lines[reader.line_num - 1]):
            yield skipped + reader.line_num, cells


@attrs.frozen
class Layout:
    delimiter: str
    width: int
    numeric: tuple[int, ...]
    """The columns that hold mostly numbers."""
    titles: Sequence[Row]
    header: Row | None
    data: Sequence[Row]
    """The first rows of data."""

    @property
    def header_may_be_data(self) -> bool:
        """Whether a single column's title could be its header, and its header a spoilt first value."""
        if self.width > 1 or not (self.header and self.titles) or self.titles[-1][0] + 1 < self.header[0]:
            return False
        return self.titles[-1][1][0].isidentifier() or any(map(is_number, self.header[1][0].split()))

    @property
    def may_be_one_column(self) -> bool:
        """Whether each row also reads as one number, as 1,5 and 12 345 do."""
        return self.width > 1 and all(is_number(self.delimiter.join(cells)) for _, cells in self.data)


def layout_of(lines: Sequence[str]) -> Layout | None:
    """None if the lines hold no column of numbers."""
    for delimiter in _DELIMITERS:
        layout = _divided_by(delimiter, lines)
        if layout is not None and layout.width > 1 and not _splits_numbers(layout):
            return layout
    return _divided_by(ONE_COLUMN, lines)


def _splits_numbers(layout: Layout) -> bool:
    """Whether the delimiter is really a decimal comma, or a space between thousands."""
    if not layout.may_be_one_column or layout.header is not None:
        return False
    return bool(layout.titles) or any(
        len(cells) != layout.width or any(map(_ONLY_PART_OF_A_NUMBER.fullmatch, cells))
        for _, cells in layout.data
    )


def _divided_by(delimiter: str, lines: Sequence[str]) -> Layout | None:
    rows = list(islice(rows_of(lines, delimiter), SAMPLE_ROWS))
    with_numbers = [cells for _, cells in rows if any(map(is_number, cells))]
    if not with_numbers:
        return None
    # From the bottom up, so that in a tie the data outvote a title.
    width = Counter(map(len, reversed(with_numbers))).most_common(1)[0][0]
    full = [cells for cells in with_numbers if len(cells) == width]
    numeric = tuple(
        column
        for column, cells in enumerate(zip(*full, strict=True))
        if sum(map(is_number, cells)) > sum(map(is_word, cells[1:]))
    )
    if not numeric:
        return None

    def numeric_cells(cells: list[str]) -> list[str]:
        return [cells[column] for column in numeric if column < len(cells)]

    def is_data(cells: list[str]) -> bool:
        if len(cells) != width and any(map(is_word, cells)):
            return False
        filled = [cell for cell in numeric_cells(cells) if cell or width == 1]
        return any(map(is_number, filled)) or (bool(filled) and not any(map(is_word, filled)))

    def is_header(cells: list[str]) -> bool:
        named = [cell for cell in cells if cell]
        fits = len(cells) == width or len(named) == width or 1 < len(cells) == width - 1
        return fits and any(map(is_word, named)) and (len(named) > 1 or any(numeric_cells(cells)))

    first = next(index for index, (_, cells) in enumerate(rows) if is_data(cells))
    if not any(rows[first][1]) and first + 1 < len(rows) and is_header(rows[first + 1][1]):
        first += 2  # An empty cell between a title and the header.
    if not (first and is_header(rows[first - 1][1])) and any(map(is_word, numeric_cells(rows[first][1]))):
        first += 1  # A header in which some names are numbers.
    header = rows[first - 1] if first and is_header(rows[first - 1][1]) else None
    return Layout(delimiter, width, numeric, rows[: first - bool(header)], header, rows[first:])
