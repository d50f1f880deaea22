"""Tables as rows of text, shared by the terminal and the report."""

from collections.abc import Callable, Mapping
from typing import Any

from walkaway.ingestion.counts import EXCLUSIONS, IngestResult
from walkaway.llm.usage import show_cost
from walkaway.stats.bias import CODINGS
from walkaway.stats.formatting import MISSING, interval, p_text, percent
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.audit.findings import describe_loss
from walkaway.workflows.audit.simulator_result import SimulatorResult
from walkaway.workflows.converse.converse_result import ConverseResult

Rows = tuple[list[str], list[list[str]]]  # the header, and the rows below it
Cell = Callable[[SimulatorResult], str]

GROUPS = {"non_buyers": "Non-buyers", "buyers": "Buyers"}


def by_simulator(result: AuditResult, corner: str, rows: Mapping[str, Cell]) -> Rows:
    body = [[title, *map(cell, result.simulators.values())] for title, cell in rows.items()]
    return [corner, *(found.title(name) for name, found in result.simulators.items())], body


def headline(result: AuditResult) -> Rows:
    return by_simulator(
        result,
        "With 95% intervals",
        {
            "Verdict": lambda found: found.standing,
            "Bias, non-buyers": lambda found: interval(found.bias_non_buyers),
            "Bias, buyers": lambda found: interval(found.bias_buyers),
            "Δ (non-buyers − buyers)": lambda found: interval(found.delta),
            "Cohen's d": lambda found: interval(found.cohens_d),
            "p (Δ > 0)": lambda found: p_text(found.p_value),
            "Marginal bias": lambda found: interval(found.marginal_bias),
            "Blind Δ": lambda found: interval(found.blind_delta),
            "Reference Δ": lambda found: interval(found.reference_delta),
            "Excess Δ (Δ − reference)": lambda found: interval(found.excess_delta),
            "Tracking (1 is ideal)": lambda found: interval(found.tracking),
            "Non-buyers + buyers": lambda found: f"{found.non_buyers:,} + {found.buyers:,}",
            "Probes (left, lost)": lambda found: (
                f"{found.probes:,} ({found.left_probes:,}, {found.lost_probes:,})"
            ),
        },
    )


def other_views(result: AuditResult) -> Rows:
    rows: dict[str, Any] = {
        f"Δ at {position}% of the conversation": lambda found, at=str(position): interval(
            found.delta_by_position.get(at)
        )
        for position in result.provenance["settings"]["probes"]["positions"]
    }
    for coding, title in CODINGS.items():
        rows[f"Δ: {title}"] = lambda found, coding=coding: interval(found.delta_by_coding[coding])
    rows["Plain sample mean of the bias, as in the paper"] = lambda found: interval(found.sample_mean_bias)
    rows["p (Δ > 0), with errors clustered by customer"] = lambda found: p_text(found.clustered_p_value)
    return by_simulator(result, "With 95% intervals", rows)


def shares(simulator: SimulatorResult, kind: str) -> Rows | None:
    groups = [simulator.shares[kind][group] for group in GROUPS]
    labels = next((list(found.real) for found in groups if found), None)
    if labels is None:
        return None
    header = [
        kind.capitalize(),
        *(f"{title}, {side}" for title in GROUPS.values() for side in ("real", "simulated")),
    ]
    sides = [side for found in groups for side in ((found.real, found.simulated) if found else (None, None))]
    return header, [
        [label, *(percent(side[label]) if side else MISSING for side in sides)] for label in labels
    ]


def accounting(result: IngestResult) -> Rows:
    counts = result.conversations
    rows = [
        [
            "Can be audited",
            f"{counts.non_buyers:,}",
            f"{counts.buyers:,}",
            "",
            f"{counts.non_buyers + counts.buyers:,}",
        ]
    ]
    rows.append(["Pending: the window is still open", "", "", f"{counts.pending:,}", f"{counts.pending:,}"])
    for found in result.exclusions:
        parts = (found.non_buyers, found.buyers, found.unknown)
        rows.append(
            [f"Excluded: {EXCLUSIONS[found.reason]}", *(f"{part:,}" for part in (*parts, sum(parts)))]
        )
    rows.append(["Read", "", "", "", f"{counts.read:,}"])
    return ["Conversations", "Non-buyers", "Buyers", "Unknown", "All"], rows


def message_line(result: IngestResult) -> str:
    messages, payments = result.messages, result.payments
    line = f"Messages: {messages.read:,} read, {messages.cut:,} cut, {messages.rejected:,} set aside."
    if payments.successful:
        share = percent(payments.matched / payments.successful)
        line += f" Payments: {payments.matched:,} of {payments.successful:,} ({share}) match the logs."
    return line


def probe_fates(result: AuditResult) -> Rows:
    rows = []
    for name, simulator in result.simulators.items():
        for group, counts in simulator.probes_by_outcome.items():
            reasons = "; ".join(
                f"{count:,}: {describe_loss(why)}" for why, count in counts.lost_reasons.items()
            )
            numbers = (f"{count:,}" for count in (counts.probes, counts.paired, counts.left, counts.lost))
            rows.append([f"{name}, {GROUPS[group].lower()}", *numbers, reasons])
    return ["Position probes", "All", "Compared", "Simulator left", "Lost", "Why lost"], rows


def reply_faults(result: AuditResult) -> Rows:
    return by_simulator(
        result,
        f"Of all {result.sample.probes:,} probes",
        {
            "Reply out of role: cleaned or asked again": lambda found: f"{found.cleaned_turns:,}",
            "Reply with the done token": lambda found: f"{found.done_turns:,}",
            "Prefix shortened to fit a context": lambda found: f"{found.shortened_probes:,}",
        },
    )


def usage(result: AuditResult | ConverseResult) -> Rows:
    rows = [
        [
            f"{found.model}, {title}",
            *(f"{count:,}" for count in (tally.calls, tally.prompt_tokens, tally.completion_tokens)),
            MISSING if tally.cost is None else f"{show_cost(tally.cost)}{remark}",
            failed,
        ]
        for found in result.usage
        for title, tally, remark, failed in (
            ("calls made", found.made, "", f"{found.failed:,}"),
            ("from the cache", found.cached, " saved", ""),
        )
    ]
    return ["Model", "Calls", "Tokens in", "Tokens out", "Cost", "Calls failed"], rows


def calls_line(result: AuditResult | ConverseResult) -> str:
    calls = result.calls
    line = f"Calls: {calls.made:,} made, {calls.cached:,} from the cache, {calls.failed:,} failed."
    if calls.cost is not None:
        line += f" Cost: {show_cost(calls.cost)}; the cache saved {show_cost(calls.saved or 0)}."
    return line
