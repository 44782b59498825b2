"""A table of plain text, which draws itself in a terminal or as HTML. Its cells are never read as markup."""

from __future__ import annotations

import re
from collections.abc import Sequence
from html import escape
from itertools import zip_longest
from typing import TYPE_CHECKING

import attrs

if TYPE_CHECKING:
    from rich.console import Group

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
UNWRAPPED = 100_000


@attrs.frozen
class Row:
    cells: Sequence[str]
    strong: bool = False


@attrs.frozen
class Table:
    title: str
    columns: Sequence[str] = ()
    rows: Sequence[Row] = ()
    notes: Sequence[str] = ()

    def __str__(self) -> str:
        return drawn([self], UNWRAPPED).rstrip()

    def _filled(self) -> Table:
        """Without the columns that have nothing in them."""
        kept = [i for i in range(len(self.columns)) if any(any(row.cells[i : i + 1]) for row in self.rows)]
        rows = [
            attrs.evolve(row, cells=[row.cells[i] for i in kept if i < len(row.cells)]) for row in self.rows
        ]
        return attrs.evolve(self, columns=[self.columns[i] for i in kept], rows=rows)

    def _least_width(self) -> int:
        """The width at which no word is broken."""
        columns = zip_longest(self.columns, *(row.cells for row in self.rows), fillvalue="")
        return sum(2 + max(map(len, " ".join(cells).split()), default=0) for cells in columns)

    def _lines(self) -> list[str]:
        table = self._filled()
        grid = [table.columns] * any(table.columns) + [row.cells for row in table.rows]
        widths = [max(map(len, cells)) for cells in zip_longest(*grid, fillvalue="")]
        notes = [aligned([note], [0]) for note in self.notes]
        return [printable(self.title), *(aligned(cells, widths) for cells in grid), *notes, ""]

    def _drawing(self, width: int) -> Group:
        from rich.console import Group
        from rich.padding import Padding
        from rich.table import Table as Grid
        from rich.text import Text

        def text(cell: str, style: str = "") -> Text:
            return Text(printable(cell), style)

        table = self._filled()
        grid = Grid(box=None, header_style="dim", padding=(0, 0, 0, 2), show_header=any(table.columns))
        for index, column in enumerate(table.columns):
            cells = (cell for row in table.rows for cell in row.cells[index : index + 1])
            # Words and headings wrap before a name or a number is broken.
            whole = " " not in column and all(" " not in cell for cell in cells)
            grid.add_column(text(column), overflow="fold", no_wrap=whole and width >= table._least_width())
        for row in table.rows:
            grid.add_row(*map(text, row.cells), style="bold" if row.strong else None)
        notes = [Padding(text(note, "dim"), (0, 0, 0, 2), expand=False) for note in self.notes]
        return Group(text(self.title, "bold"), *([grid] if self.rows else []), *notes)

    def _repr_html_(self) -> str:
        def line(cells: Sequence[str], tag: str) -> str:
            return (
                "<tr>"
                + "".join(f'<{tag} style="text-align:left">{escape(c)}</{tag}>' for c in cells)
                + "</tr>"
            )

        body = [
            line(self.columns, "th") if any(self.columns) else "",
            *(line(row.cells, "th" if row.strong else "td") for row in self.rows),
        ]
        notes = "".join(f"<p><small>{escape(note)}</small></p>" for note in self.notes)
        title = escape(self.title).replace("\n", "<br>")
        return f"<p><b>{title}</b></p><table>{''.join(body)}</table>{notes}"


def drawn(tables: Sequence[Table], width: int, *, styled: bool = False) -> str:
    """The tables as text, with a blank line after each."""
    if width == UNWRAPPED and not styled:
        # With nothing to wrap or to style, rich would only add a third to a short command's time.
        return "\n".join(line for table in tables for line in table._lines())
    from rich.console import Console

    console = Console(width=width, force_terminal=styled, force_jupyter=False)
    with console.capture() as captured:
        for table in tables:
            console.print(table._drawing(width), "", sep="\n")
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def aligned(cells: Sequence[str], widths: Sequence[int]) -> str:
    """One line of a table that is printed before its other rows are known."""
    return "".join(
        f"  {printable(cell).ljust(width)}" for cell, width in zip(cells, widths, strict=False)
    ).rstrip()


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)
