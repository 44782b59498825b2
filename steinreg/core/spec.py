"""From a spec such as `student_t(df=5)`, or a name and arguments, to a member of a family."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from steinreg.core.errors import InputError, shorten, unknown
from steinreg.core.exact import Source
from steinreg.core.family import Family, signature
from steinreg.core.parameters import Component, Constraint, ListOf, Parameter, Verbatim, parameters_of
from steinreg.core.registry import Registry

Reader = Callable[[Any, Constraint], Any]
"""Turns an argument as given, a syntax node or a Python object, into what its constraint expects."""


def parse(spec: str, registry: Registry) -> Family:
    """The distribution that a spec names."""
    source = Source(spec)

    def family(node: ast.expr) -> Family:
        match node:
            case ast.Name(id=name):
                return build(registry.family(name), (), {}, read, registry)
            case ast.Call(func=ast.Name(id=name), args=positional, keywords=keywords):
                named = {keyword.arg or "**": keyword.value for keyword in keywords}
                if len(named) < len(keywords):
                    raise InputError(f"{shorten(name)}: a parameter is given twice.")
                return build(registry.family(name), positional, named, read, registry)
            case ast.BinOp(left=ast.Name(), op=ast.Sub()) | ast.Call(func=ast.Attribute()):
                advice = " A family's name has no hyphen or dot: see `steinreg list`."
            case _:
                advice = ""
        found = shorten(source.text(node))
        raise InputError(f"Expected a distribution, such as normal(mu=0, sigma=1), not {found!r}.{advice}")

    def read(node: ast.expr, constraint: Constraint) -> Any:
        if isinstance(constraint, Verbatim):
            return source.text(node)
        if isinstance(constraint, ListOf):
            if not isinstance(node, ast.List | ast.Tuple):
                return [read(node, constraint.item)] if constraint.or_one else source.text(node)
            return [read(item, constraint.item) for item in node.elts]
        return family(node) if isinstance(constraint, Component) else source.number(node)

    return family(source.tree)


def build(
    family: type[Family],
    positional: Sequence[Any],
    named: Mapping[str, Any],
    read: Reader,
    registry: Registry,
) -> Family:
    """Match arguments to a family's parameters, with an error that says how to mend a mismatch."""
    declared = parameters_of(family)
    by_position = [field for field in declared if not field.keyword_only]
    if len(positional) > len(by_position):
        raise _too_many(family, declared, len(by_position))
    values = {f.name: read(value, f.constraint) for f, value in zip(by_position, positional, strict=False)}
    spellings = {word: field for field in declared for word in (field.name, field.reciprocal) if word}
    for word, given in named.items():
        if word not in spellings:
            usage = f"The call is {signature(family)}."
            raise InputError(f"{family.name}: {unknown('parameter', word, spellings, usage)}")
        field = spellings[word]
        if field.name in values:
            twice = f"give {field.name} or {field.reciprocal}, not both" if field.reciprocal else None
            raise InputError(f"{family.name}: {twice or f'{word} is given twice'}.")
        value = read(given, field.constraint)
        values[field.name] = value if word == field.name else 1 / field.convert(value, family.name, word)
    if missing := [field.name for field in declared if field.required and field.name not in values]:
        raise InputError(f"{family.name} needs {' and '.join(missing)}. The call is {signature(family)}.")
    member = family(**values)
    # Some calls only describe a member of another family.
    return member.stands_for(registry) if hasattr(member, "stands_for") else member


def _too_many(family: type[Family], declared: Sequence[Parameter], allowed: int) -> InputError:
    for field in declared:
        if field.reciprocal:
            choice = f"{field.reciprocal}= or {field.name}="
            return InputError(f"{family.name}: conventions differ on this parameter, so name it: {choice}.")
    count = f"{allowed} parameter{'s' * (allowed != 1)}"
    return InputError(f"{family.name} takes at most {count} by position. The call is {signature(family)}.")
