"""A simulator against people: sentences, tables and a plot."""

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from walkaway.report.drawing import GREY, as_image, draw_intervals, drawing
from walkaway.report.tables import Rows
from walkaway.stats.calibration import Bin, Calibration
from walkaway.stats.formatting import interval, p_phrase, p_text, percent, points, signed
from walkaway.stats.group_gaps import FEWEST_CLUSTERS
from walkaway.stats.holm import ALPHA
from walkaway.stats.ranking import clear_sign
from walkaway.workflows.scores.people import AgainstPeople

_GROUPS_DRAWN = 6
_DIRECTIONS = {
    1: "The agent succeeds more often with it than with people",
    0: "Overall success does not clearly differ from that with people",
    -1: "The agent succeeds less often with it than with people",
}


def finding(found: AgainstPeople) -> str:
    whole = found.calibration
    answer = "more than" if whole.chance.p_value < ALPHA else "not clearly more than"
    return (
        f"{found.simulator} with {found.agent} has a calibration error of {points(whole.error)}, {answer} the "
        f"{points(whole.chance.usual)} that a perfect simulator would usually show on so many runs "
        f"({p_phrase(whole.chance.p_value)}). "
        f"{_DIRECTIONS[clear_sign(whole.signed_error)]}: {interval(whole.signed_error, 100, 1)} points."
    )


def basis(found: AgainstPeople) -> str:
    whole, own = found.calibration, found.tasks_binned_by_own_runs
    lines = [f"On {whole.human_runs:,} runs with people, over {whole.tasks:,} tasks."]
    if found.unmatched_human_runs:
        lines.append(
            f"Left out, since the simulator did not play their task: {found.unmatched_human_runs:,}."
        )
    if own < whole.tasks:
        lines.append("A task's difficulty is its success rate in the other simulated runs.")
    if own:
        lines.append(
            f"No other run has {own:,} of the tasks, so their difficulty is that of both sides pooled."
        )
    return " ".join(lines)


def group_finding(found: AgainstPeople) -> str:
    test = found.group_test
    if len(found.groups) < 2:
        return "The people are not in two groups or more, so no group is tested."
    if test.p_value is None:
        return (
            f"The groups are not tested: that takes two with {FEWEST_CLUSTERS} or more tasks "
            "(and people, where named), outcomes that vary, and difficulties in common."
        )
    answer = "differs" if test.p_value < ALPHA else "is not shown to differ"
    small = [name for name in found.groups if name not in test.groups]
    untested = f" Too small to test: {', '.join(small)}." if small else ""
    return (
        f"The signed error {answer} between groups (GEE clustered by {' and by '.join(test.clustered_by)}, "
        f"{p_phrase(test.p_value)}).{untested}"
    )


def usi_line(found: AgainstPeople) -> str:
    used = ", ".join(part.split()[0] for part in found.usi.parts_used)
    return (
        f"USI-style score: {found.usi.score:.1f}, from {len(found.usi.parts_used)} of its 6 parts ({used})."
    )


def usi_parts(found: AgainstPeople) -> Rows:
    scores = [*found.usi.parts.values(), found.usi.score]
    return [*found.usi.parts, "USI-style"], [["not measured" if s is None else f"{s:.1f}" for s in scores]]


def survey(found: AgainstPeople) -> Rows:
    return ["Survey item, 0 to 1", "Tasks", "People", "Simulated", "Difference"], [
        [
            item.name,
            f"{item.tasks:,}",
            f"{item.human:.2f}",
            f"{item.simulated:.2f}",
            signed(item.simulated - item.human),
        ]
        for item in found.survey
    ]


def bins(calibration: Calibration) -> Rows:
    header = ["Task's success rate", "Tasks", "Human runs", "People", "Simulated", "Signed error, points"]
    return header, [
        [
            _title(found),
            f"{found.tasks:,}",
            f"{found.human_runs:,}",
            percent(found.human),
            percent(found.simulated),
            interval(found.signed_error, 100, 1),
        ]
        for found in calibration.bins
    ]


def groups(found: AgainstPeople) -> Rows:
    header = [
        "Group",
        "Tasks",
        "Human runs",
        "Calibration error",
        "Usual by chance",
        "p",
        "Signed error, points",
    ]
    return header, [
        [
            name,
            f"{group.tasks:,}",
            f"{group.human_runs:,}",
            points(group.error),
            points(group.chance.usual),
            p_text(group.chance.p_value),
            interval(group.signed_error, 100, 1),
        ]
        for name, group in found.groups.items()
    ]


def error_plot(found: AgainstPeople) -> str:
    largest = sorted(found.groups, key=lambda name: -found.groups[name].human_runs)[:_GROUPS_DRAWN]
    by_group = {name: found.groups[name] for name in sorted(largest)} if len(largest) > 1 else {}
    with drawing(10 if by_group else 6.5, 3.2 + 0.2 * len(by_group)) as figure:
        everyone, *beside = figure.subplots(1, 1 + bool(by_group), sharex=True, squeeze=False)[0]
        _draw(everyone, {"All people": found.calibration}, "All people")
        for axes in beside:
            _draw(axes, by_group, "By group" if len(by_group) == len(found.groups) else "The largest groups")
            # Named outright, since a label that starts with an underscore would be dropped.
            handles = [line for line in axes.lines if not len(line.get_xydata())]
            figure.legend(handles, [name[:40] for name in by_group], loc="outside right center")
        return as_image(figure)


def _draw(axes: Axes, series: dict[str, Calibration], title: str) -> None:
    rows = [_title(found) for found in next(iter(series.values())).bins]
    draw_intervals(axes, rows, {name: [b.signed_error for b in found.bins] for name, found in series.items()})
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set(title=title, xlabel="Success with the simulator minus with people, points")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: signed(100 * value, 0)))


def _title(found: Bin) -> str:
    end = " (hardest)" if found.low == 0 else " (easiest)" if found.high == 1 else ""
    return f"{100 * found.low:.0f}–{found.high:.0%}{end}"
