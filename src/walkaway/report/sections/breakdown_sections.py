"""Where the error sits: in style, by tactic, by slice, and in exaggeration."""

from walkaway.engine.audit.audit_result import AuditResult
from walkaway.engine.audit.findings import SIGNS
from walkaway.report.blocks import Blocks, Caption, Details, Heading, Table, Text
from walkaway.report.sections.answer_sections import by_title
from walkaway.stats.formatting import MISSING, interval, p_text, percent
from walkaway.stats.slices import FEWEST_CUSTOMERS, GroupTest, Slices
from walkaway.stats.style import Style
from walkaway.stats.tactics import Tactics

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


def style(result: AuditResult) -> Blocks:
    yield Heading("Sounding right and deciding right")
    rows = []
    for name, simulator in result.simulators.items():
        parts = ", ".join(part.split()[0] for part in simulator.style.parts_used) or MISSING
        figures = map(interval, (simulator.marginal_bias, simulator.delta))
        rows.append([name, _score(simulator.style.score), parts, *figures, simulator.standing])
    yield Table(["Simulator", "USI-style, 0 to 100", "Parts used", "Marginal bias", "Δ", "Verdict"], rows)
    yield Caption(
        "The USI-style score compares habits of wording on the same probes; 100 means the same rates as real "
        "customers. It plays no part in the verdict. A high score beside a failure is a simulator that sounds right "
        "and decides wrong."
    )
    for title, simulator in by_title(result).items():
        if simulator.style.conversations:
            yield Details(f"{title}: style, feature by feature", [style_table(simulator.style)])


def style_table(style: Style) -> Table:
    rows: list[list[str | int]] = []
    for dimension in style.dimensions:
        rows.append([dimension.name, "", "", "", "", _score(dimension.score)])
        for feature in dimension.features:
            sides = (
                percent(side) if side is None or feature.name in _SHARES else f"{side:.2f}"
                for side in (feature.real, feature.simulated)
            )
            unmeasured = f"unmeasured: {feature.why_unmeasured}"
            score = unmeasured if feature.score is None else _score(100 * feature.score)
            rows.append(["", (_SHARES | _AMOUNTS)[feature.name], feature.conversations, *sides, score])
    return Table(["Dimension", "Feature", "Conversations", "Real", "Simulated", "Score"], rows, (0, 1))


def _score(score: float | None) -> str:
    return MISSING if score is None else f"{score:.0f}"


def tactics(result: AuditResult) -> Blocks:
    yield Heading("By the agent's tactic")
    for title, simulator in by_title(result).items():
        yield Text(simulator.tactics.finding, lead=f"{title}:")
        if simulator.tactics.tactics:
            yield Details(f"{title}: replies after each tactic", [*_tactic_shares(simulator.tactics)])


def _tactic_shares(tactics: Tactics) -> Blocks:
    rows = []
    for tactic in tactics.tactics:
        for stage, share in (("resisting", tactic.resisting), ("considering", tactic.considering)):
            name = f"{tactic.name} ({tactic.probes:,})" if stage == "resisting" else ""
            figures = [percent(share.real), percent(share.simulated), interval(share.difference, 100, 1)]
            rows.append(
                [name, stage, *figures, p_text(share.fisher_p), p_text(share.holm_p), share.flag or ""]
            )
    header = ["Tactic (probes)", "Reply", "Real", "Simulated", "Difference, points"]
    yield Table([*header, "Fisher p", "Paired p, Holm", "The simulator"], rows, (0, 1, 7))
    weighted, balanced = "weighted to the real share of buyers", "the sample's, which is balanced by outcome"
    yield Caption(
        f"Shares are {weighted if tactics.is_weighted else balanced}. Differences are simulated minus real, with "
        "uncorrected 95% intervals. Only the paired test, which keeps each customer's probes together, flags a "
        "tactic; Fisher's p is the paper's, on the plain counts. Tactics were not randomised."
        + (
            f" Probes with no tactic label: {tactics.unlabelled_probes:,}."
            if tactics.unlabelled_probes
            else ""
        )
    )


def slices(result: AuditResult) -> Blocks:
    yield Heading("By kind of customer and conversation")
    for title, simulator in by_title(result).items():
        yield Text(simulator.slices.finding, lead=f"{title}:")
        if tables := [*_slice_tables(simulator.slices)]:
            yield Details(f"{title}: bias and Δ per group", tables)


def _slice_tables(slices: Slices) -> Blocks:
    tests, groups = [], []
    for sliced in slices.slices:
        sizes = f"{len(sliced.groups)} ({sum(group.is_small for group in sliced.groups)})"
        tests.append([sliced.field, sizes, _test(sliced.bias_test), _test(sliced.interaction_test)])
        for place, group in enumerate(sliced.groups):
            names = ["" if place else sliced.field, f"{group.name} (small)" if group.is_small else group.name]
            figures = map(interval, (group.bias_non_buyers, group.bias_buyers, group.delta))
            groups.append([*names, f"{group.non_buyers:,} + {group.buyers:,}", *figures])
    if tests:
        yield Table(["Field", "Groups (small)", "Bias differs: p, Holm", "Δ differs: p, Holm"], tests)
        header = ["Field", "Group", "Non-buyers + buyers", "Bias, non-buyers", "Bias, buyers", "Δ"]
        yield Table(header, groups, (0, 1))
        yield Caption(
            f"In stages, with uncorrected 95% intervals. A small group has under {FEWEST_CUSTOMERS} customers of one "
            "outcome. That part has no interval and enters no test."
        )
    for field, reason in slices.skipped.items():
        yield Caption(f"Skipped {field}: {reason}.")


def _test(test: GroupTest | None) -> str:
    return p_text(test.holm_p) if test else "not tested"


def exaggeration(result: AuditResult) -> Blocks:
    rows = []
    for title, simulator in by_title(result).items():
        for kind, sign in simulator.exaggeration.items():
            sides = (percent(side.estimate if side else None) for side in (sign.real, sign.simulated))
            flag = "exaggerated" if sign.is_exaggerated else ""
            rows.append([title, SIGNS[kind].capitalize(), *sides, interval(sign.excess, 100, 1), flag])
    if rows:
        yield Heading("Exaggeration")
        yield Caption(
            "A model that is told to be difficult tends to act it: *sighs*, talk of its role, or more refusals than "
            "people make. The first two are found by word lists for English, Japanese and Chinese, and can be missed "
            "in other languages."
        )
        yield Table(
            ["Simulator", "Turns with", "Real", "Simulated", "Excess in points, 95%", ""], rows, (0, 1, 5)
        )
