"""What lies behind a verdict: the criteria, the references for Δ, and silence."""

from collections.abc import Iterable, Mapping

from walkaway.criteria.assessment import Assessment
from walkaway.criteria.named import NamedFigure
from walkaway.criteria.wording import bound_of, remark_on
from walkaway.engine.audit.audit_result import AuditResult
from walkaway.engine.audit.simulator_result import SimulatorResult
from walkaway.report.blocks import Blocks, Bullets, Caption, Details, Heading, Plot, Table, Text
from walkaway.report.drawing import GREY, Figure, draw_intervals, legend_above, panels
from walkaway.report.sections.answer_sections import GROUPS, by_title
from walkaway.stats.formatting import confidence, interval, share_interval
from walkaway.stats.ranking import clear_sign
from walkaway.stats.silence import Silence

_TIMINGS = {
    1: "So it does tend to leave at the right moments.",
    0: "That does not show that it leaves at the right moments.",
    -1: "So it leaves at the wrong moments.",
}


def criteria(result: AuditResult) -> Blocks:
    probes = "spot" if result.provenance["settings"]["probes"]["spot"] else "position"
    yield Heading("The criteria")
    yield Caption(
        "They were fixed before the run. A criterion passes if its interval lies inside the bound. It fails only if it "
        "lies further outside than chance would put any of so many figures. A shortfall compares the words with the "
        "real replies', and 0 is as good as those. Shares and rates are simulated minus real, with buyers at their "
        "real share, "
        f"on the {probes} probes."
    )
    asked: dict[str, str] = {}
    for figure in (figure for simulator in result.simulators.values() for figure in simulator.criteria):
        if figure.description:
            title = NamedFigure(figure.criterion_name).title
            asked.setdefault(figure.description, f"{title[0].upper()}{title[1:]}: {figure.description}")
    yield Details("What each criterion asks", [Bullets(list(asked.values()))], is_open=True)
    for name, simulator in result.simulators.items():
        if simulator.criteria:
            yield criteria_table(name, simulator.criteria, simulator.criterion_level)


def criteria_table(name: str, criteria: Iterable[Assessment], level: float) -> Table:
    rows = [
        [figure.heading, figure.written(figure.value), bound_of(figure), figure.status, remark_on(figure)]
        for figure in criteria
    ]
    header = [f"Criteria for {name}", f"With {confidence(level)} interval", "Bound", "Result", ""]
    return Table(header, rows, (0, 2, 3, 4))


def comparisons(result: AuditResult) -> Blocks:
    if not result.comparisons:
        return
    yield Heading("Between simulators", 3)
    yield Caption(
        "On the probes that both answered. The intervals are widened for their number, "
        "so that all of them hold together at 95%."
    )
    figures = list(map(NamedFigure, result.comparisons[0].differences))
    rows = [
        [
            " − ".join(result.simulators[name].title(name) for name in (pair.second, pair.first)),
            *(figure.written(pair.differences[figure.name]) for figure in figures),
        ]
        for pair in result.comparisons
    ]
    corner = f"Paired, {confidence(result.comparisons[0].level)} intervals"
    yield Table([corner, *(figure.heading for figure in figures)], rows)


def references(result: AuditResult) -> Blocks:
    yield Heading("How much of Δ is the simulator's own")
    yield Caption(
        "A real reply shows intent that the history does not, so even a perfect simulator has a Δ above zero. "
        "Blind Δ is the score of one that ignores the conversation; reference Δ that of a predictor fitted on what "
        "the simulator sees. The excess could demonstrably be avoided. A better predictor might show that more "
        "could, and a negative excess is no merit."
    )
    description = "Blind, reference and excess Δ, and tracking, with 95% intervals"
    yield Plot(_draw_references, by_title(result), description)
    skills = {name: interval(simulator.predictor_skill) for name, simulator in result.simulators.items()}
    listed = "; ".join(f"{skill} on the probes of {name}" for name, skill in skills.items())
    distinct = set(skills.values())
    yield Text(
        "The predictor's skill, as the share of the variance in real depth that it explains for customers it never "
        f"saw: {distinct.pop() if len(distinct) == 1 else listed}."
        + (f" It learned from {result.real_turns:,} real turns." if result.real_turns else "")
    )


def _draw_references(figure: Figure, simulators: Mapping[str, SimulatorResult]) -> None:
    deltas, tracking = panels(figure, 10, 2.3 + 0.3 * len(simulators), columns=2, width_ratios=(3, 2))
    series = {
        title: [simulator.blind_delta, simulator.reference_delta, simulator.delta, simulator.excess_delta]
        for title, simulator in simulators.items()
    }
    draw_intervals(deltas, ["Blind Δ", "Reference Δ", "Δ", "Excess Δ"], series)
    deltas.axvline(0, color=GREY)
    deltas.set_xlabel("Stages")
    legend_above(figure, 4)

    series = {title: [simulator.tracking] for title, simulator in simulators.items()}
    draw_intervals(tracking, ["Tracking"], series)
    for place in (0, 1):
        tracking.axvline(place, color=GREY)
    tracking.set_xlabel("0: ignores the history\n1: follows it as real customers do")
    if not any(simulator.tracking for simulator in simulators.values()):
        tracking.text(0.5, 0, "cannot be tested on these logs", ha="center", color=GREY)


def silence(result: AuditResult) -> Blocks:
    yield Heading("Silence")
    for name, simulator in result.simulators.items():
        if simulator.silence:
            yield _exits(simulator.title(name), simulator.silence)
            yield from _kinds_of_exit(name, simulator.silence)
            remark = "" if result.provenance["simulators"][name]["can_leave"] else " It has no leave token."
            yield Text(_describe_timing(name, simulator.silence) + remark)
    if not any(simulator.silence for simulator in result.simulators.values()):
        yield Text("Exits were not measured: there are no spot probes.")


def _exits(name: str, silence: Silence) -> Table:
    rows: list[list[str | int]] = []
    for group, title in {**GROUPS, "all": "All"}.items():
        rates = silence.rates[group]
        shares = (rates.real, rates.real_after_farewell, rates.simulated, rates.simulated_after_farewell)
        rows.append([title, rates.probes, *map(share_interval, shares)])
    header = [
        "Agent turns left unanswered",
        "Probes",
        "Real",
        "Real, after a farewell",
        name,
        "Simulated, after a farewell",
    ]
    return Table(header, rows)


def _kinds_of_exit(name: str, silence: Silence) -> Blocks:
    if not (silence.walk_aways and silence.gone_to_pay):
        return
    kinds = {"Walked away": silence.walk_aways, "Went to pay": silence.gone_to_pay}
    rows = [
        [title, share_interval(kind.real), share_interval(kind.simulated)] for title, kind in kinds.items()
    ]
    yield Table(["Share of all agent turns", "Real", name], rows)
    if not silence.walk_aways.simulated:
        yield Caption(f"{name} does not tell these two apart, so it is compared with their sum.")


def _describe_timing(name: str, silence: Silence) -> str:
    leaving = silence.rates["all"].simulated
    if leaving is None or leaving.estimate == 0:
        return f"{name} never left."
    if silence.timing is None:
        return (
            f"{name} leaves, but its timing cannot be judged: real customers never left here, or always did."
        )
    return (
        f"{name} left at {share_interval(silence.leaves_when_real_left)} of the turns where the real customer did, "
        f"and at {share_interval(silence.leaves_when_real_stayed)} of the others. "
        f"{_TIMINGS[clear_sign(silence.timing)]}"
    )
