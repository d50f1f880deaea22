"""A dry run, as the terminal shows it."""

import json
from collections.abc import Iterator

from walkaway.cli.terminal import console, plain, print_json, showing_progress, table
from walkaway.core.job import Job
from walkaway.core.serialization import as_json
from walkaway.llm.usage import show_cost
from walkaway.stats.formatting import MISSING
from walkaway.workflows.dry_run.plan import Plan, PlannedKind
from walkaway.workflows.dry_run.planner import dry_run

_HEADER = ("Request", "Calls needed", "Cached", "Tokens in (est.)", "Tokens out (est.)", "Cost (est.)")
_FIGURES = {
    "delta": "Δ",
    "marginal_bias": "marginal bias",
    "bias_non_buyers": "non-buyers' bias",
    "bias_buyers": "buyers' bias",
}


def show_dry_run(job: Job, is_json: bool, is_swap: bool = False) -> None:
    with showing_progress() as progress:
        plan = dry_run(job, progress, is_swap)
    out = console(stderr=is_json)
    for kind in plan.kinds:
        out.print(plain(f"\nOne request to {kind.kind}, for {kind.model}", "bold"))
        out.print(plain("\n".join(_request_lines(kind))), soft_wrap=True)
    if plan.kinds:
        out.print(table(_HEADER, map(_row, plan.kinds)))
    for line in _summary(plan):
        out.print(plain(line), soft_wrap=True)
    for note in plan.notes:
        out.print(plain(f"Note: {note}", "yellow"), soft_wrap=True)
    if is_json:
        print_json(as_json(plan))


def _request_lines(kind: PlannedKind) -> Iterator[str]:
    for message in kind.request["messages"]:
        yield f"[{message['role']}] {message['content']}"
    yield json.dumps({k: v for k, v in kind.request.items() if k != "messages"}, ensure_ascii=False)


def _row(kind: PlannedKind) -> list[str]:
    counts = (kind.needed, kind.cached, kind.estimated_prompt_tokens, kind.estimated_completion_tokens)
    cost = MISSING if kind.estimated_cost is None else show_cost(kind.estimated_cost)
    return [kind.kind, *(f"{count:,}" for count in counts), cost]


def _summary(plan: Plan) -> Iterator[str]:
    sample = plan.sample
    yield "Dry run: no model was called, and no run was recorded."
    if plan.too_little_data:
        yield plan.too_little_data
        return
    yield (
        f"{sample.probes:,} probes from {sample.non_buyers:,} non-buyers and {sample.buyers:,} buyers "
        f"need an estimated {plan.calls.needed:,} calls beyond the cache."
    )
    if plan.estimated_cost is None or plan.estimated_cost_at_max_tokens is None:
        yield "No estimate of the cost: that needs input_price and output_price for every endpoint in use."
    else:
        yield (
            f"Estimated cost: {show_cost(plan.estimated_cost)}, or "
            f"{show_cost(plan.estimated_cost_at_max_tokens)} if every reply runs to its max_tokens."
        )
    if widths := plan.expected_intervals:
        basis = f"run {widths.basis_run_id}" if widths.basis_run_id else "the spread in the paper"
        listed = ", ".join(f"{title} ±{widths.half_widths[name]:.2f}" for name, title in _FIGURES.items())
        yield f"Expected 95% intervals, estimated from {basis}: {listed}."
