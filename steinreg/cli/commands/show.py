from __future__ import annotations

from contextlib import suppress
from typing import Any

import click

import steinreg as sr
from steinreg.cli import options
from steinreg.cli.output import print_json, print_tables
from steinreg.core.extras import missing
from steinreg.core.family import spell_value
from steinreg.core.parameters import parameters_of
from steinreg.render.formulas import formula_texts, shown_table


def _named(spec: str) -> sr.Distribution:
    with suppress(sr.InputError):
        family = sr.default_registry().family(spec)
        needed = [field for field in parameters_of(family) if field.required]
        if all(isinstance(field.constraint, sr.Range) for field in needed):
            return sr.distribution(f"{family.name}({', '.join(f'{f.name}={f.name}' for f in needed)})")
    return options.distribution(spec)


def _without_formulas(given: sr.Distribution) -> dict[str, Any]:
    arguments = given.family.arguments()
    declared = ((field, arguments.get(field.name)) for field in parameters_of(type(given.family)))
    shown: dict[str, Any] = {
        "distribution": str(given),
        "parameters": [
            {"name": field.name, "value": spell_value(value), "allowed": field.allowed}
            for field, value in declared
            if value is not None
        ],
    }
    if not given.free_parameters:
        return {**shown, "support": str(given.support)}
    # Its ends may be the greater or lesser of free parameters, which only SymPy can write down.
    with suppress(sr.InputError):
        shown["support"] = str(given.family.support())
    return shown


@click.command()
@click.argument("spec")
@options.setting
@click.option("--latex", is_flag=True, help="Write the formulas in LaTeX.")
@options.as_json
@options.plot
def command(spec: str, setting: str | None, latex: bool, as_json: bool, plot: str | None) -> None:
    """The density, score, kernel and Stein operator of SPEC.

    SPEC may have free parameters, as in 'beta(a, b)'. A family's bare name leaves free those that it needs.
    """
    given = _named(spec)
    shown = _without_formulas(given)
    if not (advice := missing("sympy")):
        found = sr.formulas(given, setting)
        texts = {"setting": found.setting, **formula_texts(found, latex=latex)}
        shown = shown | texts if latex else texts | shown
    else:
        shown |= {"setting": setting and given.registry.setting(setting).name, "reason": advice}
    if as_json:
        print_json(shown)
    else:
        print_tables(shown_table(shown))
    if plot:
        sr.plot_stein(given, path=plot, setting=setting)
