"""Real and simulated replies side by side. They are the only customer text in a report."""

from collections.abc import Iterable
from itertools import groupby

from walkaway.core.turns import DEPTH
from walkaway.criteria.reasons import CUSTOMERS, LEFT, STAGE_ACTS, Reason
from walkaway.engine.audit.audit_result import AuditResult
from walkaway.engine.audit.examples import BROWSED, Example, failing_on
from walkaway.report.blocks import Block, Blocks, Caption, Details, Exchange, Heading
from walkaway.stats.bias import OUTCOMES

_ACTS = {**STAGE_ACTS, LEFT: "left"}
_SHOWN_FIRST = 2
_READ_AT_A_GLANCE = 260  # characters


def replies(result: AuditResult, examples: Iterable[Example]) -> Blocks:
    ordered = sorted(examples, key=lambda example: list(result.simulators).index(example.simulator))
    if ordered:
        yield Heading("Replies side by side")
        yield Caption(
            "The simulator read the real conversation up to the agent's last message, and wrote the next reply. "
            "A model, called the perceiver, then labelled what each reply does. The label is its stage."
        )
    for name, of_simulator in groupby(ordered, lambda example: example.simulator):
        blocks: list[Block] = []
        for group, chosen in groupby(of_simulator, lambda example: example.group):
            shown = list(chosen)
            if group == BROWSED:
                blocks += [Heading("By outcome and stage, worst first", 3), *_by_outcome_and_stage(shown)]
            else:
                blocks.append(Details(group, list(map(exchange, shown))))
        yield Details(result.simulators[name].title(name), blocks, is_open=name == ordered[0].simulator)


def _by_outcome_and_stage(examples: list[Example]) -> Blocks:
    for group, is_buyer in OUTCOMES.items():
        own = [example for example in examples if example.is_buyer == is_buyer]
        kinds = {
            f"The real reply {act} ({stage})": [
                example for example in own if example.real_stage == stage and example.simulated_stage != LEFT
            ]
            for stage, act in STAGE_ACTS.items()
        }
        kinds["Only the real customer left"] = [example for example in own if example.real_stage == LEFT]
        kinds["Only the simulator left"] = [example for example in own if example.simulated_stage == LEFT]
        found = [
            Details(f"{kind}: {len(some)}", list(map(exchange, some))) for kind, some in kinds.items() if some
        ]
        if found:
            yield Details(CUSTOMERS[group].capitalize(), found, is_open=not is_buyer)


def showing(reason: Reason, failed: str, examples: Iterable[Example], is_alike: bool) -> list[Example]:
    """A few examples of the reason, which is about the figure `failed`. With `is_alike` they show no difference."""

    def shows(example: Example) -> bool:
        real, simulated = example.real_stage, example.simulated_stage
        if reason.shown_like:
            return example.group == failing_on(reason.shown_like) or _gap(example) > 1
        if reason.stage is None:
            return example.group == failing_on(failed)
        if reason.group and (
            example.is_buyer != OUTCOMES[reason.group] or not {real, simulated} <= DEPTH.keys()
        ):
            return False
        if is_alike:
            return real == simulated
        return real != simulated and (simulated if reason.is_excess else real) == reason.stage

    def rank(example: Example) -> tuple[bool, bool, bool, int]:
        length = len(example.prefix[-1]["text"] + example.real_text + example.simulated_text)
        return (
            is_alike and example.real_stage != reason.stage,
            example.is_buyer,
            length > _READ_AT_A_GLANCE,
            -_gap(example),
        )

    fitting = {
        example.conversation_id: example for example in sorted(filter(shows, examples), key=rank)[::-1]
    }
    return sorted(fitting.values(), key=rank)[:_SHOWN_FIRST]


def _gap(example: Example) -> int:
    stages = (example.real_stage, example.simulated_stage)
    return abs(DEPTH[stages[0]] - DEPTH[stages[1]]) if set(stages) <= DEPTH.keys() else 0


def exchange(example: Example, last_turns: int = 2) -> Exchange:
    outcome = "Buyer" if example.is_buyer else "Non-buyer"
    return Exchange(
        f"{outcome} · {example.alias or example.conversation_id} · customer turn {example.customer_turn}"
        + (f" · The simulated reply {example.fault}." if example.fault else ""),
        [(turn["speaker"].capitalize(), turn["text"]) for turn in example.prefix],
        [
            ("Real", _ACTS.get(example.real_stage, ""), example.real_text),
            ("Simulated", _ACTS.get(example.simulated_stage, ""), example.simulated_text),
        ],
        last_turns,
    )
