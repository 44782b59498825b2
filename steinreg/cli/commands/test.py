import click

import steinreg as sr
from steinreg.cli import options
from steinreg.cli.output import print_json, print_tables
from steinreg.render.lecam import design_table, report_tables


@click.command()
@click.argument("null")
@click.argument("alternative")
@click.option("--radius", metavar="TV", help="Of the ball around ALTERNATIVE.  [default: half the distance]")
@click.option(
    "--level", default="0.05", show_default=True, metavar="RATE", help="The error rate to plan for."
)
@click.option("--type-ii", metavar="RATE", help="A different rate for the type II error.")
@click.option(
    "--n",
    "sizes",
    multiple=True,
    metavar="N",
    help="A sample size to give the errors at; repeat it for several.",
)
@options.data
@options.column
@options.weights
@options.digits
@options.as_json
@options.plot
def command(
    null: str,
    alternative: str,
    radius: str | None,
    level: str,
    type_ii: str | None,
    sizes: tuple[str, ...],
    data: str | None,
    column: str | None,
    weights: str | None,
    digits: int,
    as_json: bool,
    plot: str | None,
) -> None:
    """How much data tells NULL from ALTERNATIVE.

    One test is against ALTERNATIVE alone, and one against every law near it. With --data, both decide.
    """
    from steinreg.lecam.report import report
    from steinreg.lecam.sample import sample_of

    if data is None and (column or weights):
        raise sr.InputError("--column and --weights name columns of a file: give it with --data.")
    sample = None if data is None else sample_of(data, weights, column)
    test = sr.lecam_test(*map(options.distribution, (null, alternative)), radius=radius, digits=digits)
    found = report(test, level, type_ii, sizes, sample)
    if as_json:
        print_json(found)
    else:
        print_tables(design_table(test), *report_tables(found))
    if plot:
        sr.plot_errors(test, plot, level=level, type_ii=type_ii)
