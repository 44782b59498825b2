from __future__ import annotations

import builtins
import inspect
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import click

from steinreg.cli import options
from steinreg.cli.output import print_json, print_tables
from steinreg.core.family import signature
from steinreg.core.parameters import parameters_of
from steinreg.core.plugin import HOST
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
        # The host's own are built from other families, and so come after them.
        for plugin in sorted(registry.plugins, key=lambda plugin: plugin.name == HOST)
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
    "families": (_families, ("call", "summary")),
    "settings": (_settings, ("name", "plugin", "summary")),
    "bounds": (_bounds, ("name", "side", "metrics", "summary")),
    "plugins": (_plugins, ("name", "package", "families", "settings", "bounds", "error")),
}


def _cell(value: object) -> str:
    return ", ".join(value) if isinstance(value, tuple) else "" if value is None else str(value)


def _tables(kind: str, records: Records) -> Iterator[Table]:
    """A table for each plugin's share, unless the columns name the plugin."""
    columns = _LISTINGS[kind][1]
    for plugin, group in groupby(
        records, lambda record: None if "plugin" in columns else record.get("plugin")
    ):
        rows = [Row([_cell(record[column]) for column in columns]) for record in group]
        yield Table(f"{kind} from the plugin {plugin}" if plugin else kind, columns, rows)


@click.command()
@click.argument("kind", type=click.Choice(tuple(_LISTINGS), case_sensitive=False), required=False)
@options.as_json
def command(kind: str | None, as_json: bool) -> None:
    """List the families, settings, bounds and plugins."""
    records = {name: _LISTINGS[name][0](default_registry()) for name in ([kind] if kind else _LISTINGS)}
    if as_json:
        print_json(records[kind] if kind else records)
        return
    print_tables(*(table for name, found in records.items() for table in _tables(name, found)))
