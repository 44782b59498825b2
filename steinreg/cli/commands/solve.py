from typing import Any

import click

import steinreg as sr
from steinreg.cli import options
from steinreg.cli.output import print_json, print_tables
from steinreg.core.results import METRICS
from steinreg.render.sweep import solution_table


@click.command()
@click.argument("p")
@click.argument("q")
@click.option("--tolerance", required=True, metavar="NUMBER", help="How small the distance must be.")
@click.option(
    "--metric",
    type=click.Choice(METRICS, case_sensitive=False),
    default="tv",
    show_default=True,
    help="The metric.",
)
@click.option(
    "--by",
    "--bound",
    metavar="QUANTITY",
    help="distance, upper (the best upper bound), or a bound's name.  [default: the distance, if within reach]",
)
@click.option("--low", metavar="NUMBER", help="Where the range starts.  [default: 0.01, or 1 if whole]")
@click.option("--high", metavar="NUMBER", help="Where it ends.  [default: 1e30]")
@click.option("--whole", is_flag=True, help="Whole numbers only, even for a parameter that need not be one.")
@click.option("--greatest", is_flag=True, help="The greatest value within the tolerance, not the least.")
@options.digits
@options.as_json
def command(p: str, q: str, as_json: bool, **settings: Any) -> None:
    """The least parameter that brings P and Q within a tolerance.

    P and Q have one free parameter between them, as in normal 'student_t(df=n)'.
    """
    first, second = options.distribution(p), options.distribution(q)
    solution = sr.solve(first, second, **settings)
    if as_json:
        print_json({"p": str(first), "q": str(second), "digits": settings["digits"], **solution.as_dict()})
    else:
        print_tables(solution_table(solution))
