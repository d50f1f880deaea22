"""Exaggeration, in words and as a table."""

from walkaway.report.tables import Rows
from walkaway.stats.formatting import interval, percent
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.audit.findings import SIGNS


def signs(result: AuditResult) -> Rows:
    rows = [
        [
            simulator.title(name),
            SIGNS[kind].capitalize(),
            *(percent(side.estimate if side else None) for side in (sign.real, sign.simulated)),
            interval(sign.excess, 100, 1),
            "exaggerated" if sign.is_exaggerated else "",
        ]
        for name, simulator in result.simulators.items()
        for kind, sign in simulator.exaggeration.items()
    ]
    return ["Simulator", "Turns with", "Real", "Simulated", "Excess in points, 95%", ""], rows
