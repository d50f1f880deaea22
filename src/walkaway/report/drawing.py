"""What the plots have in common. They are SVG with live text, so the browser's fonts cover every script."""

import base64
import io
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from walkaway.report.blocks import Plot
from walkaway.stats.bootstrap import Estimate

# Sections take these two types from here, so that only a plot that is drawn imports matplotlib.
if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
    from matplotlib.figure import Figure as Figure
else:
    Axes = Figure = Any

AS_PERCENT = "{x:.0%}"
# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
GREY = "#6b7280"
_MARKERS = "osD^vPX"  # one more than the colours, so that a seventh series repeats no pair
_STYLE: dict[Any, Any] = {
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


def image_of(plot: Plot) -> str:
    """A `data:` address."""
    import matplotlib.figure

    buffer = io.BytesIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Glyph .* missing")
        figure = matplotlib.figure.Figure(layout="constrained")
        plot.draw(figure, plot.data)
        figure.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def colour_of(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


def draw_intervals(axes: Axes, rows: Sequence[str], series: Mapping[str, Sequence[Estimate | None]]) -> None:
    """One row per name, with a dot and a bar for each series."""
    step = min(0.22, 0.7 / max(len(series), 1))
    for number, (name, figures) in enumerate(series.items()):
        colour, marker = colour_of(number), _MARKERS[number % len(_MARKERS)]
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
