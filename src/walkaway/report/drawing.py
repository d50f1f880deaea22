"""What the plots have in common. They are SVG with live text, so the browser's fonts cover every script."""

import base64
import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from walkaway.stats.bootstrap import Estimate

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
GREY = "#6b7280"
_MARKERS = "osD^vPX"  # one more than the colours, so that a seventh series repeats no pair


@contextmanager
def drawing(width: float, height: float) -> Iterator[Figure]:
    """Call `as_image` inside the block."""
    style = {
        "svg.fonttype": "none",
        "svg.hashsalt": "walkaway",
        "text.parse_math": False,
        "font.size": 10,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": GREY,
        "axes.titlesize": 10,
        "legend.frameon": False,
    }
    with matplotlib.rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type, unused-ignore]
        warnings.filterwarnings("ignore", message="Glyph .* missing")
        yield Figure(figsize=(width, height), layout="constrained")


def as_image(figure: Figure) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def draw_intervals(axes: Axes, rows: Sequence[str], series: Mapping[str, Sequence[Estimate | None]]) -> None:
    """One row per name, with a dot and a bar for each series."""
    step = min(0.22, 0.7 / max(len(series), 1))
    for number, (name, figures) in enumerate(series.items()):
        colour, marker = COLOURS[number % len(COLOURS)], _MARKERS[number % len(_MARKERS)]
        axes.plot([], [], marker=marker, color=colour, label=name)
        for row, figure in enumerate(figures):
            height = row + (number - (len(series) - 1) / 2) * step
            if figure is not None:
                axes.plot(figure.estimate, height, marker=marker, color=colour)
                if figure.low is not None and figure.high is not None:
                    axes.plot([figure.low, figure.high], [height, height], color=colour, linewidth=2)
    axes.set_yticks(range(len(rows)), rows)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x", color="#e5e7eb")
    axes.set_axisbelow(True)
