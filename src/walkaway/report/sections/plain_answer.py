"""The first screen of an audit: can the simulator be trusted, why, and what to do next."""

from collections.abc import Iterable

from walkaway.criteria.criterion import SHARES
from walkaway.criteria.reasons import Reason
from walkaway.engine.audit.advice import next_step, uses_by_status
from walkaway.engine.audit.audit_result import AuditResult
from walkaway.engine.audit.examples import Example
from walkaway.engine.audit.main_reason import main_reason, plainest_failure
from walkaway.report.blocks import Block, Blocks, Caption, Group, Plot, Text, finding, next_step_text
from walkaway.report.drawing import GREY, Figure, colour_of, panels
from walkaway.report.sections.example_sections import exchange, showing
from walkaway.stats.formatting import per_100

_HEADLINES = {
    "pass": "The simulator “{}” can be trusted.",
    "fail": "The simulator “{}” cannot be trusted.",
    "inconclusive": "It is not yet known whether the simulator “{}” can be trusted.",
    None: "The simulator “{}” is told each customer's outcome, so it gets no verdict.",
}
_USES = {
    "fail": "Do not trust it for:",
    "suspect": "Probably wrong, but not yet proven:",
    "pass": "Trust it for:",
    "partly": "No fault found, but these logs test only a part:",
    "inconclusive": "Not yet known:",
    "uninformative": "These logs cannot show:",
}
# On the count of refusals, where no criterion has failed.
_REMARKS = {
    "pass": "Over all customers, its yeses and noes are close enough to the real ones.",
    "inconclusive": "This sample cannot settle whether that is close enough.",
}


def answer(result: AuditResult, examples: Iterable[Example] = ()) -> Blocks:
    """The picture and the replies are of the first simulator that has a verdict, or of a swap's candidate."""
    if result.too_little_data:
        yield finding(Text(result.too_little_data, lead="Skipped." if result.nightly else ""))
        return
    names = sorted(result.simulators, key=lambda name: result.simulators[name].verdict is None)
    first, *others = [result.swap.candidate] if result.swap else names
    simulator = result.simulators[first]
    reason = main_reason(simulator)
    told: list[Block] = [_answer_for(result, first)]
    shown: list[Block] = []
    if reason:
        own = (example for example in examples if example.simulator == first)
        failed = plainest_failure(simulator.criteria)
        chosen = showing(reason, failed.name if failed else "", own, simulator.verdict == "pass")
        shown = [exchange(example, last_turns=1) for example in chosen]
        if shown:
            shown.append(
                Caption("These were chosen to show the point, so they are not typical. More are below.")
            )
        if reason.counts:
            told.append(Plot(draw_contrasts, reason, reason.sentence))
    yield Group("beside", [Group("column", told), Group("column", shown)] if shown else told)
    yield from (_answer_for(result, name) for name in others)


def headline_of(result: AuditResult, name: str) -> str:
    return _HEADLINES[result.simulators[name].verdict].format(name)


def _answer_for(result: AuditResult, name: str) -> Group:
    simulator = result.simulators[name]
    paragraphs = [Text(lead=headline_of(result, name), tone=simulator.verdict or "inconclusive")]
    uses = uses_by_status(simulator)
    if reason := main_reason(simulator):
        is_default = reason.stage and not plainest_failure(simulator.criteria)
        remarks = [_REMARKS[status] for status in _REMARKS if is_default and SHARES in uses.get(status, ())]
        paragraphs.append(Text(" ".join([reason.sentence, *remarks])))
    if simulator.verdict:
        paragraphs += [
            Text(f"{'; '.join(uses[status])}.", lead) for status, lead in _USES.items() if status in uses
        ]
    if not result.swap:
        paragraphs.append(next_step_text(next_step(result, name)))
    return finding(*paragraphs)


def draw_contrasts(figure: Figure, reason: Reason) -> None:
    (axes,) = panels(figure, 5.4, 0.9 + 0.36 * len(reason.counts))
    for side, (label, colour, shift) in enumerate((("Real", GREY, -0.2), ("Simulated", colour_of(0), 0.2))):
        counts = [per_100(shares[side]) for shares in reason.counts.values()]
        places = [row + shift for row in range(len(counts))]
        axes.bar_label(axes.barh(places, counts, 0.38, color=colour, label=label), padding=3)
    axes.set_yticks(range(len(reason.counts)), list(reason.counts))
    axes.invert_yaxis()
    axes.margins(x=0.12)
    axes.set_xlim(right=max(axes.get_xlim()[1], 40))  # so that a few in 100 do not look like all
    axes.set_xticks([])
    axes.spines["bottom"].set_visible(False)
    figure.supxlabel(f"Of 100 {reason.unit}", fontsize=10)
    figure.legend(loc="outside upper center", ncols=2)
