"""How well simulated replies can be told from real ones."""

from walkaway.engine.audit.audit_result import AuditResult
from walkaway.report.blocks import Blocks, Caption, Heading, Table, Text
from walkaway.report.sections.answer_sections import by_title
from walkaway.stats.formatting import percent, share_interval


def detection(result: AuditResult) -> Blocks:
    found = {
        title: simulator.detection for title, simulator in by_title(result).items() if simulator.detection
    }
    if not found:
        return
    yield Heading("Telling simulated replies from real ones")
    yield Caption(
        "A classifier learns from other customers' replies, and is then shown the real and the simulated reply to one "
        "agent turn. If the two sounded alike, it would pick the simulated one half the time."
    )
    for title, detected in found.items():
        yield Text(
            f"For {title}, it picks the simulated reply in {share_interval(detected.accuracy)} of the pairs."
        )
        if detected.words:
            rows = [[f"“{row.word}”", percent(row.real), percent(row.simulated)] for row in detected.words]
            yield Table(["Words that give it away", "In real replies", "In simulated replies"], rows)
