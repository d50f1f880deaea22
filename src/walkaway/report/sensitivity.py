"""One agent under several simulators, in words and as tables."""

from walkaway.report.tables import Rows
from walkaway.stats.formatting import interval, p_phrase, p_text, percent, points
from walkaway.stats.sensitivity import NOTABLE, Sensitivity


def finding(found: Sensitivity) -> str:
    lowest, *_, highest = sorted(found.pass_hat_1, key=found.pass_hat_1.__getitem__)
    low, high = (f"{percent(found.pass_hat_1[name])} ({name})" for name in (lowest, highest))
    answer = "exceeds" if found.exceeds_noise else "is not shown to exceed"
    return (
        f"Under {len(found.rates)} simulators, {found.agent} scores from {low} to {high}. "
        f"That spread of {points(found.spread)} {answer} the noise between trials ({p_phrase(found.chance.p_value)})."
    )


def limits(found: Sensitivity) -> str:
    tasks = len(found.tasks)
    is_few = found.tasks_needed is None or tasks < found.tasks_needed
    lines = [
        f"It rests on {'only ' * is_few}{tasks:,} task{'s' * (tasks > 1)}, each worth {points(1 / tasks)}.",
        f"If the simulator made no difference, the spread would usually be {points(found.chance.usual)}, "
        f"and up to {points(found.chance.most)}.",
    ]
    if found.trial_noise is None:
        lines.append(
            "With one trial of a task, that noise is not seen directly: it comes from taking the files as reruns of "
            "one another."
        )
    else:
        lines.append(f"A rerun moves one pass^1 by about {points(found.trial_noise)} (a standard deviation).")
    if is_few and found.tasks_needed:
        lines.append(
            f"To show a difference of {100 * NOTABLE:.0f} points between two of them four times in five would take "
            f"about {found.tasks_needed:,} tasks, or more trials."
        )
    if not found.exceeds_noise:
        lines.append("This is no evidence that the simulator does not matter.")
    return " ".join(lines)


def differences(found: Sensitivity) -> Rows:
    return ["Simulators, paired by task", "Points, 95% interval", "Tasks higher", "Tasks lower", "p, Holm"], [
        [
            f"{pair.second} − {pair.first}",
            interval(pair.difference, 100, 1),
            f"{pair.tasks_higher:,}",
            f"{pair.tasks_lower:,}",
            p_text(pair.holm_p),
        ]
        for pair in found.pairs
    ]


def by_task(found: Sensitivity) -> Rows:
    return ["Task", *found.rates, "Highest − lowest"], [
        [task, *(percent(rate, 0) for rate in (*rates, max(rates) - min(rates)))]
        for task, *rates in zip(found.tasks, *found.rates.values(), strict=True)
    ]
