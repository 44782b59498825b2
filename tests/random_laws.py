"""Seeded random specs, from everyday parameters to ones many orders of magnitude apart."""

import math
import random

CONTINUOUS = {
    "normal": "normal({at}, {width})",
    "student_t": "student_t({shape}, {at}, {width})",
    "cauchy": "cauchy({at}, {width})",
    "laplace": "laplace({at}, {width})",
    "logistic": "logistic({at}, {width})",
    "gumbel": "gumbel({at}, {width})",
    "gamma": "gamma({shape}, scale={width})",
    "exponential": "exponential(rate={width})",
    "chi_squared": "chi_squared({shape})",
    "inverse_gamma": "inverse_gamma({shape}, {width})",
    "f": "f({shape}, {other_shape})",
    "half_normal": "half_normal({width})",
    "lognormal": "lognormal({small}, {mild})",
    "weibull": "weibull({mild}, {width})",
    "pareto": "pareto({shape}, {width})",
    "beta": "beta({shape}, {other_shape})",
    "uniform": "uniform({at}, {at} + {width})",
    "triangular": "triangular({at}, {at} + {chance}*{width}, {at} + {width})",
}
DISCRETE = {
    "bernoulli": "bernoulli({chance})",
    "binomial": "binomial({count}, {chance})",
    "poisson": "poisson({shape})",
    "geometric": "geometric({chance})",
    "negative_binomial": "negative_binomial({shape}, {chance})",
    "hypergeometric": "hypergeometric({count} + {other_count}, {count}, {draws})",
    "beta_binomial": "beta_binomial({count}, {shape}, {other_shape})",
    "zipf": "zipf(1 + {mild})",
    "discrete_uniform": "discrete_uniform({whole}, {whole} + {count})",
}


class RandomLaws:
    """`spread` is how many decades a positive parameter may stray from its everyday size."""

    def __init__(self, seed, spread=0.6):
        self.random, self.spread = random.Random(seed), spread

    def _around(self, middle, spread):
        return float(f"{middle * 10 ** self.random.uniform(-spread, spread):.3g}")

    def _values(self):
        draw, spread = self.random, self.spread
        count, other_count = (math.ceil(self._around(12, spread)) for _ in range(2))
        odds = self._around(0.7, spread)
        return {
            "at": draw.choice([0, round(draw.gauss(0, 1) * self._around(1, spread), 3)]),
            "small": round(draw.gauss(0, 1 + spread / 2), 2),
            "width": self._around(1, spread),
            "shape": self._around(3, spread),
            "other_shape": self._around(3, spread),
            "mild": self._around(1.2, min(spread, 0.4 + spread / 5)),
            "chance": f"{odds}/(1 + {odds})" if odds > 50 else float(f"{odds / (1 + odds):.3g}"),
            "count": count,
            "other_count": other_count,
            "draws": draw.randint(1, count + other_count),
            "whole": draw.randint(-3, 5),
        }

    def spec(self, kind, mixtures=0.1):
        if self.random.random() < mixtures:
            parts = [self.spec(kind, 0) for _ in range(self.random.randint(2, 3))]
            return f"mixture([{', '.join(parts)}], weights={[self._around(1, self.spread) for _ in parts]})"
        return self.random.choice(list(kind.values())).format(**self._values())

    def near_pair(self, kind):
        """One law, and itself with its last parameter nudged."""
        spec = self.spec(
            {k: v for k, v in kind.items() if k not in ("hypergeometric", "discrete_uniform")}, 0
        )
        return spec, f"{spec[:-1]}*(1 - 1e-{self.random.randint(2, 4 + int(6 * self.spread))}))"

    def pair(self):
        luck = self.random.random()
        if luck < 0.12:
            return self.near_pair(CONTINUOUS if luck < 0.08 else DISCRETE)
        if luck < 0.65:
            return self.spec(CONTINUOUS), self.spec(CONTINUOUS)
        if luck < 0.87:
            return self.spec(DISCRETE), self.spec(DISCRETE)
        return tuple(self.random.sample([self.spec(CONTINUOUS), self.spec(DISCRETE)], 2))
