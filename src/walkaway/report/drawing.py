"""What the plots have in common. They are SVG with live text, so the browser's fonts cover every script."""

import base64
import io
import textwrap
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

_PHONE_INCHES = 3.8  # at which text keeps its size on a screen 390 pixels wide
_PHONE_TICK, _PHONE_LINE = 20, 36  # characters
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


def image_of(plot: Plot, for_phone: bool = False) -> str:
    """A `data:` address."""
    import matplotlib.figure

    buffer = io.BytesIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Glyph .* missing")
        figure = matplotlib.figure.Figure((_PHONE_INCHES, 3) if for_phone else None, layout="constrained")
        plot.draw(figure, plot.data)
        if for_phone:
            _wrap_texts(figure)
        figure.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def is_for_phone(figure: Figure) -> bool:
    return figure.get_figwidth() <= _PHONE_INCHES


def panels(
    figure: Figure, width: float, height: float, rows: int = 1, columns: int = 1, **options: Any
) -> list[Axes]:
    """Size the figure, in inches, and divide it. For a phone, the panels stand one above the other."""
    if is_for_phone(figure):
        width, height, rows, columns = _PHONE_INCHES, height * (0.85 * columns + 0.15), rows * columns, 1
        options.pop("width_ratios", None)
    figure.set_size_inches(width, height)
    return list(figure.subplots(rows, columns, squeeze=False, **options).ravel())


def legend_above(figure: Figure, columns: int, *entries: Any, **options: Any) -> None:
    legend = figure.legend(
        *entries, loc="outside upper center", ncols=1 if is_for_phone(figure) else columns, **options
    )
    if is_for_phone(figure):
        figure.set_figheight(figure.get_figheight() + 0.2 * len(legend.get_texts()))


def _wrap_texts(figure: Figure) -> None:
    from matplotlib.text import Text

    def wrapped(text: str, width: int) -> str:
        return "\n".join(textwrap.fill(line, width) for line in text.splitlines())

    for axes in figure.axes:
        ticks = [tick.get_text() for tick in axes.get_yticklabels()]
        if (labels := [wrapped(tick, _PHONE_TICK) for tick in ticks]) != ticks:
            axes.set_yticks(axes.get_yticks(), labels)
            extra_lines = max(label.count("\n") for label in labels) - max(tick.count("\n") for tick in ticks)
            figure.set_figheight(figure.get_figheight() + 0.12 * extra_lines * len(labels))
    for text in figure.findobj(Text):
        if len(text.get_text()) > _PHONE_LINE and not text.get_rotation():
            text.set_text(wrapped(text.get_text(), _PHONE_LINE))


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
