from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

import click

import steinreg as sr
from steinreg.cli import options
from steinreg.cli.output import pair_title, print_tables, print_text
from steinreg.core.paths import cannot
from steinreg.render.table import Table, aligned

if TYPE_CHECKING:
    from steinreg.sweeps.files import Writer
    from steinreg.sweeps.row import SweepRow
    from steinreg.sweeps.table import Sweep


@click.command()
@click.argument("p")
@click.argument("q")
@click.argument("ranges", nargs=-1, metavar="[NAME=VALUES]...")
@options.metrics
@options.digits
@click.option(
    "--bound", "bounds", multiple=True, metavar="METHOD", help="A bound to try; repeat it for several."
)
@click.option("--no-bounds", is_flag=True, help="The distance alone, which is much faster.")
@options.every_bound
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@options.as_json
@click.option("--output", metavar="FILE", help="Also write the rows to a .csv or .json file.")
@options.plot
@click.option("--jobs", type=int, metavar="N", help="Work in N processes; -1 for one on each core.")
@click.option("--scheduler", metavar="ADDRESS", help="Work on the Dask cluster with this scheduler.")
def command(
    p: str,
    q: str,
    ranges: tuple[str, ...],
    metrics: tuple[str, ...],
    digits: int,
    bounds: tuple[str, ...],
    no_bounds: bool,
    every_bound: bool,
    as_csv: bool,
    as_json: bool,
    output: str | None,
    plot: str | None,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """The distance and its bounds as free parameters vary.

    The metric is tv, unless some are named. Give values for each free parameter of P and Q:

    \b
    n=10,20,50        a list
    x=0..1:21         21 evenly spaced values; the count may be left out
    n=10..1e6:6:log   the same on a logarithmic scale
    """
    from steinreg.sweeps.files import WRITERS
    from steinreg.sweeps.question import Question
    from steinreg.sweeps.table import Sweep
    from steinreg.sweeps.workers import cluster

    if as_csv and as_json:
        raise sr.InputError("Give --csv or --json, not both.")
    if no_bounds and bounds:
        raise sr.InputError("Give --bound or --no-bounds, not both.")
    if output and os.path.exists(output):
        _refuse_overwriting_data(output, p, q)
    question = Question.about(options.distribution(p), options.distribution(q), None)
    sweep = Sweep(question, _named(ranges), metrics or "tv", digits, bounds or not no_bounds)
    failures = 0

    def count_failure(row: SweepRow) -> None:
        nonlocal failures
        failures += row.failed

    with cluster(scheduler) if scheduler else nullcontext():
        form = "csv" if as_csv else "json" if as_json else None
        shown = WRITERS[form](sweep, sys.stdout) if form else _table(sweep, every_bound or bool(bounds[1:]))
        sweep.run([shown, nullcontext(count_failure)], jobs=jobs, output=output, progress=True)
    if plot:
        sr.plot_sweep(sweep, plot)
    if failures:
        raise sr.ComputationError(f"{failures:,} row{'s' * (failures > 1)} failed.")


def _refuse_overwriting_data(output: str, *specs: str) -> None:
    from steinreg.data.samples import read_reference

    for path in (read_reference(spec)[0] for spec in specs if spec.startswith("@")):
        if os.path.exists(path) and os.path.samefile(path, output):
            raise cannot("write", output, "it holds the data")


def _named(ranges: tuple[str, ...]) -> dict[str, str]:
    named = {name.strip(): values for name, _, values in (text.partition("=") for text in ranges)}
    if len(named) < len(ranges) or not all(named.values()):
        raise sr.InputError("Give each free parameter once, with its values, as in n=10..1000:log.")
    return named


@contextmanager
def _table(sweep: Sweep, every_bound: bool) -> Iterator[Writer]:
    from steinreg.render.sweep import SweepLayout

    layout = SweepLayout(sweep, every_bound=every_bound)
    widths = [max(width, len(column)) for width, column in zip(layout.widths, layout.columns, strict=True)]
    print_tables(Table(pair_title(sweep.p, sweep.q)))
    print_text(aligned(layout.columns, widths))
    yield lambda row: print_text(aligned(layout.row(row).cells, widths))
    for line in ["", *(f"  {note}" for note in notes)] if (notes := layout.notes()) else ():
        print_text(line)
