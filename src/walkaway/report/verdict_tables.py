"""The tables behind a verdict, shared by the terminal and the report."""

from walkaway.report.tables import GROUPS, Rows
from walkaway.stats.formatting import interval, share_interval
from walkaway.stats.silence import Silence
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.audit.simulator_result import Confirmation, SimulatorResult
from walkaway.workflows.audit.verdict_wording import bound_of, heading_of, is_in_points, remark_on, value_of


def criteria(name: str, simulator: SimulatorResult | Confirmation) -> Rows:
    rows = [
        [heading_of(found.name), value_of(found), bound_of(found), found.status, remark_on(found)]
        for found in simulator.criteria
    ]
    return [f"Criteria for {name}", "With 90% interval", "Bound", "Result", ""], rows


def comparisons(result: AuditResult) -> Rows:
    names = list(result.comparisons[0].differences)
    titles = {name: simulator.title(name) for name, simulator in result.simulators.items()}
    rows = [
        [
            f"{titles[found.second]} − {titles[found.first]}",
            *(
                interval(found.differences[name], *((100, 1) if is_in_points(name) else (1, 2)))
                for name in names
            ),
        ]
        for found in result.comparisons
    ]
    return [f"Paired, {result.comparisons[0].level:.1%} intervals", *map(heading_of, names)], rows


def exits(name: str, silence: Silence) -> Rows:
    rows = [
        [
            title,
            f"{rates.probes:,}",
            *map(
                share_interval,
                (rates.real, rates.real_after_farewell, rates.simulated, rates.simulated_after_farewell),
            ),
        ]
        for group, title in {**GROUPS, "all": "All"}.items()
        for rates in [silence.rates[group]]
    ]
    return [
        "Agent turns left unanswered",
        "Probes",
        "Real",
        "After a farewell",
        name,
        "After a farewell",
    ], rows


def exit_timing(name: str, silence: Silence) -> str:
    overall, timing = silence.rates["all"], silence.timing
    if overall.simulated is None or overall.simulated.estimate == 0:
        return f"{name} never left."
    if timing is None:
        return (
            f"{name} leaves, but its timing cannot be judged: real customers never left here, or always did."
        )
    judged = "That does not show that it leaves at the right moments."
    if timing.low is not None and timing.low > 0:
        judged = "So it does tend to leave at the right moments."
    elif timing.high is not None and timing.high < 0:
        judged = "So it leaves at the wrong moments."
    return (
        f"{name} left at {share_interval(silence.leaves_when_real_left)} of the turns where the real customer did, "
        f"and at {share_interval(silence.leaves_when_real_stayed)} of the others. {judged}"
    )
