"""What every plot shares: matplotlib itself, the house style, and saving."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import matplotlib
from matplotlib.axes import Axes as Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from matplotlib.text import Text

from steinreg.core.errors import InputError, shorten
from steinreg.core.paths import cannot, checked_path

Destination: TypeAlias = str | PathLike[str] | None

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = BLUE, RED, GREEN, ORANGE, PURPLE, SKY = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#E69F00",
    "#CC79A7",
    "#56B4E9",
)
INK, GREY = "#222222", "#888888"

_STYLE: dict[Any, Any] = {
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "figure.titlesize": 11,
    "font.size": 9,
    "grid.color": "#ECECEC",
    "legend.frameon": False,
    "lines.linewidth": 1.6,
    "lines.markersize": 4,
    "text.usetex": False,
}


class Plot(Figure):
    """A figure that notebooks can show although pyplot, with its windows and global state, never sees it."""

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


@contextmanager
def figure(
    path: Destination = None,
    *,
    rows: int = 1,
    columns: int = 1,
    mosaic: str = "",
    panel: tuple[float, float] = (6.0, 3.6),
) -> Iterator[tuple[Plot, list[Axes]]]:
    """A figure and its panels, row by row, to draw on inside the block. It is saved to `path` at the end.

    `panel` is the size of one panel in inches, or of the whole if a `mosaic` such as "AAB;CCB" divides it.
    Text is shown as it is: a `$` never starts mathematics.
    """
    check_destination(path)
    with matplotlib.rc_context(_STYLE):
        plot = Plot(figsize=(panel[0] * columns, panel[1] * rows), dpi=130, layout="constrained")
        panels = (
            plot.subplot_mosaic(mosaic).values()
            if mosaic
            else plot.subplots(rows, columns, squeeze=False).flat
        )
        yield plot, list(panels)
        _take_text_literally(plot)
        if path is not None:
            try:
                plot.savefig(path)
            except (OSError, RuntimeError) as error:
                raise cannot("write", path, error) from None


def check_destination(path: Destination) -> None:
    """Refuse a file that cannot be written. A command calls this before it starts on a long computation."""
    if path is None:
        return
    file = Path(checked_path(path))
    if file.suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise InputError(f"Cannot tell the format of {shorten(file)}: end its name in .png, .svg or .pdf.")
    if not file.parent.is_dir():
        raise cannot("write", file, f"there is no directory {file.parent}")
    if file.is_dir():
        raise cannot("write", file, "it is a directory")


def _take_text_literally(plot: Plot) -> None:
    # Tick labels are still empty here. They must stay mathematics, for the powers of ten on a log axis.
    for text in plot.findobj(Text):
        if text.get_text():
            text.set_parse_math(False)
