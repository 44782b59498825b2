"""One plugin: what it brings, found by trying it out where a fault can do no harm."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import attrs
import pluggy

from steinreg.core import hookspecs
from steinreg.core.errors import PluginError, SteinregError, shorten
from steinreg.core.family import Family, is_family
from steinreg.core.results import METRICS, BoundMethod
from steinreg.core.setting import Setting

HOST = "steinreg"
SETTING_HOOKS = ("operator", "adjoint", "shift")


@attrs.frozen
class Plugin:
    """A plugin and what it brought. The hooks of one with an `error` are not called."""

    name: str
    origin: str = ""
    """The package that it came in; empty if it was registered by hand."""
    families: tuple[type[Family], ...] = ()
    settings: tuple[Setting, ...] = ()
    bounds: tuple[BoundMethod, ...] = ()
    error: str | None = None
    source: Any = None

    def claims(self) -> Iterator[str]:
        """What no other plugin may have too."""
        for family in self.families:
            yield from (f"the family {word.lower()!r}" for word in (family.name, *family.aliases))
        yield from (f"the setting {setting.name!r}" for setting in self.settings)
        yield from (f"a standard setting of step {s.step}" for s in self.settings if s.standard)
        yield from (f"the bound {bound.name!r}" for bound in self.bounds)


@attrs.frozen(eq=False)
class _Single:
    """The hooks of a plugin that is just one family or one bound."""

    item: Any

    @hookspecs.hookimpl
    def steinreg_families(self) -> list[Any]:
        return [self.item] if isinstance(self.item, type) else []

    @hookspecs.hookimpl
    def steinreg_bounds(self) -> list[Any]:
        return [] if isinstance(self.item, type) else [self.item]


def _is_single(source: object) -> bool:
    return isinstance(source, BoundMethod) or (isinstance(source, type) and issubclass(source, Family))


def hooks_of(source: object) -> object:
    return _Single(source) if _is_single(source) else source


def name_of(source: object) -> str:
    fallback = getattr(source, "__name__", type(source).__name__)
    return str(getattr(source, "name", fallback) if _is_single(source) else fallback)


def new_manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager(HOST)
    manager.add_hookspecs(hookspecs)
    return manager


def try_out(source: object, name: str, origin: str) -> Plugin:
    """Load a plugin into a manager of its own, and raise `PluginError` for whatever is wrong with it."""
    trial, hooks = new_manager(), hooks_of(source)
    try:
        trial.register(hooks, name)
        trial.check_pending()
        if not trial.get_hookcallers(hooks):
            raise PluginError(f"{name!r} implements no hook. Mark each with @steinreg.hookimpl")
        families, settings, bounds = (
            tuple(item for items in getattr(trial.hook, f"steinreg_{kind}")() for item in items)
            for kind in ("families", "settings", "bounds")
        )
        for family in families:
            _check_family(family)
        for setting in settings:
            _check_setting(setting, trial)
        for bound in bounds:
            _check_bound(bound)
    except Exception as error:
        raise PluginError(describe(error)) from error
    return Plugin(name, origin, families, settings, bounds, source=source)


def _check_family(family: Any) -> None:
    if not is_family(family):
        raise PluginError(f"{shorten(repr(family))} is not an attrs class derived from steinreg.Family")
    name = getattr(family, "name", None)
    if not (isinstance(name, str) and name.isidentifier()):
        raise PluginError(f'{family.__name__} needs a line such as `name = "my_family"`, with no annotation')
    for listing in ("aliases", "examples"):
        if not isinstance(getattr(family, listing), tuple | list):
            raise PluginError(f"the {listing} of the family {name!r} must be a tuple of strings")
    for method in (
        () if hasattr(family, "law") or hasattr(family, "stands_for") else ("support", "log_density")
    ):
        if getattr(family, method) is getattr(Family, method):
            raise PluginError(f"the family {name!r} does not define {method}")


def _check_setting(setting: object, trial: pluggy.PluginManager) -> None:
    if not isinstance(setting, Setting):
        raise PluginError(f"{shorten(repr(setting))} is not a steinreg.Setting")
    for hook in SETTING_HOOKS:
        if getattr(trial.hook, f"steinreg_{hook}")(setting=setting) is None:
            raise PluginError(f"the setting {setting.name!r} has no steinreg_{hook}")


def _check_bound(bound: object) -> None:
    if not isinstance(bound, BoundMethod):
        raise PluginError(f"{shorten(repr(bound))} is not a steinreg.BoundMethod")
    if not set(bound.metrics) <= set(METRICS):
        raise PluginError(f"the metrics of the bound {bound.name!r} must be a tuple from {METRICS}")


def describe(error: BaseException) -> str:
    """An error from somebody else's code, in one line."""
    text = shorten(" ".join(str(error).split()), 300)
    return text if isinstance(error, SteinregError) else f"{type(error).__name__}: {text}"
