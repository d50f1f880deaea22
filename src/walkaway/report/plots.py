"""The audit's plots, each as an image that can stand in a page."""

from collections.abc import Mapping

from matplotlib.ticker import PercentFormatter

from walkaway.core.turns import STAGES
from walkaway.report.drawing import COLOURS, GREY, as_image, draw_intervals, drawing
from walkaway.report.tables import GROUPS
from walkaway.workflows.audit.simulator_result import SimulatorResult


def bias_plot(simulators: Mapping[str, SimulatorResult]) -> str:
    with drawing(5.6, 2.2 + 0.4 * len(simulators)) as figure:
        axes = figure.subplots()
        series = {
            found.title(name): [found.bias_non_buyers, found.bias_buyers, found.delta]
            for name, found in simulators.items()
        }
        draw_intervals(axes, ["Non-buyers", "Buyers", "Δ"], series)
        axes.axvline(0, color=GREY)
        axes.set_xlabel("Simulated minus real, in stages (right: closer to buying)")
        figure.legend(loc="outside upper center", ncols=min(len(series), 2))
        return as_image(figure)


def share_plot(simulators: Mapping[str, SimulatorResult]) -> str:
    """Each simulator stands beside the real turns of the probes that it answered."""
    with drawing(10, 0.4 + 2.3 * len(simulators)) as figure:
        grid = figure.subplots(len(simulators), 2, sharey=True, squeeze=False)
        for number, (name, found) in enumerate(simulators.items()):
            for axes, (group, title) in zip(grid[number], GROUPS.items(), strict=True):
                shares = found.shares["stage"][group]
                axes.set_title(
                    f"{found.title(name)}: {title.lower()}, {shares.probes if shares else 0:,} probes"
                )
                axes.set_xticks(range(len(STAGES)), STAGES)
                axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
                if shares is None:
                    continue
                sides = (
                    ("real", shares.real, GREY, -0.2),
                    ("simulated", shares.simulated, COLOURS[number % len(COLOURS)], 0.2),
                )
                for label, side, colour, shift in sides:
                    places = [place + shift for place in range(len(STAGES))]
                    bars = axes.bar(
                        places, [side[stage] for stage in STAGES], 0.38, color=colour, label=label
                    )
                    axes.bar_label(bars, fmt="{:.0%}", fontsize=8)
                axes.margins(y=0.15)
                axes.legend(loc="best")
        return as_image(figure)


def reference_plot(simulators: Mapping[str, SimulatorResult]) -> str:
    with drawing(10, 2.3 + 0.3 * len(simulators)) as figure:
        deltas, tracking = figure.subplots(1, 2, width_ratios=(3, 2))
        rows = ["Blind Δ", "Reference Δ", "Δ", "Excess Δ"]
        series = {
            found.title(name): [found.blind_delta, found.reference_delta, found.delta, found.excess_delta]
            for name, found in simulators.items()
        }
        draw_intervals(deltas, rows, series)
        deltas.axvline(0, color=GREY)
        deltas.set_xlabel("Stages")
        figure.legend(loc="outside upper center", ncols=min(len(series), 4))

        draw_intervals(tracking, ["Tracking"], {name: [found.tracking] for name, found in simulators.items()})
        for place in (0, 1):
            tracking.axvline(place, color=GREY)
        tracking.set_xlabel("0: ignores the history\n1: follows it as real customers do")
        if not any(found.tracking for found in simulators.values()):
            tracking.text(0.5, 0, "cannot be tested on these logs", ha="center", color=GREY)
        return as_image(figure)
