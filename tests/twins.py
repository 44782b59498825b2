"""A bundled distribution beside a copy that is given nothing but its support and its log-density."""

import attrs

import steinreg as sr


def density_only(spec):
    member = sr.distribution(spec).family

    @attrs.frozen
    class Bare(sr.Family):
        name = "bare"

        def support(self):
            return member.support()

        def log_density(self, x, m):
            return member.converted(getattr(m, "base", m).number).log_density(x, m)

    return sr.distribution(Bare())


def figures(p, q, digits):
    """Every distance and every bound that does not rest on a family's name."""
    found = {}
    for comparison in sr.compare_each(p, q, sr.METRICS, digits=digits):
        found[comparison.metric] = comparison.distance
        for bound in comparison.bounds:
            found[comparison.metric, bound.method, bound.target] = bound.value
    return found


def disagreements(spec, other, digits):
    bundled, bare = figures(spec, other, digits), figures(density_only(spec), other, digits)
    return {
        key: (bundled[key], bare[key])
        for key in bare.keys() & bundled.keys()
        if not _agree(bundled[key], bare[key], digits)
    }


def _agree(first, second, digits):
    if first is None or second is None or str(first) == str(second):
        return str(first) == str(second)
    first, second = first.decimal, second.decimal
    return first.is_finite() and abs(first - second).scaleb(digits - 1 - first.adjusted()) <= 1
