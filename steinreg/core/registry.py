"""The pluggy host: loads plugins, keeps the broken ones out, and answers for the rest."""

from __future__ import annotations

import warnings
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any, TypeVar

import attrs

from steinreg.core.errors import InputError, PluginError, SteinregError, shorten, unknown
from steinreg.core.expression import Exact
from steinreg.core.family import Family
from steinreg.core.plugin import HOST, Plugin, describe, hooks_of, name_of, new_manager, try_out
from steinreg.core.results import BoundMethod
from steinreg.core.setting import Setting

Source = TypeVar("Source")


class Registry:
    """A set of plugins. `Registry()` has every installed one; `Registry(discover=False)` the host alone."""

    families: dict[str, type[Family]]
    settings: dict[str, Setting]
    bounds: dict[str, BoundMethod]

    def __init__(self, *, discover: bool = True) -> None:
        self.plugins: list[Plugin] = []
        self._manager = new_manager()
        self._add(try_out(import_module("steinreg.builtin"), HOST, HOST))
        if discover:
            self._discover()

    def _discover(self) -> None:
        from importlib.metadata import entry_points

        found = [(entry.dist.name if entry.dist else "?", entry) for entry in entry_points(group=HOST)]
        # Our own come first, so that a clash is always charged to the newcomer.
        for origin, entry in sorted(found, key=lambda pair: (pair[0] != HOST, pair[0], pair[1].name)):
            try:
                self._add(try_out(entry.load(), entry.name, origin))
            except (Exception, SystemExit) as error:
                self.plugins.append(Plugin(entry.name, origin, error=describe(error)))

    def register(self, plugin: Source, name: str | None = None) -> Source:
        """Add a family, a bound, or a module or object with hooks. On a `PluginError` nothing is added.

        It returns the plugin, so it can decorate a class. A definition that is run again replaces itself.
        """
        record = try_out(plugin, name or name_of(plugin), "")
        self._add(record, next((old for old in self.plugins if _redefines(record, old)), None))
        return plugin

    def _add(self, new: Plugin, replaced: Plugin | None = None) -> None:
        others = [plugin for plugin in self.plugins if plugin is not replaced]
        owners = {claim: plugin.name for plugin in others for claim in plugin.claims()}
        for claim in new.claims():
            if claim in owners:
                raise PluginError(f"{claim} is already registered by the plugin {owners[claim]!r}")
            owners[claim] = new.name
        for plugin in others:
            if plugin.source is new.source or (plugin.source is not None and plugin.name == new.name):
                raise PluginError(f"the plugin {plugin.name!r} is already registered")
        if replaced:
            self._manager.unregister(name=replaced.name)
        self._manager.register(hooks_of(new.source), new.name)
        self.plugins = [*others, new]
        self.families = {family.name: family for plugin in self.plugins for family in plugin.families}
        self.settings = {setting.name: setting for plugin in self.plugins for setting in plugin.settings}
        self.bounds = {bound.name: bound for plugin in self.plugins for bound in plugin.bounds}
        self._spellings = {word.lower(): f for f in self.families.values() for word in (f.name, *f.aliases)}

    def copy(self) -> Registry:
        """A registry with the same plugins, which more can be added to without changing this one."""
        twin = Registry(discover=False)
        for plugin in self.plugins[1:]:
            if plugin.error:
                twin.plugins.append(plugin)
            else:
                twin._add(plugin)
        return twin

    def sources(self) -> list[tuple[Any, str]]:
        """The arguments of `register` for each working plugin but the host's own."""
        return [(plugin.source, plugin.name) for plugin in self.plugins[1:] if not plugin.error]

    def family(self, name: str) -> type[Family]:
        """The family with this name or alias, in any case."""
        key = name.lower()
        if key in self._spellings:
            return self._spellings[key]
        for family in self.families.values():
            if key in family.lookalikes:
                raise InputError(f"'{name}' is not a family here. {family.lookalikes[key]}")
            if key in family.scipy:
                call = family.scipy[key].replace("{", "").replace("}", "")
                raise InputError(f"'{name}' is not a family here. SciPy's {key} is {call}.")
        broken = [plugin.name for plugin in self.plugins if plugin.error]
        advice = "`steinreg list` shows them all."
        if broken:
            advice += f" A plugin failed to load ({', '.join(broken)}): see `steinreg list plugins`."
        raise unknown("family", name, self.families, advice)

    def setting(self, setting: str | Setting) -> Setting:
        if isinstance(setting, Setting):
            return setting
        if not isinstance(setting, str) or setting not in self.settings:
            raise unknown("setting", setting, self.settings)
        return self.settings[setting]

    def standard_setting(self, step: Exact) -> Setting:
        """The setting that plain densities (step 0), or masses on a lattice, are stated in."""
        for setting in self.settings.values():
            if setting.standard and setting.step == step:
                return setting
        # Distances need a measure but no operators, so they outlive a missing plugin.
        return Setting("plain", step=step, standard=True)

    def resolve(self, hook: str, **arguments: object) -> Any:
        """The first answer to a hook. A plugin that crashes is set aside, and the others are asked."""
        caller = getattr(self._manager.hook, f"steinreg_{hook}")
        try:
            return caller(**arguments)
        except SteinregError:
            raise
        except Exception:
            for implementation in reversed(caller.get_hookimpls()):
                try:
                    implementation.function(*(arguments[name] for name in implementation.argnames))
                except Exception as error:
                    self._retire(implementation.plugin_name, f"steinreg_{hook} raised {describe(error)}")
                    return self.resolve(hook, **arguments)
            raise

    def _retire(self, name: str, error: str) -> None:
        self._manager.unregister(name=name)
        self.plugins = [
            attrs.evolve(p, error=p.error or error) if p.name == name else p for p in self.plugins
        ]
        warnings.warn(f"The plugin {name!r} is set aside: {error}", stacklevel=2)

    def __reduce__(self) -> tuple[Any, ...]:
        if self is default_registry() and all(plugin.origin for plugin in self.plugins):
            return default_registry, ()
        # A module cannot be pickled, so it goes by its name.
        return _assembled, ([(s.__name__ if isinstance(s, ModuleType) else s, n) for s, n in self.sources()],)


@cache
def default_registry() -> Registry:
    """The registry of installed plugins, used wherever no other is given."""
    return Registry()


def or_default(registry: object) -> Registry:
    """What a `registry=` argument stands for."""
    if registry is None:
        return default_registry()
    if not isinstance(registry, Registry):
        raise InputError(f"registry must be a Registry, not {shorten(repr(registry))}.")
    return registry


def register(plugin: Source, name: str | None = None) -> Source:
    """`Registry.register` for the default registry."""
    return default_registry().register(plugin, name)


def _assembled(sources: list[tuple[Any, str]]) -> Registry:
    registry = Registry(discover=False)
    for source, name in sources:
        registry.register(import_module(source) if isinstance(source, str) else source, name)
    return registry


def _redefines(new: Plugin, old: Plugin) -> bool:
    def definition(source: object) -> tuple[str, str]:
        kind = source if isinstance(source, type) else type(source)
        return kind.__module__, kind.__qualname__

    return not old.origin and old.name == new.name and definition(old.source) == definition(new.source)
