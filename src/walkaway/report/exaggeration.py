"""Exaggeration, in words and as a table."""

from walkaway.report.numbers import interval, percent
from walkaway.report.tables import Rows
from walkaway.results import AuditResult
from walkaway.simulator_result import SimulatorResult

_SIGNS = {
    "stage_directions": "stage directions",
    "role_play": "role-play markers",
    "resistance": "resistance",
}


def signs(result: AuditResult) -> Rows:
    rows = [
        [
            simulator.title(name),
            _SIGNS[kind].capitalize(),
            *(percent(side.estimate if side else None) for side in (sign.real, sign.simulated)),
            interval(sign.excess, 100, 1),
            "exaggerated" if sign.is_exaggerated else "",
        ]
        for name, simulator in result.simulators.items()
        for kind, sign in simulator.exaggeration.items()
    ]
    return ["Simulator", "Turns with", "Real", "Simulated", "Excess in points, 95%", ""], rows


def describe_exaggeration(name: str, simulator: SimulatorResult) -> list[str]:
    found = [_SIGNS[kind] for kind, sign in simulator.exaggeration.items() if sign.is_exaggerated]
    return (
        [f"{name} exaggerates: it shows more {' and '.join(found)} than real customers do."] if found else []
    )
