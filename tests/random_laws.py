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

RARER_CONTINUOUS = {
    "beta_prime": "beta_prime({shape}, {other_shape}, {width})",
    "burr_xii": "burr_xii({mild}, {shape}, {width})",
    "chi": "chi({shape}, {width})",
    "frechet": "frechet({shape}, {width})",
    "generalised_extreme_value": "generalised_extreme_value({small}/4, {at}, {width})",
    "generalised_gamma": "generalised_gamma({shape}, {mild}, {width})",
    "generalised_normal": "generalised_normal({mild}, {at}, {width})",
    "generalised_pareto": "generalised_pareto({small}/4, {at}, {width})",
    "gompertz": "gompertz({shape}, {width})",
    "half_cauchy": "half_cauchy({width})",
    "half_student_t": "half_student_t({shape}, {width})",
    "hyperbolic_secant": "hyperbolic_secant({at}, {width})",
    "inverse_gaussian": "inverse_gaussian({width}, {shape})",
    "kumaraswamy": "kumaraswamy({mild}, {shape})",
    "levy": "levy({at}, {width})",
    "log_logistic": "log_logistic({shape}, {width})",
    "log_uniform": "log_uniform({width}, {width} + {shape})",
    "logit_normal": "logit_normal({small}, {mild})",
    "lomax": "lomax({shape}, {width})",
    "maxwell": "maxwell({width})",
    "nakagami": "nakagami(0.5 + {shape}, {width})",
    "noncentral_chi_squared": "noncentral_chi_squared({shape}, {other_shape})",
    "rayleigh": "rayleigh({width})",
    "semicircle": "semicircle({width}, {at})",
    "skew_normal": "skew_normal({small}, {at}, {width})",
    "von_mises": "von_mises({shape})",
}
RARER_DISCRETE = {
    "logarithmic": "logarithmic({chance})",
    "negative_hypergeometric": "negative_hypergeometric({count} + {other_count} + 3, {count}, 3)",
    "skellam": "skellam({shape}, {other_shape})",
    "yule_simon": "yule_simon({shape})",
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
            {k: v for k, v in kind.items() if not k.endswith(("hypergeometric", "discrete_uniform"))}, 0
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

    def reshaped(self, spec, lattice):
        """The law, sometimes moved, reflected or cut. What is cut may be left without mass."""
        luck, values = self.random.random(), self._values()
        if luck < 0.07:
            scale = self.random.choice([1, -1]) * (self.random.randint(1, 3) if lattice else values["width"])
            return f"affine({spec}, shift={values['whole' if lattice else 'at']}, scale={scale})"
        if luck < 0.14:
            low, high = f"low={values['at']}", f"high={values['at']} + {values['shape']}"
            return f"truncate({spec}, {self.random.choice([low, high, f'{low}, {high}'])})"
        return spec

    def varied_pair(self):
        """Like `pair`, with the rarer families and the laws that are built from others."""
        rarer = self.random.random() < 0.4
        kinds = (
            (CONTINUOUS | RARER_CONTINUOUS, DISCRETE | RARER_DISCRETE) if rarer else (CONTINUOUS, DISCRETE)
        )
        lattices = self.random.choices([(0, 0), (1, 1), (0, 1), (1, 0)], [12, 5, 1.5, 1.5])[0]
        if lattices[0] == lattices[1] and self.random.random() < 0.15:
            return self.near_pair(kinds[lattices[0]])
        return tuple(self.reshaped(self.spec(kinds[lattice]), lattice) for lattice in lattices)
