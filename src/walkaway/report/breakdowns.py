"""Tables for where the error sits: by tactic, by slice, and style beside decisions."""

from walkaway.report.tables import Rows
from walkaway.stats.formatting import MISSING, interval, p_text, percent
from walkaway.stats.slices import FEWEST_CUSTOMERS, GroupTest, Slices
from walkaway.stats.style import Style
from walkaway.stats.tactics import Tactics
from walkaway.workflows.audit.audit_result import AuditResult

SMALL_NOTE = (
    f"A small group has under {FEWEST_CUSTOMERS} customers of one outcome. "
    "That part has no interval and enters no test."
)
_SHARES = {
    "polite": "Polite turns",
    "short": "Turns of at most 3 words",
    "dash": "Turns with a dash",
    "acknowledgement": "Bare acknowledgements",
    "repeated_trigram": "Conversations that repeat a trigram",
    "agent_like": "Turns that sound like the agent",
    "front_loading": "Words in the first two turns",
    "hedge": "Hedges",
    "certainty": "Emphatic certainty",
    "pushback": "Pushback",
    "clarifying_question": "Clarifying questions",
    "information_question": "Information questions",
    "upset": "Upset words",
    "blame": "Blame",
    "change_of_plan": "A change of plan",
}
_AMOUNTS = {
    "length_variation": "Variation in turn length",
    "identifiers": "Identifiers per turn",
    "words": "Words per turn",
    "opening_words": "Words in the opening",
}


def style_beside_decisions(result: AuditResult) -> Rows:
    header = ["Simulator", "USI-style, 0 to 100", "Parts used", "Marginal bias", "Δ", "Verdict"]
    return header, [
        [
            name,
            _score(found.style.score),
            ", ".join(part.split()[0] for part in found.style.parts_used) or MISSING,
            interval(found.marginal_bias),
            interval(found.delta),
            found.standing,
        ]
        for name, found in result.simulators.items()
    ]


def style_features(style: Style) -> Rows:
    rows = []
    for dimension in style.dimensions:
        rows.append([dimension.name, "", "", "", "", _score(dimension.score)])
        for feature in dimension.features:
            sides = (
                percent(side) if side is None or feature.name in _SHARES else f"{side:.2f}"
                for side in (feature.real, feature.simulated)
            )
            score = (
                f"unmeasured: {feature.why_unmeasured}"
                if feature.score is None
                else _score(100 * feature.score)
            )
            rows.append(["", (_SHARES | _AMOUNTS)[feature.name], f"{feature.conversations:,}", *sides, score])
    return ["Dimension", "Feature", "Conversations", "Real", "Simulated", "Score"], rows


def tactic_shares(tactics: Tactics) -> Rows:
    header = ["Tactic (probes)", "Reply", "Real", "Simulated", "Difference, points"]
    return [*header, "Fisher p", "Paired p, Holm", "The simulator"], [
        [
            f"{tactic.name} ({tactic.probes:,})" if stage == "resisting" else "",
            stage,
            percent(share.real),
            percent(share.simulated),
            interval(share.difference, 100, 1),
            p_text(share.fisher_p),
            p_text(share.holm_p),
            share.flag or "",
        ]
        for tactic in tactics.tactics
        for stage, share in (("resisting", tactic.resisting), ("considering", tactic.considering))
    ]


def slice_tests(slices: Slices) -> Rows:
    return ["Field", "Groups (small)", "Bias differs: p, Holm", "Δ differs: p, Holm"], [
        [
            found.field,
            f"{len(found.groups)} ({sum(group.is_small for group in found.groups)})",
            _test(found.bias_test),
            _test(found.interaction_test),
        ]
        for found in slices.slices
    ]


def slice_groups(slices: Slices) -> Rows:
    return ["Field", "Group", "Non-buyers + buyers", "Bias, non-buyers", "Bias, buyers", "Δ"], [
        [
            "" if place else found.field,
            f"{group.name} (small)" if group.is_small else group.name,
            f"{group.non_buyers:,} + {group.buyers:,}",
            *map(interval, (group.bias_non_buyers, group.bias_buyers, group.delta)),
        ]
        for found in slices.slices
        for place, group in enumerate(found.groups)
    ]


def _test(test: GroupTest | None) -> str:
    return p_text(test.holm_p) if test else "not tested"


def _score(score: float | None) -> str:
    return MISSING if score is None else f"{score:.0f}"
