"""One look for every plot."""

import base64
import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = (
    "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9",
)  # fmt: skip
INK, GREY = "#1c2733", "#8b97a3"


# matplotlib has one set of settings for all threads.
_DRAWING = threading.RLock()


@contextmanager
def plot_style() -> Iterator[None]:
    """Around making and saving figures. The caller's own settings neither count nor change."""
    import matplotlib.style
    from matplotlib.rcsetup import cycler

    own = {
        "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, RED, PURPLE, SKY]),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": GREY,
        "axes.titlelocation": "left",
        "axes.titlesize": 10,
        "font.size": 9,
        "legend.frameon": False,
        "svg.hashsalt": "quietmark",  # the same plot gives the same bytes
        "text.parse_math": False,  # a dollar sign in a name stays a dollar sign
    }
    with _DRAWING, matplotlib.style.context(["default", own]):
        yield


def new_figure(
    rows: int = 1, columns: int = 1, height_in: float = 3.2, width_in: float = 9.0, **grid: Any
) -> tuple["Figure", Any]:
    """A figure and its axes, as `subplots` gives them. Call it within `plot_style`."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width_in, height_in), layout="constrained")
    return figure, figure.subplots(rows, columns, **grid)


def to_svg(figure: "Figure") -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", dpi=150, metadata={"Date": None})
    return buffer.getvalue()


def svg_address(figure: "Figure | bytes") -> str:
    """A figure, or its SVG, as a `data:` address for an image element."""
    svg = figure if isinstance(figure, bytes) else to_svg(figure)
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()
