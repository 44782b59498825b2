from __future__ import annotations

import builtins
import inspect
from typing import Any

import click

from steinreg.cli import options
from steinreg.cli.output import print_json, print_tables
from steinreg.core.family import signature
from steinreg.core.parameters import parameters_of
from steinreg.core.registry import Registry, default_registry
from steinreg.render.table import Row, Table

Records = builtins.list[dict[str, Any]]


def _families(registry: Registry) -> Records:
    return [
        {
            "name": family.name,
            "plugin": plugin.name,
            "call": signature(family),
            "summary": (inspect.getdoc(family) or "").partition("\n")[0] if family.__doc__ else "",
            "aliases": family.aliases,
            "parameters": {field.name: field.allowed for field in parameters_of(family)},
        }
        for plugin in registry.plugins
        for family in plugin.families
    ]


def _settings(registry: Registry) -> Records:
    return [
        {"name": s.name, "plugin": p.name, "summary": s.summary} for p in registry.plugins for s in p.settings
    ]


def _bounds(registry: Registry) -> Records:
    return [
        {"name": b.name, "plugin": p.name, "side": b.side, "metrics": b.metrics, "summary": b.summary}
        for p in registry.plugins
        for b in p.bounds
    ]


def _plugins(registry: Registry) -> Records:
    return [
        {
            "name": plugin.name,
            "package": plugin.origin,
            **{kind: len(getattr(plugin, kind)) for kind in ("families", "settings", "bounds")},
            "error": plugin.error,
        }
        for plugin in registry.plugins
    ]


_LISTINGS = {
    "families": (_families, ("call", "plugin", "summary")),
    "settings": (_settings, ("name", "plugin", "summary")),
    "bounds": (_bounds, ("name", "side", "metrics", "plugin", "summary")),
    "plugins": (_plugins, ("name", "package", "families", "settings", "bounds", "error")),
}


def _cell(value: object) -> str:
    return ", ".join(value) if isinstance(value, tuple) else "" if value is None else str(value)


@click.command()
@click.argument("kind", type=click.Choice(tuple(_LISTINGS), case_sensitive=False), required=False)
@options.as_json
def command(kind: str | None, as_json: bool) -> None:
    """List the families, settings, bounds and plugins."""
    records = {name: _LISTINGS[name][0](default_registry()) for name in ([kind] if kind else _LISTINGS)}
    if as_json:
        print_json(records[kind] if kind else records)
        return
    tables = []
    for name, found in records.items():
        columns = [column for column in _LISTINGS[name][1] if any(record[column] for record in found)]
        tables.append(Table(name, columns, [Row([_cell(record[c]) for c in columns]) for record in found]))
    print_tables(*tables)
