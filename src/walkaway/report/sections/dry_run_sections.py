"""A dry run: the requests that would be made, and what they would cost."""

import json

from walkaway.engine.dry_run.plan import Plan
from walkaway.llm.usage import show_cost
from walkaway.report.blocks import Blocks, Code, Table, Text, Title
from walkaway.report.layout import Layout, Section
from walkaway.report.sections import run_sections
from walkaway.stats.formatting import MISSING

_HEADER = ("Request", "Calls needed", "Cached", "Tokens in (est.)", "Tokens out (est.)", "Cost (est.)")
_FIGURES = {
    "delta": "Δ",
    "marginal_bias": "marginal bias",
    "bias_non_buyers": "non-buyers' bias",
    "bias_buyers": "buyers' bias",
}


def requests(plan: Plan) -> Blocks:
    rows: list[list[str | int]] = []
    for kind in plan.kinds:
        yield Title(f"One request to {kind.kind}, for {kind.model}")
        parameters = dict(kind.request)
        for message in parameters.pop("messages"):
            yield Code(f"[{message['role']}] {message['content']}")
        yield Code(json.dumps(parameters, ensure_ascii=False))
        tokens = (kind.estimated_prompt_tokens, kind.estimated_completion_tokens)
        cost = MISSING if kind.estimated_cost is None else show_cost(kind.estimated_cost)
        rows.append([kind.kind, kind.needed, kind.cached, *tokens, cost])
    if rows:
        yield Table(_HEADER, rows)


def estimates(plan: Plan) -> Blocks:
    yield Text("Dry run: no model was called, and no run was recorded.")
    if plan.too_little_data:
        yield Text(plan.too_little_data)
        return
    yield Text(
        f"{plan.sample.probes:,} probes from {plan.sample.non_buyers:,} non-buyers and {plan.sample.buyers:,} buyers "
        f"need an estimated {plan.calls.needed:,} calls beyond the cache."
    )
    if first := plan.first_look:
        yield Text(
            f"That is for the largest sample. The audit first looks at {first.conversations:,} conversations, which "
            f"need {first.calls_needed:,} calls, and grows only while a verdict is unsettled."
        )
    if plan.estimated_cost is None or plan.estimated_cost_at_max_tokens is None:
        yield Text(
            "No estimate of the cost: that needs input_price and output_price for every endpoint in use."
        )
    else:
        usual, most = show_cost(plan.estimated_cost), show_cost(plan.estimated_cost_at_max_tokens)
        yield Text(f"Estimated cost: {usual}, or {most} if every reply runs to its max_tokens.")
    if widths := plan.expected_intervals:
        basis = f"run {widths.basis_run_id}" if widths.basis_run_id else "the spread in the paper"
        listed = ", ".join(f"{title} ±{widths.half_widths[name]:.2f}" for name, title in _FIGURES.items())
        yield Text(f"Expected 95% intervals, estimated from {basis}: {listed}.")


LAYOUT = Layout(
    Plan,
    [
        Section(requests, terminal=1),
        Section(estimates, terminal=1),
        Section(run_sections.notes, terminal=1),
    ],
)
