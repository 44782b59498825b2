"""A sweep as CSV or JSON, written row by row so that whatever stops it leaves a complete file."""

from __future__ import annotations

import csv
import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import attrs

from steinreg.core.errors import InputError, shorten
from steinreg.core.paths import cannot, checked_path
from steinreg.sweeps.row import SweepRow

if TYPE_CHECKING:
    from steinreg.sweeps.table import Sweep

Writer = Callable[[SweepRow], None]


@contextmanager
def csv_writer(sweep: Sweep, file: TextIO) -> Iterator[Writer]:
    lines = csv.writer(file, lineterminator="\n")
    lines.writerow(map(_as_text, sweep.headings))

    def write(row: SweepRow) -> None:
        *cells, reason = sweep.record(row).values()
        lines.writerow([*cells, _as_text(reason or "")])
        file.flush()

    yield write


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula."""
    return "'" + cell if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


@contextmanager
def json_writer(sweep: Sweep, file: TextIO) -> Iterator[Writer]:
    heading = json.dumps({"p": sweep.p, "q": sweep.q, "digits": sweep.digits})
    file.write(f'{heading[:-1]}, "rows": [')
    separator = "\n  "

    def write(row: SweepRow) -> None:
        nonlocal separator
        line, separator = separator + json.dumps(sweep.record(row)), ",\n  "
        file.write(line)
        file.flush()

    try:
        yield write
    finally:
        rates = [
            {"metric": trend.metric, "column": trend.column, "where": trend.where}
            | attrs.asdict(rate)
            | {"constant": f"{rate.constant:.4g}", "slope": f"{rate.slope:.4g}"}
            for trend, rate in sweep.fits()
        ]
        file.write(f'\n], "rates": {json.dumps(rates, indent=2)}}}\n')


WRITERS: dict[str, Callable[[Sweep, TextIO], AbstractContextManager[Writer]]] = {
    "csv": csv_writer,
    "json": json_writer,
}


@contextmanager
def file_writer(sweep: Sweep, path: str | PathLike[str]) -> Iterator[Writer]:
    form = Path(checked_path(path)).suffix[1:].lower()
    if form not in WRITERS:
        raise InputError(f"Cannot tell the format of {shorten(path)}: end its name in .csv or .json.")
    try:
        with open(path, "w", encoding="utf-8", newline="") as file, WRITERS[form](sweep, file) as write:
            yield write
    except BrokenPipeError:
        # That is standard output's reader leaving, and no fault of this file.
        raise
    except OSError as error:
        raise cannot("write", path, error) from None
