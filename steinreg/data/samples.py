"""Data as a distribution."""

from __future__ import annotations

import os
import re

from steinreg.core.errors import InputError
from steinreg.core.registry import Registry
from steinreg.data.table import read_table
from steinreg.laws.distribution import Distribution, distribution

_REFERENCE = re.compile(r"@((?:[A-Za-z]:[\\/])?[^:]+)(?::([^:]*))?(?::(.*))?", re.S)


def empirical(values: object, weights: object = None, *, registry: Registry | None = None) -> Distribution:
    """The distribution that gives each value its share of the weights, which default to equal."""
    found: Distribution = distribution("finite", values=values, weights=weights, registry=registry)
    return found


def read_reference(reference: str) -> tuple[str, str | None, str | None]:
    """The file and columns that `@FILE`, `@FILE:COLUMN` or `@FILE:COLUMN:WEIGHTS` names."""
    if (parts := _REFERENCE.fullmatch(reference)) is None:
        raise InputError("Name data as @FILE, @FILE:COLUMN or @FILE:COLUMN:WEIGHTS.")
    path, column, weights = (reference[1:], None, None) if os.path.isfile(reference[1:]) else parts.groups()
    return os.path.expanduser(path), column or None, weights or None


def empirical_from_file(reference: str) -> Distribution:
    path, column, weights = read_reference(reference)
    table = read_table(path)
    return empirical(table.column(column), table.column(weights) if weights else None)
