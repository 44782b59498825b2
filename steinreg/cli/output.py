"""Writing to standard output: JSON for programs, tables for people."""

from __future__ import annotations

import json
import shutil
import sys

import click

from steinreg.core.errors import shorten
from steinreg.render.table import UNWRAPPED, Table, drawn

_LONGEST_TITLE = 200


def pair_title(p: object, q: object) -> str:
    """Data are spelt out value by value, which is too much for a heading."""
    return f"p = {shorten(p, _LONGEST_TITLE)}\nq = {shorten(q, _LONGEST_TITLE)}"


def print_json(data: object) -> None:
    click.echo(json.dumps(data, indent=2))


def print_tables(*tables: Table) -> None:
    # A pipe has no width, and a number split over two lines is of no use in one.
    terminal = sys.stdout.isatty()
    print_text(drawn(tables, shutil.get_terminal_size().columns if terminal else UNWRAPPED, styled=terminal))


def print_text(text: str) -> None:
    # Through `sys.stdout` as it is now, since a progress bar stands in for it.
    print(text, flush=True)
