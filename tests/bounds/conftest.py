import pytest

import steinreg as sr


@pytest.fixture
def bound():
    """One method's bound with the first law as the target."""

    def find(method, target, other, metric="tv", **options):
        p, q, role = (other, target, "q") if metric == "kl" else (target, other, "p")
        (result,) = sr.compare_each(p, q, [metric], methods=[method], **options)
        (found,) = [b for b in result.bounds if b.target == role]
        return found

    return find
