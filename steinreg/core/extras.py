"""The libraries that only some features need."""

from importlib.util import find_spec

from steinreg.core.errors import InputError

# For each module: who needs it, its package, and the extra that brings it.
_EXTRAS = {
    "sympy": ("Formulas", "sympy", "formulas"),
    "flint": ("Proofs", "python-flint", "certify"),
    "matplotlib": ("Plots", "matplotlib", "plot"),
    "joblib": ("Parallel sweeps", "joblib cloudpickle", "parallel"),
    "cloudpickle": ("Parallel sweeps", "joblib cloudpickle", "parallel"),
    "distributed": ("Sweeps on a cluster", "distributed", "cluster"),
}


def missing(module: str) -> str | None:
    """What to tell a user who lacks the module; None if it is installed."""
    if find_spec(module) is not None:
        return None
    feature, package, extra = _EXTRAS[module]
    return f"{feature} need the extra '{extra}': pip install {package}"


def require(module: str, context: str = "") -> None:
    if advice := missing(module):
        raise InputError(f"{context} {advice}".lstrip())
