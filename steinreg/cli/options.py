"""Options that several commands share."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import wraps

import click

import steinreg as sr
from steinreg.core.errors import shorten
from steinreg.core.extras import require
from steinreg.core.limits import DEFAULT_DIGITS, MAX_DIGITS
from steinreg.core.results import METRICS

_NUMBERS = re.compile(r"\[?([-+.]*\d[-+\d./eE]*,[-+\d\s.,/eE]*)\]?")


def distribution(text: str) -> sr.Distribution:
    """What an argument names: a spec, a list of numbers, or the data in `@FILE[:COLUMN[:WEIGHTS]]`."""
    if text.startswith("@"):
        from steinreg.data.samples import empirical_from_file

        return empirical_from_file(text)
    if numbers := _NUMBERS.fullmatch(text):
        return sr.distribution(f"finite([{numbers[1]}])")
    try:
        return sr.distribution(text)
    except sr.InputError:
        if os.path.isfile(text):
            raise sr.InputError(
                f"{shorten(text)!r} is a file. Put @ before its name to use its data."
            ) from None
        raise


def data(command: Callable[..., None]) -> Callable[..., None]:
    """`--data`, for a command that also has `--column` and `--weights`."""

    @click.option("--data", metavar="FILE", help="A file of observations, or the numbers themselves: 3,5,7.")
    @wraps(command)
    def with_data(*, data: str | None, column: str | None, weights: str | None, **others: object) -> None:
        if data and data.startswith("@") and not os.path.exists(data):
            from steinreg.data.samples import read_reference

            data, own_column, own_weights = read_reference(data)
            column, weights = column or own_column, weights or own_weights
        command(data=data, column=column, weights=weights, **others)

    return with_data


digits = click.option(
    "--digits",
    type=click.IntRange(1, MAX_DIGITS),
    metavar="N",
    default=DEFAULT_DIGITS,
    show_default=True,
    help="Significant digits.",
)
metrics = click.option(
    "--metric",
    "metrics",
    type=click.Choice(METRICS, case_sensitive=False),
    multiple=True,
    callback=lambda context, option, names: tuple(dict.fromkeys(names)),
    help="A metric; repeat it for several.",
)
certify = click.option("--certify", is_flag=True, help="Prove an interval that contains the distance.")
column = click.option("--column", metavar="NAME", help="The column that holds them.")
weights = click.option("--weights", metavar="NAME", help="A column that says how often each occurs.")
setting = click.option("--setting", metavar="NAME", help="The Stein operators to use; see `list settings`.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, with numbers as decimal strings.")
every_bound = click.option(
    "--all", "every_bound", is_flag=True, help="Show every bound, not just the best few."
)


def _checked_plot(context: click.Context, option: click.Parameter, path: str | None) -> str | None:
    if path is not None:
        require("matplotlib")
        from steinreg.plots.figure import check_destination

        check_destination(path)
    return path


plot = click.option(
    "--plot", metavar="FILE", callback=_checked_plot, help="Save a picture, as .png, .svg or .pdf."
)
