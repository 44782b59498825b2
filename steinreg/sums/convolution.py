"""Convolution of masses in fixed point, to any precision."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from steinreg.arithmetic.numeric import Plain
from steinreg.core.errors import OutOfReach
from steinreg.core.sumset import pairwise_total, repeated

MOST_BITS = 2**23
"""The most that one table may hold. Beyond it, rounding in the FFT would come within sight of a unit."""
_DIRECT_PRODUCTS = 600
_DIRECT_BYTES = 6000


@attrs.frozen(eq=False, slots=False)
class Table:
    """The masses at `start`, `start` + 1, … in units of 2^−depth, as Python ints that are rounded down.

    `lost` bounds the units that are missing in all, inside the table and beyond it.
    """

    start: int
    masses: Plain
    depth: int
    lost: int

    @cached_property
    def below(self) -> Plain:
        """Like the next two, it starts one point before the table and ends one after."""
        return _running_sum(self.masses)

    @cached_property
    def above(self) -> Plain:
        return self.below[-1] - self.below

    @cached_property
    def balance(self) -> Plain:
        moments = _running_sum(self.masses * np.arange(len(self.masses)))
        return self.below * moments[-1] // self.below[-1] - moments

    def __add__(self, other: Table) -> Table:
        """The table of the sum of two independent terms."""
        masses = _convolve(self.masses, other.masses, self.depth) >> self.depth
        first, last = np.flatnonzero(masses)[[0, -1]].tolist()
        check_size(last - first, self.depth)
        lost = self.lost + other.lost + len(masses)
        return Table(self.start + other.start + first, masses[first : last + 1], self.depth, lost)


def _running_sum(terms: Plain) -> Plain:
    return np.concatenate([[0], terms, [0]]).cumsum()


def check_size(points: float, depth: int) -> None:
    if points * depth > MOST_BITS:
        raise OutOfReach("The law of this sum is out of reach: it is spread over too many points.")


def convolved(parts: Sequence[tuple[Table, int]]) -> Table:
    """The table of a sum with so many copies of each term."""
    return pairwise_total([repeated(table, count, Table.__add__) for table, count in parts], Table.__add__)


def _convolve(first: Plain, second: Plain, depth: int) -> Plain:
    """Exactly. Long arrays are laid end to end as two integers, whose product holds every sum of products."""
    if len(first) * len(second) <= _DIRECT_PRODUCTS or min(len(first), len(second)) < 16:
        return np.convolve(first, second)
    width = depth // 4 + 1
    packed = (b"".join(mass.to_bytes(width, "little") for mass in masses) for masses in (first, second))
    size = (len(first) + len(second) - 1) * width
    product = _multiply(*packed).to_bytes(size, "little")
    return np.array([int.from_bytes(product[i : i + width], "little") for i in range(0, size, width)], object)


def _multiply(first: bytes, second: bytes) -> int:
    """Python's own product is far slower than an FFT for long integers."""
    if min(len(first), len(second)) <= _DIRECT_BYTES:
        return int.from_bytes(first, "little") * int.from_bytes(second, "little")
    size = 1 << (len(first) + len(second)).bit_length()
    spectra = {data: np.fft.rfft(np.frombuffer(data, np.uint8), size) for data in {first, second}}
    columns = np.rint(np.fft.irfft(spectra[first] * spectra[second], size)).astype("<u8")
    return sum(int.from_bytes(columns[k::8].tobytes(), "little") << 8 * k for k in range(8))
