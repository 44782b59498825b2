"""The pluggy host: loads plugins, keeps the broken ones out, and answers for the rest."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Any

import attrs
import pluggy

from steinreg.core import hookspecs
from steinreg.core.errors import InputError, PluginError, shorten, unknown
from steinreg.core.expression import Exact
from steinreg.core.family import Family, is_family
from steinreg.core.results import METRICS, BoundMethod
from steinreg.core.setting import Setting

HOST = "steinreg"
SETTING_HOOKS = ("operator", "adjoint", "shift")


@attrs.frozen
class Plugin:
    """A plugin and what it brought. One with an `error` brought nothing."""

    name: str
    origin: str = ""
    families: tuple[type[Family], ...] = ()
    settings: tuple[Setting, ...] = ()
    bounds: tuple[BoundMethod, ...] = ()
    error: str | None = None


class Registry:
    """A set of plugins. `Registry()` has every installed one; `Registry(discover=False)` the host alone."""

    def __init__(self, *, discover: bool = True) -> None:
        self.plugins: list[Plugin] = []
        self.families: dict[str, type[Family]] = {}
        self.settings: dict[str, Setting] = {}
        self.bounds: dict[str, BoundMethod] = {}
        self._spellings: dict[str, type[Family]] = {}
        self._owners: dict[tuple[str, str], str] = {}
        self._manager = _new_manager()
        self.register(import_module("steinreg.builtin"), HOST, HOST)
        if discover:
            self._discover()

    def _discover(self) -> None:
        from importlib.metadata import entry_points

        found = [(entry.dist.name if entry.dist else "", entry) for entry in entry_points(group=HOST)]
        # Our own come first, so that a clash is always charged to the newcomer.
        for origin, entry in sorted(found, key=lambda pair: (pair[0] != HOST, pair[0], pair[1].name)):
            try:
                self.register(entry.load(), entry.name, origin)
            except (Exception, SystemExit) as error:
                self.plugins.append(Plugin(entry.name, origin, error=_describe(error)))

    def register(self, plugin: object, name: str | None = None, origin: str = "") -> None:
        """Add a module or object with hook implementations. On a `PluginError` nothing is added."""
        name = name or getattr(plugin, "__name__", type(plugin).__name__)
        if self._manager.has_plugin(name) or self._manager.is_registered(plugin):
            raise PluginError(f"a plugin named {name!r} is already registered")
        record = _try_out(plugin, name, origin)
        claims = list(_claims(record))
        for claim in claims:
            if claim in self._owners or claims.count(claim) > 1:
                owner = self._owners.get(claim, name)
                raise PluginError(f"the {claim[0]} {claim[1]!r} is already registered by {owner!r}")
        self._manager.register(plugin, name)
        self._owners.update(dict.fromkeys(claims, name))
        self.plugins.append(record)
        for family in record.families:
            self.families[family.name] = family
            self._spellings.update({word.lower(): family for word in (family.name, *family.aliases)})
        self.settings.update({setting.name: setting for setting in record.settings})
        self.bounds.update({bound.name: bound for bound in record.bounds})

    def sources(self) -> list[tuple[object, str, str]]:
        """The arguments of `register` that would build this registry again from the host alone."""
        working = [plugin for plugin in self.plugins[1:] if not plugin.error]
        return [(self._manager.get_plugin(plugin.name), plugin.name, plugin.origin) for plugin in working]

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
        if setting not in self.settings:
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
        """The first answer to a hook. A plugin that raises is marked as broken, and the others are asked."""
        caller = getattr(self._manager.hook, f"steinreg_{hook}")
        try:
            return caller(**arguments)
        except Exception:
            for implementation in caller.get_hookimpls():
                try:
                    implementation.function(*(arguments[name] for name in implementation.argnames))
                except Exception as error:
                    self._retire(implementation.plugin_name, f"steinreg_{hook} raised {_describe(error)}")
                    return self.resolve(hook, **arguments)
            raise

    def _retire(self, name: str, error: str) -> None:
        self._manager.unregister(name=name)
        self.plugins = [attrs.evolve(p, error=error) if p.name == name else p for p in self.plugins]

    def __reduce__(self) -> tuple[Any, ...]:
        if self is default_registry():
            return default_registry, ()
        raise TypeError("only the default registry can be pickled")


@cache
def default_registry() -> Registry:
    """The registry of installed plugins, used wherever no other is given."""
    return Registry()


def _new_manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager(HOST)
    manager.add_hookspecs(hookspecs)
    return manager


def _try_out(plugin: object, name: str, origin: str) -> Plugin:
    """Load a plugin into a manager of its own, where a fault can do no harm."""
    trial = _new_manager()
    try:
        trial.register(plugin, name)
        trial.check_pending()
        families, settings, bounds = (
            tuple(item for items in getattr(trial.hook, f"steinreg_{kind}")() for item in items)
            for kind in ("families", "settings", "bounds")
        )
        for family in families:
            _check_family(family)
        for setting in settings:
            for hook in SETTING_HOOKS:
                if getattr(trial.hook, f"steinreg_{hook}")(setting=setting) is None:
                    raise PluginError(f"the setting {setting.name!r} has no steinreg_{hook}")
        for bound in bounds:
            if strange := set(bound.metrics) - set(METRICS):
                raise PluginError(f"the bound {bound.name!r} names an unknown metric, {strange.pop()!r}")
    except PluginError:
        raise
    except Exception as error:
        raise PluginError(_describe(error)) from error
    return Plugin(name, origin, families, settings, bounds)


def _check_family(family: Any) -> None:
    if not is_family(family):
        raise PluginError(f"{shorten(repr(family))} is not an attrs class derived from steinreg.Family")
    if not str(getattr(family, "name", "")).isidentifier():
        raise PluginError(f"{family.__name__} needs a `name` that is a valid identifier")
    if hasattr(family, "law"):
        return
    for method in ("support", "log_density"):
        if getattr(family, method) is getattr(Family, method):
            raise PluginError(f"the family {family.name!r} does not define {method}")


def _claims(plugin: Plugin) -> Iterable[tuple[str, str]]:
    for family in plugin.families:
        yield from (("family", word.lower()) for word in (family.name, *family.aliases))
    yield from (("setting", setting.name) for setting in plugin.settings)
    yield from (("bound", bound.name) for bound in plugin.bounds)


def _describe(error: BaseException) -> str:
    text = shorten(" ".join(str(error).split()), 300)
    return text if isinstance(error, PluginError) else f"{type(error).__name__}: {text}"
