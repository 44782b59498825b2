"""How far apart are two probability distributions? The true distance, beside bounds from Stein's method."""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported at its first use, so plugins start without NumPy.
_public, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name == "__version__":
        from importlib.metadata import version

        return version(__name__)
    if name not in __all__:
        raise AttributeError(
            f"module 'steinreg' has no attribute {name!r}. Families and metrics are named in strings, as in"
            " sr.distribution('zero_bias(uniform)') and sr.distance('normal', 'student_t(5)', 'tv')"
        )
    return _public(name)
