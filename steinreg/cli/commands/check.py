from itertools import groupby

import attrs
import click

from steinreg.cli import options
from steinreg.cli.output import print_json, print_text
from steinreg.core.errors import PluginError


@click.command()
@click.argument("names", nargs=-1, metavar="[FAMILY]...")
@options.as_json
def command(names: tuple[str, ...], as_json: bool) -> None:
    """Check each formula of a family against the generic route.

    A spec, a setting, a bound or a plugin may be named too. With no name, every family and setting is checked.
    """
    from steinreg.conformance.kit import findings_for

    findings = []
    for name, group in groupby(findings_for(names), key=lambda finding: finding.name):
        findings += (own := list(group))
        failures = [f"\n  {finding}" for finding in own if finding.failure]
        if not as_json:
            verdict = (
                f"{len(failures)} of {len(own)} checks FAILED" if failures else f"{len(own)} checks passed"
            )
            print_text(f"{name}: {verdict}{''.join(failures)}")
    if as_json:
        print_json([attrs.asdict(finding) for finding in findings])
    if failed := dict.fromkeys(finding.name for finding in findings if finding.failure):
        raise PluginError(f"Checks failed for {', '.join(failed)}.")
