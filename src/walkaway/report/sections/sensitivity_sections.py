"""One agent under several simulators."""

from walkaway.report.blocks import Blocks, Caption, Details, Heading, Table, Text, finding
from walkaway.stats.formatting import interval, p_phrase, p_text, percent, points
from walkaway.stats.sensitivity import NOTABLE, Sensitivity


def across_simulators(sensitivity: Sensitivity) -> Blocks:
    yield Heading("One agent, several simulators")
    lead = f"{_describe_range(sensitivity)} {describe_spread(sensitivity)}"
    yield finding(Text(lead=lead), Text(describe_limits(sensitivity)))
    rows: list[list[str | int]] = []
    for pair in sensitivity.pairs:
        figures = (
            interval(pair.difference, 100, 1),
            pair.tasks_higher,
            pair.tasks_lower,
            p_text(pair.holm_p),
        )
        rows.append([f"{pair.second} − {pair.first}", *figures])
    header = ["Simulators, paired by task", "Points, 95% interval", "Tasks higher", "Tasks lower", "p, Holm"]
    yield Table(header, rows)
    yield Caption("Each interval stands alone. The p-values are corrected for the number of pairs.")
    tasks = [
        [task, *(percent(rate, 0) for rate in (*rates, max(rates) - min(rates)))]
        for task, *rates in zip(sensitivity.tasks, *sensitivity.rates.values(), strict=True)
    ]
    yield Details("Success, task by task", [Table(["Task", *sensitivity.rates, "Highest − lowest"], tasks)])


def _describe_range(sensitivity: Sensitivity) -> str:
    scores = sensitivity.pass_hat_1
    lowest, *_, highest = sorted(scores, key=scores.__getitem__)
    low, high = (f"{percent(scores[name])} ({name})" for name in (lowest, highest))
    return f"Under {len(sensitivity.rates)} simulators, {sensitivity.agent} scores from {low} to {high}."


def describe_spread(sensitivity: Sensitivity) -> str:
    answer = "exceeds" if sensitivity.exceeds_noise else "is not shown to exceed"
    p_value = p_phrase(sensitivity.chance.p_value)
    return f"That spread of {points(sensitivity.spread)} {answer} the noise between trials ({p_value})."


def describe_limits(sensitivity: Sensitivity) -> str:
    tasks, needed, noise = len(sensitivity.tasks), sensitivity.tasks_needed, sensitivity.trial_noise
    is_few = needed is None or tasks < needed
    lines = [
        f"It rests on {'only ' * is_few}{tasks:,} task{'s' * (tasks > 1)}, each worth {points(1 / tasks)}.",
        f"If the simulator made no difference, the spread would usually be {points(sensitivity.chance.usual)}, "
        f"and up to {points(sensitivity.chance.most)}.",
        "With one trial of a task, that noise is not seen directly: it comes from taking the files as reruns of "
        "one another."
        if noise is None
        else f"A rerun moves one pass^1 by about {points(noise)} (a standard deviation).",
    ]
    if is_few and needed:
        lines.append(
            f"To show a difference of {100 * NOTABLE:.0f} points between two of them four times in five would take "
            f"about {needed:,} tasks, or more trials."
        )
    if not sensitivity.exceeds_noise:
        lines.append("This is no evidence that the simulator does not matter.")
    return " ".join(lines)
