"""Where every conversation, message and probe went."""

from walkaway.core.clock import show_time
from walkaway.engine.audit.audit_result import AuditResult
from walkaway.engine.audit.findings import describe_loss
from walkaway.ingestion.counts import EXCLUSIONS, PAYMENT_STATUSES, IngestResult
from walkaway.report.blocks import Blocks, Bullets, Details, Heading, Notes, Table, Text
from walkaway.report.sections.answer_sections import GROUPS, Rows, column_per_simulator
from walkaway.stats.formatting import percent

_REPLY_FAULTS: Rows = {
    "Reply out of role: cleaned or asked again": lambda simulator: simulator.cleaned_turns,
    "Reply with the done token": lambda simulator: simulator.done_turns,
    "Prefix shortened to fit a context": lambda simulator: simulator.shortened_probes,
}


def loaded(result: IngestResult) -> Blocks:
    yield from conversations(result)
    yield from messages(result)
    yield Notes(result.notes)


def conversations(result: IngestResult) -> Blocks:
    counts = result.conversations
    rows: list[list[str | int]] = [
        ["Can be audited", counts.non_buyers, counts.buyers, "", counts.non_buyers + counts.buyers],
        [
            "Pending: the window is still open, or a payment is on its way",
            "",
            "",
            counts.pending,
            counts.pending,
        ],
    ]
    for exclusion in result.exclusions:
        parts = (exclusion.non_buyers, exclusion.buyers, exclusion.unknown)
        rows.append([f"Excluded: {EXCLUSIONS[exclusion.reason]}", *parts, sum(parts)])
    rows.append(["Read", "", "", "", counts.read])
    yield Heading("Where every conversation went")
    yield Table(["Conversations", "Non-buyers", "Buyers", "Unknown", "All"], rows)


def messages(result: IngestResult) -> Blocks:
    counts, payments = result.messages, result.payments
    line = f"Messages: {counts.read:,} read, {counts.cut:,} cut, {counts.rejected:,} set aside."
    if payments.successful:
        share = percent(payments.matched / payments.successful)
        line += f" Payments: {payments.matched:,} of {payments.successful:,} ({share}) match the logs."
    yield Text(f"{line} Pending is judged as of {show_time(result.clock)}.")
    if payments.by_status.keys() - {"paid"}:
        kinds = (f"{count:,} {PAYMENT_STATUSES[status]}" for status, count in payments.by_status.items())
        yield Text(f"Rows of payments: {'; '.join(kinds)}.")
    if result.left_out:
        yield Table(["Left out", "Count"], [[reason, count] for reason, count in result.left_out.items()])
    if rejected := [f"{row.path}, line {row.line}: {row.reason}" for row in result.rejected_rows]:
        yield Details("The first rows that were set aside", [Bullets(rejected)])


def probes(result: AuditResult) -> Blocks:
    sample = result.sample
    short = f", and {sample.short:,} short conversations for spot probes only" if sample.short else ""
    yield Text(
        f"The sample holds {sample.non_buyers:,} of the non-buyers and {sample.buyers:,} of the buyers{short}. "
        "A probe is lost if either side has no label. One on which the simulator left is not lost, and stays out of Δ."
    )
    rows: list[list[str | int]] = []
    for name, simulator in result.simulators.items():
        for group, counts in simulator.probes_by_outcome.items():
            reasons = (f"{count:,}: {describe_loss(why)}" for why, count in counts.lost_reasons.items())
            numbers = (counts.probes, counts.paired, counts.left, counts.lost)
            rows.append([f"{name}, {GROUPS[group].lower()}", *numbers, "; ".join(reasons)])
    yield Table(["Position probes", "All", "Compared", "Simulator left", "Lost", "Why lost"], rows, (0, 5))
    yield column_per_simulator(result, f"Of all {sample.probes:,} probes", _REPLY_FAULTS)
