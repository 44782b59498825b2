"""A table of plain text, which draws itself in a terminal or as HTML. Its cells are never read as markup."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING

import attrs

if TYPE_CHECKING:
    from rich.console import Group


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

        grid = Grid(box=None, header_style="dim", padding=(0, 0, 0, 2), show_header=any(self.columns))
        for column in self.columns:
            grid.add_column(Text(column), overflow="fold")
        for row in self.rows:
            grid.add_row(*map(Text, row.cells), style="bold" if row.strong else None)
        notes = [Padding(Text(note, style="dim"), (0, 0, 0, 2), expand=False) for note in self.notes]
        return Group(Text(self.title, style="bold"), *([grid] if self.rows else []), *notes)

    def _repr_html_(self) -> str:
        def line(cells: Sequence[str], tag: str) -> str:
            return (
                "<tr>"
                + "".join(f'<{tag} style="text-align:left">{escape(c)}</{tag}>' for c in cells)
                + "</tr>"
            )

        body = [
            line(self.columns, "th"),
            *(line(row.cells, "th" if row.strong else "td") for row in self.rows),
        ]
        notes = "".join(f"<p><small>{escape(note)}</small></p>" for note in self.notes)
        return f"<p><b>{escape(self.title)}</b></p><table>{''.join(body)}</table>{notes}"
