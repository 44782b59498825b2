"""Writing to standard output: JSON for programs, tables for people."""

from __future__ import annotations

import json
import sys
from typing import TYPE_CHECKING

import click

from steinreg.core.errors import shorten

if TYPE_CHECKING:
    from steinreg.render.table import Table

_UNWRAPPED = 100_000
_LONGEST_TITLE = 200


def pair_title(p: object, q: object) -> str:
    """Data are spelt out value by value, which is too much for a heading."""
    return f"p = {shorten(p, _LONGEST_TITLE)}\nq = {shorten(q, _LONGEST_TITLE)}"


def print_json(data: object) -> None:
    click.echo(json.dumps(data, indent=2))


def print_tables(*tables: Table) -> None:
    from rich.console import Console

    # A pipe has no width, and a number split over two lines is of no use in one.
    console = Console(
        width=None if sys.stdout.isatty() else _UNWRAPPED, highlight=False, markup=False, emoji=False
    )
    with console.capture() as captured:
        for table in tables:
            console.print(table, "", sep="\n")
    text = "\n".join(line.rstrip() for line in captured.get().splitlines())
    click.echo(text.encode(console.encoding, "replace").decode(console.encoding))
