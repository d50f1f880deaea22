"""Fitted simulators, and a gated one's willingness model."""

from walkaway.engine.audit.audit_result import AuditResult
from walkaway.engine.audit.simulator_result import Confirmation, SimulatorResult
from walkaway.report.blocks import Blocks, Caption, Heading, Plot, Table, Text
from walkaway.report.drawing import AS_PERCENT, GREY, Figure, colour_of, panels
from walkaway.report.sections.criteria_sections import criteria_table
from walkaway.stats.forecasts import Forecasts, Landing
from walkaway.stats.formatting import interval, share_interval
from walkaway.stats.ranking import clear_sign

_GAINS = {
    1: "So the conversation does inform it.",
    0: "This sample cannot show that it is better.",
    -1: "So it does worse than ignoring the conversation.",
}


def fitted(result: AuditResult) -> Blocks:
    if not (fit := result.provenance.get("fit")):
        return
    yield Heading("What was fitted")
    yield Caption(
        f"Fitted simulators learned from {fit['turns']:,} customer turns in {fit['conversations']:,} conversations. "
        "Each probe met a fit that had seen nothing of its customer."
    )
    for name, simulator in result.simulators.items():
        if simulator.forecasts:
            yield Heading(f"The willingness model of {simulator.title(name)}", 3)
            yield from _forecasts(simulator.forecasts)
            yield _landings(simulator)
            if simulator.confirmation:
                yield from _confirmation(name, simulator.confirmation, simulator.criterion_level)


def _forecasts(forecasts: Forecasts) -> Blocks:
    score, blind, gain = forecasts.ranked_probability_score, forecasts.blind_score, forecasts.gain_over_blind
    if score and blind and gain:
        yield Text(
            f"On {forecasts.probes:,} real turns its ranked probability score is {score.estimate:.3f}, against "
            f"{blind.estimate:.3f} for the blind baseline (lower is better): a gain of {interval(gain, digits=3)}. "
            f"{_GAINS[clear_sign(gain)]}"
        )
    else:
        yield Text("No real turn was labelled, so its forecasts could not be scored.")
    if forecasts.reliability:
        description = "Reliability: the chance given to each move against how often real customers made it"
        yield Plot(_draw_reliability, forecasts, description)
        yield Caption(
            "Probes are grouped by the chance that they were given. A calibrated model lies on the dashed line. "
            "Bars are 95% intervals."
        )


def _landings(simulator: SimulatorResult) -> Table:
    readers = {"By the perceiver": simulator.landing}
    if simulator.confirmation:
        readers["By the second perceiver"] = simulator.confirmation.landing
    columns = [_landing_shares(landing) for landing in readers.values() if landing]
    rows = [[title, *(column[title] for column in columns)] for title in columns[0]]
    return Table(["With 95% intervals", *readers], rows)


def _landing_shares(landing: Landing) -> dict[str, str]:
    return {
        "Words that land on the drawn stage": share_interval(landing.landed),
        "… at the first try": share_interval(landing.at_first_try),
        **{f"… where it was {stage}": share_interval(share) for stage, share in landing.by_stage.items()},
        "Words copied from a real example": share_interval(landing.copied),
    }


def _confirmation(name: str, second: Confirmation, level: float) -> Blocks:
    verdict = f"the verdict is {second.verdict}, " if second.verdict else ""
    yield Text(
        f"On the second perceiver's labels, {verdict}the bias is {interval(second.bias_non_buyers)} for non-buyers "
        f"and {interval(second.bias_buyers)} for buyers, and Δ is {interval(second.delta)}."
    )
    if second.criteria:
        yield criteria_table(f"{name}, by the second perceiver", second.criteria, level)


def _draw_reliability(figure: Figure, forecasts: Forecasts) -> None:
    grid, colour = panels(figure, 10, 5.6, rows=2, columns=3), colour_of(0)
    for axes, (move, groups) in zip(grid, forecasts.reliability.items(), strict=False):
        seen = [(group.expected, group.observed) for group in groups if group.observed]
        top = 1.08 * max([0.05, *(max(x, y.high or y.estimate) for x, y in seen)])
        axes.plot([0, top], [0, top], color=GREY, linewidth=0.8, linestyle="--")
        axes.plot([x for x, _ in seen], [y.estimate for _, y in seen], "o-", color=colour, clip_on=False)
        for x, y in seen:
            if y.low is not None and y.high is not None:
                axes.vlines(x, y.low, y.high, color=colour, alpha=0.4, linewidth=3)
        axes.set(title=move, xlim=(0, top), ylim=(0, top))
        axes.locator_params(nbins=4, steps=[1, 2, 5, 10])
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(AS_PERCENT)
    for axes in grid[len(forecasts.reliability) :]:
        axes.set_visible(False)
    figure.supxlabel("Chance given by the willingness model", fontsize=10)
    figure.supylabel("Share of real customers who did so", fontsize=10)
