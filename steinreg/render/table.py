"""A table of plain text, which draws itself in a terminal or as HTML. Its cells are never read as markup."""

from __future__ import annotations

import re
from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING

import attrs

if TYPE_CHECKING:
    from rich.console import Group

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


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

    def __rich__(self) -> Group:
        from rich.console import Group
        from rich.padding import Padding
        from rich.table import Table as Grid
        from rich.text import Text

        def text(cell: str, style: str = "") -> Text:
            return Text(printable(cell), style)

        grid = Grid(box=None, header_style="dim", padding=(0, 0, 0, 2), show_header=any(self.columns))
        for column in self.columns:
            grid.add_column(text(column), overflow="fold")
        for row in self.rows:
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


def aligned(cells: Sequence[str], widths: Sequence[int]) -> str:
    """One line of a table that is printed before its other rows are known."""
    return "".join(
        f"  {printable(cell):{width}}" for cell, width in zip(cells, widths, strict=False)
    ).rstrip()


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)
