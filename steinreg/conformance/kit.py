"""Running the checks on whatever is named: families, their members, settings, bounds and whole plugins."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from steinreg.conformance.bounds import check_bounds
from steinreg.conformance.families import Check, MemberChecks
from steinreg.conformance.findings import Finding, failure_of
from steinreg.conformance.members import members_of
from steinreg.conformance.settings import SettingChecks
from steinreg.core.errors import InputError, PluginError
from steinreg.core.expression import needs_value
from steinreg.core.family import Family
from steinreg.core.plugin import Plugin
from steinreg.core.registry import Registry, or_default
from steinreg.core.results import BoundMethod
from steinreg.core.setting import Setting
from steinreg.core.spec import parse
from steinreg.laws.distribution import Distribution

_FAMILIES_PER_BOUND = 16


class NotConforming(PluginError, AssertionError):
    """A check has failed."""


def check(*subjects: object, registry: Registry | None = None) -> list[Finding]:
    """Check families, distributions, settings, bounds or plugins, or their names; with none, all there are."""
    return list(findings_for(subjects, registry))


def assert_conforms(*subjects: object, registry: Registry | None = None) -> None:
    """`check` for a test suite: it raises an `AssertionError` that lists every failure."""
    __tracebackhide__ = True
    if failures := [str(finding) for finding in findings_for(subjects, registry) if finding.failure]:
        raise NotConforming("\n".join(failures))


def findings_for(subjects: Sequence[object], registry: Registry | None = None) -> Iterator[Finding]:
    # A copy takes in what is not yet registered, and alone loses a plugin whose hook crashes.
    plugins = or_default(registry).copy()
    items = [item for subject in subjects for item in _items(subject, plugins)]
    if not subjects:
        items = [*plugins.families.values(), *plugins.settings.values()]
    unrelated = [plugin for plugin in plugins.plugins if plugin.error and subjects and plugin not in items]
    for item in items:
        yield from _findings(item, plugins)
    for plugin in plugins.plugins:
        if plugin.error and plugin not in unrelated:
            yield Finding(plugin.name, f"the plugin {plugin.name}", "loading", plugin.error)


def _items(subject: Any, registry: Registry) -> list[Any]:
    """The families, members, settings, bounds and plugins that a subject stands for."""
    if isinstance(subject, str):
        return _named(subject, registry)
    if isinstance(subject, Distribution | Family):
        member = subject.family if isinstance(subject, Distribution) else subject
        _items(type(member), registry)
        return [member]
    registered = (*registry.families.values(), *registry.bounds.values())
    if isinstance(subject, Setting) or any(subject is known for known in registered):
        return [subject]
    if not any(plugin.source is subject for plugin in registry.plugins):
        registry.register(subject)
    return next(_contents(plugin) for plugin in registry.plugins if plugin.source is subject)


def _named(name: str, registry: Registry) -> list[Any]:
    if "(" in name:
        member = parse(name, registry)
        if free := member.free_parameters():
            raise needs_value(free)
        return [member]
    found: list[Any] = [kind[name] for kind in (registry.settings, registry.bounds) if name in kind]
    found += [item for plugin in registry.plugins if plugin.name == name for item in _contents(plugin)]
    with suppress(*([InputError] if found else [])):
        if (family := registry.family(name)) not in found:
            found.insert(0, family)
    return found


def _contents(plugin: Plugin) -> list[Any]:
    return [plugin, *plugin.families, *plugin.settings, *plugin.bounds]


def _findings(item: Any, registry: Registry) -> Iterator[Finding]:
    if isinstance(item, Setting):
        yield from _run(item.name, f"the setting {item.name}", SettingChecks(item, registry).all)
    elif isinstance(item, BoundMethod):
        yield from _run(item.name, f"the bound {item.name}", partial(_bound_checks, item, registry))
    elif isinstance(item, Family):
        yield from _of_member(item, registry, with_bounds=True)
    elif isinstance(item, type) and issubclass(item, Family):
        members: list[Family] = []
        failure = failure_of(lambda: members.extend(members_of(item, registry)))
        yield Finding(item.name, item.name, "examples", failure)
        for member in members:
            yield from _of_member(member, registry, with_bounds=member is members[0])


def _of_member(member: Family, registry: Registry, *, with_bounds: bool) -> Iterator[Finding]:
    checks = MemberChecks(member, registry)
    stages = [checks.basics, checks.others]
    if with_bounds:
        stages.append(lambda: iter([("bounds", partial(check_bounds, member, registry.bounds, registry))]))
    for stage in stages:
        found = _run(member.name, str(member), stage)
        yield from found
        # One slip would fail all that builds on it, and be lost among the echoes.
        if any(finding.failure for finding in found):
            return


def _bound_checks(bound: BoundMethod, registry: Registry) -> Iterator[Check]:
    families = [
        family
        for family in registry.families.values()
        if family.examples and not (hasattr(family, "law") or hasattr(family, "stands_for"))
    ]
    for family in families[:: max(len(families) // _FAMILIES_PER_BOUND, 1)]:
        member = members_of(family, registry)[0]
        yield f"for {member}", partial(check_bounds, member, [bound.name], registry)


def _run(name: str, subject: str, checks: Callable[[], Iterable[Check]]) -> list[Finding]:
    listed: list[Check] = []
    if failure := failure_of(lambda: listed.extend(checks())):
        return [Finding(name, subject, "formulas", failure)]
    return [Finding(name, subject, title, failure_of(run)) for title, run in listed]
