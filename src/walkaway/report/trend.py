"""The nightly history as a plot."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.lines import Line2D

from walkaway.report.drawing import COLOURS, GREY, as_image, drawing
from walkaway.stats.bootstrap import Estimate
from walkaway.workflows.audit.night_result import Night

_MARKERS = {"pass": "o", "inconclusive": ".", "fail": "x"}


def trend_plot(history: Sequence[Night], bound: float) -> str:
    """A line breaks where a new series begins."""
    names = list(dict.fromkeys(night.simulator for night in history))
    with drawing(10, 4.4) as figure:
        panels = figure.subplots(2, 1, sharex=True)
        for axes, field, title in zip(
            panels, ("marginal_bias", "delta"), ("Marginal bias", "Δ"), strict=True
        ):
            for (name, _), run in groupby(history, lambda night: (night.simulator, night.series_id)):
                nights, colour = list(run), COLOURS[names.index(name) % len(COLOURS)]
                days = date2num([night.window_end for night in nights])  # type: ignore[no-untyped-call]
                estimate, low, high = np.array([_numbers(getattr(night, field)) for night in nights], float).T
                axes.plot(days, estimate, color=colour, linewidth=1)
                axes.vlines(days, low, high, color=colour, alpha=0.25, linewidth=3)
                for verdict, marker in _MARKERS.items():
                    chosen = np.array([night.verdict == verdict for night in nights])
                    axes.plot(days[chosen], estimate[chosen], marker, color=colour, markersize=5)
            axes.axhline(0, color=GREY, linewidth=0.8)
            axes.set_ylabel(title)
        for side in (-bound, bound):
            panels[0].axhline(side, color=GREY, linewidth=0.8, linestyle="--")
        ends = date2num([night.window_end for night in history])  # type: ignore[no-untyped-call]
        panels[1].set_xlim(ends.min() - 3, ends.max() + 3)
        locator = AutoDateLocator()  # type: ignore[no-untyped-call]
        panels[1].xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
        panels[1].set_xlabel("End of the window")
        keys = [
            Line2D([], [], color=COLOURS[number % len(COLOURS)], label=name)
            for number, name in enumerate(names)
        ]
        keys += [
            Line2D([], [], color=GREY, marker=marker, linestyle="", label=name)
            for name, marker in _MARKERS.items()
        ]
        keys.append(Line2D([], [], color=GREY, linestyle="--", label="bound"))
        figure.legend(handles=keys, loc="outside upper center", ncols=min(len(keys), 7))
        return as_image(figure)


def _numbers(figure: Estimate | None) -> tuple[float | None, ...]:
    return (figure.estimate, figure.low, figure.high) if figure else (None, None, None)
