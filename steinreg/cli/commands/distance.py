from typing import Any

import click

import steinreg as sr
from steinreg.cli import options
from steinreg.cli.output import pair_title, print_json, print_tables
from steinreg.core.results import proof_of
from steinreg.render.comparison import proved_range
from steinreg.render.table import Row, Table


@click.command()
@click.argument("p")
@click.argument("q")
@options.metrics
@options.digits
@options.certify
@options.as_json
def command(p: str, q: str, metrics: tuple[str, ...], digits: int, certify: bool, as_json: bool) -> None:
    """The true distance between P and Q.

    It is given in every metric, unless some are named.
    """
    first, second = options.distribution(p), options.distribution(q)
    results: list[dict[str, Any]] = []
    rows = []
    failures: dict[str, list[str]] = {}
    for metric in metrics or sr.METRICS:
        try:
            value = sr.distance(first, second, metric, digits=digits, certify=certify)
        except sr.ComputationError as error:
            results.append({"metric": metric, "distance": None, "reason": str(error)})
            failures.setdefault(str(error), []).append(metric)
        else:
            results.append({"metric": metric, "distance": str(value), **proof_of(value), "reason": None})
            rows.append(Row((metric, str(value), proved_range(value))))
    if as_json:
        print_json({"p": str(first), "q": str(second), "digits": digits, "results": results})
    else:
        print_tables(Table(pair_title(first, second), ("",) * 3, rows))
    if failures:
        lines = [f"{', '.join(failed)}: {reason}" for reason, failed in failures.items()]
        raise sr.ComputationError(
            "\n".join([*lines, *["`steinreg compare` may have bounds."] * (not certify)])
        )
