import attrs

import steinreg as sr


@attrs.frozen
class ConwayMaxwellPoisson(sr.Family):
    """The Conway–Maxwell–Poisson law, with mass proportional to lam^x / (x!)^nu."""

    name = "cmp"
    examples = ("cmp(lam=3, nu=1.5)", "cmp(lam=1.2, nu=0.4)")
    normalised = False

    lam: sr.Number = sr.parameter(sr.POSITIVE)
    nu: sr.Number = sr.parameter(sr.POSITIVE)

    def support(self) -> sr.Support:
        return sr.integers(0)

    def log_density(self, x: sr.Number, m: sr.Arithmetic) -> sr.Number:
        return x * m.log(self.lam) - self.nu * m.log_gamma(x + 1)


@sr.hookimpl
def steinreg_families() -> list[type[sr.Family]]:
    return [ConwayMaxwellPoisson]
