from __future__ import annotations

from typing import Any

import attrs
import click

import steinreg as sr
from steinreg.cli import options
from steinreg.cli.output import print_json, print_tables
from steinreg.render.comparison import comparison_table
from steinreg.render.impact import concentration_table, impact_table, posteriors_table


@click.command()
@click.argument("model")
@options.data
@options.column
@options.weights
@click.option(
    "--prior",
    "priors",
    multiple=True,
    required=True,
    help="A distribution, @FILE, a formula, flat, jeffreys or haldane; repeat it for several.",
)
@click.option("--baseline", default="flat", show_default=True, help="The prior to measure against.")
@options.metrics
@options.digits
@options.every_bound
@click.option("--prefixes", is_flag=True, help="Follow the posterior along growing prefixes of the data.")
@click.option("--simulate", type=click.IntRange(1), metavar="N", help="The same, along N draws at --truth.")
@click.option("--truth", metavar="THETA", help="The centre of the ball.  [default: the last estimate]")
@click.option("--radius", metavar="R", help="Of the ball.  [default: three times the last estimate's]")
@click.option("--ball", metavar="METRIC", help="parameter, tv or hellinger.  [default: parameter]")
@click.option("--seed", type=click.IntRange(0), help="Of the simulation.  [default: 0]")
@options.as_json
@options.plot
def command(
    model: str,
    data: str | None,
    column: str | None,
    weights: str | None,
    priors: tuple[str, ...],
    baseline: str,
    metrics: tuple[str, ...],
    digits: int,
    every_bound: bool,
    prefixes: bool,
    simulate: int | None,
    as_json: bool,
    plot: str | None,
    **ball: Any,
) -> None:
    """How much a prior moves the posterior of MODEL's free parameter, as in 'poisson(mu=theta)'.

    Any other free name in MODEL is a column of the file.
    """
    from steinreg.bayes.growth import round_sizes
    from steinreg.bayes.impact import impacts
    from steinreg.bayes.posteriors import read_likelihood

    ball = {"metric" if name == "ball" else name: value for name, value in ball.items() if value is not None}
    if (data is None) == (simulate is None):
        raise sr.InputError("Give either --data, or --simulate with --truth.")
    base, *given = (options.distribution(text) if text[:1] == "@" else text for text in (baseline, *priors))
    if prefixes or simulate:
        if len(priors) > 1 or metrics:
            raise sr.InputError(
                "--prefixes and --simulate take one --prior, and --ball in place of --metric."
            )
        sizes = round_sizes(simulate) if simulate else None
        reading: dict[str, Any] = {"column": column, "weights": weights}
        growth = sr.concentration(model, data, given[0], base, sizes=sizes, digits=digits, **ball, **reading)
        print_json(growth.as_dict()) if as_json else print_tables(concentration_table(growth))
        if plot:
            sr.plot_concentration(growth, plot)
        return
    if ball:
        raise sr.InputError("--truth, --radius, --ball and --seed go with --prefixes or --simulate.")
    registry, metrics = sr.default_registry(), tuple(dict.fromkeys(metrics)) or ("wasserstein",)
    likelihood = read_likelihood(model, data, registry, weights, column)
    found = impacts(likelihood, given, base, metrics, digits, registry)
    if as_json:
        print_json(
            {"p": found[0].p, "q": found[0].q, "digits": digits, "results": [i.as_dict() for i in found]}
        )
    else:
        tables = [impact_table(*found[k :: len(metrics)]) for k in range(len(metrics))]
        for impact in found * every_bound:
            table = comparison_table(impact, every_bound=True)
            tables.append(attrs.evolve(table, title=f"{table.title}, p = baseline, q = {impact.prior}"))
        print_tables(posteriors_table(str(likelihood), found), *tables)
    if plot:
        sr.plot_impact(found[:: len(metrics)], plot)
