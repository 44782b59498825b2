import click

import steinreg as sr
from steinreg.cli import options
from steinreg.cli.output import pair_title, print_json, print_tables
from steinreg.render.comparison import comparison_table
from steinreg.render.formulas import formula_comparison_table
from steinreg.render.table import Table


@click.command()
@click.argument("p")
@click.argument("q")
@options.metrics
@options.digits
@options.certify
@options.setting
@options.every_bound
@options.as_json
@options.plot
def command(
    p: str,
    q: str,
    metrics: tuple[str, ...],
    digits: int,
    certify: bool,
    setting: str | None,
    every_bound: bool,
    as_json: bool,
    plot: str | None,
) -> None:
    """The true distance between P and Q beside its bounds.

    It is given in every metric, unless some are named. With free parameters the bounds are formulas.
    """
    first, second = options.distribution(p), options.distribution(q)
    table = formula_comparison_table if first.free_parameters or second.free_parameters else comparison_table
    results: list[sr.Comparison] = []
    said: dict[str, str] = {}
    metrics = metrics or sr.METRICS
    for result in sr.compare_each(first, second, metrics, digits=digits, certify=certify, setting=setting):
        if not as_json:
            heading = [] if results else [Table(pair_title(first, second))]
            print_tables(*heading, table(result, every_bound=every_bound, said=said))
        results.append(result)
    if as_json:
        print_json(
            {"p": str(first), "q": str(second), "digits": digits, "results": [r.as_dict() for r in results]}
        )
    if plot:
        sr.plot_laws(first, second, plot, comparisons=results)
