"""Options that several commands share."""

from __future__ import annotations

import click

import steinreg as sr
from steinreg.core.limits import DEFAULT_DIGITS, MAX_DIGITS
from steinreg.core.results import METRICS


def distribution(text: str) -> sr.Distribution:
    """What an argument names: a spec, or the data in `@FILE[:COLUMN[:WEIGHTS]]`."""
    if not text.startswith("@"):
        return sr.distribution(text)
    from steinreg.data.samples import empirical_from_file

    return empirical_from_file(text)


digits = click.option(
    "--digits",
    type=click.IntRange(1, MAX_DIGITS),
    default=DEFAULT_DIGITS,
    show_default=True,
    help="Significant digits.",
)
metrics = click.option(
    "--metric",
    "metrics",
    type=click.Choice(METRICS, case_sensitive=False),
    multiple=True,
    help="A metric; repeat it for several.",
)
certify = click.option("--certify", is_flag=True, help="Prove an interval that contains the distance.")
data = click.option(
    "--data", metavar="FILE", help="A file of observations, or the numbers themselves: 3,5,7."
)
column = click.option("--column", metavar="NAME", help="The column that holds them.")
weights = click.option("--weights", metavar="NAME", help="A column that says how often each occurs.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, with numbers as decimal strings.")
every_bound = click.option(
    "--all", "every_bound", is_flag=True, help="Show every bound, not just the best few."
)


def _checked_plot(context: click.Context, option: click.Parameter, path: str | None) -> str | None:
    if path is not None:
        from steinreg.plots.figure import check_destination

        check_destination(path)
    return path


plot = click.option(
    "--plot", metavar="FILE", callback=_checked_plot, help="Save a picture, as .png, .svg or .pdf."
)
