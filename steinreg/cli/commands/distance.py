import click

import steinreg as sr
from steinreg.cli import options
from steinreg.cli.output import pair_title, print_json, print_tables
from steinreg.render.table import Row, Table


@click.command()
@click.argument("p")
@click.argument("q")
@options.metrics
@options.digits
@options.as_json
def command(p: str, q: str, metrics: tuple[str, ...], digits: int, as_json: bool) -> None:
    """The true distance between P and Q, in every metric unless some are named."""
    first, second = options.distribution(p), options.distribution(q)
    results = []
    for metric in metrics or sr.METRICS:
        try:
            results.append(
                {"metric": metric, "distance": str(sr.distance(first, second, metric, digits=digits))}
            )
        except sr.ComputationError as error:
            results.append({"metric": metric, "distance": None, "reason": str(error)})  # type: ignore[dict-item]
    if as_json:
        print_json({"p": str(first), "q": str(second), "digits": digits, "results": results})
    else:
        rows = [Row((result["metric"], result["distance"])) for result in results if result["distance"]]
        print_tables(Table(pair_title(first, second), ("", ""), rows))
    if failures := [f"{result['metric']}: {result['reason']}" for result in results if "reason" in result]:
        raise sr.ComputationError("\n".join(failures))
