"""What the report says about fitted simulators, and about a gated one's willingness model."""

from matplotlib.ticker import PercentFormatter

from walkaway.report.drawing import COLOURS, GREY, as_image, drawing
from walkaway.report.tables import Rows
from walkaway.stats.forecasts import Forecasts, Landing
from walkaway.stats.formatting import interval, share_interval
from walkaway.workflows.audit.simulator_result import Confirmation, SimulatorResult


def describe_forecasts(forecasts: Forecasts) -> str:
    own, blind, gain = forecasts.ranked_probability_score, forecasts.blind_score, forecasts.gain_over_blind
    if not (own and blind and gain):
        return "No real turn was labelled, so its forecasts could not be scored."
    judged = "This sample cannot show that it is better."
    if gain.low is not None and gain.low > 0:
        judged = "So the conversation does inform it."
    elif gain.high is not None and gain.high < 0:
        judged = "So it does worse than ignoring the conversation."
    return (
        f"On {forecasts.probes:,} real turns its ranked probability score is {own.estimate:.3f}, against "
        f"{blind.estimate:.3f} for the blind baseline (lower is better): a gain of {interval(gain, digits=3)}. {judged}"
    )


def landing_table(simulator: SimulatorResult) -> Rows:
    readers = {"By the perceiver": simulator.landing}
    if simulator.confirmation:
        readers["By the second perceiver"] = simulator.confirmation.landing

    def shares(landing: Landing) -> dict[str, str]:
        figures = {
            "Words that land on the drawn stage": landing.landed,
            "… at the first try": landing.at_first_try,
            **{f"… where it was {stage}": share for stage, share in landing.by_stage.items()},
            "Words copied from a real example": landing.copied,
        }
        return {title: share_interval(share) for title, share in figures.items()}

    columns = [shares(landing) for landing in readers.values() if landing]
    return ["With 95% intervals", *readers], [[row, *(cells[row] for cells in columns)] for row in columns[0]]


def describe_confirmation(found: Confirmation) -> str:
    verdict = f"the verdict is {found.verdict}, " if found.verdict else ""
    return (
        f"On the second perceiver's labels, {verdict}the bias is {interval(found.bias_non_buyers)} for non-buyers "
        f"and {interval(found.bias_buyers)} for buyers, and Δ is {interval(found.delta)}."
    )


def reliability_plot(forecasts: Forecasts) -> str:
    with drawing(10, 5.6) as figure:
        panels = figure.subplots(2, 3).ravel()
        for axes, (move, bins) in zip(panels, forecasts.reliability.items(), strict=False):
            seen = [(found.expected, found.observed) for found in bins if found.observed]
            top = 1.08 * max([0.05, *(max(x, y.high or y.estimate) for x, y in seen)])
            axes.plot([0, top], [0, top], color=GREY, linewidth=0.8, linestyle="--")
            axes.plot(
                [x for x, _ in seen], [y.estimate for _, y in seen], "o-", color=COLOURS[0], clip_on=False
            )
            for x, y in seen:
                if y.low is not None and y.high is not None:
                    axes.vlines(x, y.low, y.high, color=COLOURS[0], alpha=0.4, linewidth=3)
            axes.set(title=move, xlim=(0, top), ylim=(0, top))
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_formatter(PercentFormatter(1, decimals=0))
                axis.get_major_locator().set_params(nbins=4, steps=[1, 2, 5, 10])
        for axes in panels[len(forecasts.reliability) :]:
            axes.set_visible(False)
        figure.supxlabel("Chance given by the willingness model", fontsize=10)
        figure.supylabel("Share of real customers who did so", fontsize=10)
        return as_image(figure)
