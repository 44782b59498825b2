"""The Kolmogorov distance from one of SciPy's distributions to a shifted copy, by SciPy's own CDF."""

import numpy as np
from scipy import optimize, stats
from scipy.stats._distr_params import distcont, distdiscrete

EXAMPLES = [(name, tuple(shapes)) for name, shapes in distcont + distdiscrete if isinstance(name, str)]


def shifted_pair(name, shapes):
    """The two distributions and their distance: the most mass that a window as wide as the shift can hold."""
    source = getattr(stats, name)
    law = source(*shapes)
    if isinstance(source, stats.rv_discrete):
        return law, source(*shapes, loc=1), law.pmf(np.arange(law.ppf(0.001), law.ppf(0.999) + 1)).max()
    shift = float(f"{(law.ppf(0.75) - law.ppf(0.25)) / 4:.1g}")

    def window(x):
        return law.cdf(x) - law.cdf(x - shift)

    edges = [edge for edge in law.support() if np.isfinite(edge)]
    starts = np.concatenate([law.ppf(np.linspace(0.002, 0.998, 25)), edges])
    x = np.unique(np.concatenate([starts, starts + shift]))
    masses = window(x)
    peaks = (
        optimize.minimize_scalar(
            lambda x: -window(x),
            bounds=(x[max(i - 1, 0)], x[min(i + 1, len(x) - 1)]),
            options={"xatol": 1e-10},
        )
        for i in np.argsort(-masses)[:3]
    )
    return law, source(*shapes, loc=shift), max(masses.max(), *(-peak.fun for peak in peaks))
