"""How well simulated replies can be told from real ones."""

from walkaway.engine.audit.audit_result import AuditResult
from walkaway.report.blocks import Blocks, Caption, Heading, Table, Text
from walkaway.stats.formatting import percent, share_interval


def detection(result: AuditResult) -> Blocks:
    found = {name: one.detection for name, one in result.simulators.items() if one.detection}
    if not found:
        return
    yield Heading("Telling simulated replies from real ones")
    yield Caption(
        "A classifier learns from other customers' replies, and is then shown the real and the simulated reply to one "
        "agent turn. If the two sounded alike, it would pick the simulated one half the time."
    )
    for name, detected in found.items():
        title = result.simulators[name].title(name)
        yield Text(
            f"For {title}, it picks the simulated reply in {share_interval(detected.accuracy)} of the pairs."
        )
        if detected.words:
            rows = [[f"“{one.word}”", percent(one.real), percent(one.simulated)] for one in detected.words]
            yield Table(["Words that give it away", "In real replies", "In simulated replies"], rows)
