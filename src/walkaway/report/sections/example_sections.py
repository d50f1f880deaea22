"""Real and simulated replies side by side. They are the only customer text in a report."""

from collections.abc import Iterable
from itertools import groupby

from walkaway.report.blocks import Block, Blocks, Details, Exchange, Heading
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.audit.examples import Example


def replies(result: AuditResult, examples: Iterable[Example]) -> Blocks:
    ordered = sorted(examples, key=lambda example: example.simulator)
    if ordered:
        yield Heading("Replies side by side")
    for name, of_simulator in groupby(ordered, lambda example: example.simulator):
        blocks: list[Block] = []
        for group, chosen in groupby(of_simulator, lambda example: example.group):
            blocks += [Heading(group, 3), *map(_exchange, chosen)]
        yield Details(result.simulators[name].title(name), blocks, is_open=name == ordered[0].simulator)


def _exchange(example: Example) -> Exchange:
    outcome = "Buyer" if example.is_buyer else "Non-buyer"
    return Exchange(
        f"{outcome} · {example.conversation_id} · customer turn {example.customer_turn}"
        + (f" · The simulated reply {example.fault}." if example.fault else ""),
        [(turn["speaker"].capitalize(), turn["text"]) for turn in example.prefix],
        [
            ("Real", example.real_stage, example.real_text),
            ("Simulated", example.simulated_stage, example.simulated_text),
        ],
    )
