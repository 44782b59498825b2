"""The bound methods for vectors."""

from typing import Any

from steinreg.builtin.bounds import deferred
from steinreg.core.results import BoundMethod, of_vectors


def _method(name: str, metrics: tuple[str, ...], summary: str, **options: Any) -> BoundMethod:
    compute = deferred(f"bounds:{name.replace('-', '_')}", "multivariate")
    return BoundMethod(name, metrics, compute, f"vectors: {summary}", concerns=of_vectors, **options)


_CDF_METRICS = ("tv", "kolmogorov", "wasserstein")

METHODS = [
    _method(
        "marginals", (*_CDF_METRICS, "hellinger"), "from single coordinates", side="lower", targeted=False
    ),
    _method("coupling", _CDF_METRICS, "each coordinate coupled by itself", targeted=False),
    _method("from-kl", ("tv", "kolmogorov", "hellinger"), "from the divergence from the target"),
    _method("quadratic", ("wasserstein",), "the distance of order 2 between normal laws", targeted=False),
    _method("log-concave", ("wasserstein",), "the gap between the scores, over the target's curvature"),
]
