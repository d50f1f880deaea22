"""Whole conversations as tables, sentences and a plot."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from walkaway.core.turns import MOVES
from walkaway.report.drawing import COLOURS, GREY, as_image, drawing
from walkaway.report.tables import Rows
from walkaway.stats.bootstrap import Estimate
from walkaway.stats.formatting import MISSING, interval, percent, share_interval
from walkaway.stats.ranking import clear_sign
from walkaway.stats.trajectories import Trajectory
from walkaway.workflows.converse.converse_result import Compared, Pairing

_ENDINGS = {
    "deciding": "Reached deciding",
    "leaving": "Left",
    "goal_met": "Goal met",
    "agent_ended": "Agent ended it",
    "max_turns": "Out of turns",
    "lost": "Lost",
}


def title_of(found: Pairing) -> str:
    return f"{found.simulator}{' (outcome-informed)' if found.is_outcome_informed else ''} with {found.agent}"


def sides(result: Compared) -> dict[str, Trajectory]:
    return {"Real customers": result.real, **{title_of(found): found.course for found in result.pairings}}


def headline(result: Compared) -> Rows:
    rows = [
        [
            title,
            interval(course.turns, digits=1).replace("+", ""),
            *map(share_interval, (course.reach_deciding, course.leave)),
        ]
        for title, course in sides(result).items()
    ]
    return [
        f"Within {result.horizon} turns, with 95% intervals",
        "Turns written",
        "Reach deciding",
        "Leave",
    ], rows


def gaps(result: Compared) -> Rows:
    rows = [
        [
            title_of(found),
            interval(found.gap.turns, digits=1),
            *(interval(share, 100, 1) for share in (found.gap.reach_deciding, found.gap.leave)),
            interval(found.gap.depth_slope),
        ]
        for found in result.pairings
    ]
    return [
        "Simulated minus real",
        "Turns",
        "Deciding, points",
        "Leaving, points",
        "Depth error's slope",
    ], rows


def endings(result: Compared) -> Rows:
    rows = [
        [title_of(found), *(f"{found.endings.get(key, 0):,}" for key in _ENDINGS)]
        for found in result.pairings
    ]
    return ["Conversations", *_ENDINGS.values()], rows


def moves(course: Trajectory) -> Rows:
    rows = []
    for before, counts in course.moves_after.items():
        total = sum(counts.values())
        rows.append(
            [
                before,
                f"{total:,}",
                *(percent(counts[move] / total, 0) if total else MISSING for move in MOVES),
            ]
        )
    return ["After", "Turns", *MOVES], rows


def finding(found: Pairing) -> str:
    gap = found.gap
    ways = (
        (gap.turns, "stay longer", "stop sooner"),
        (gap.reach_deciding, "reach deciding more often", "reach deciding less often"),
        (gap.leave, "leave more often", "leave less often"),
    )
    clear = [more if sign > 0 else less for figure, more, less in ways if (sign := clear_sign(figure))]
    differences = (
        f"Against real ones, its customers {', and '.join(clear)}."
        if clear
        else ("These trials show no clear difference from real customers in length, deciding or leaving.")
    )
    if gap.depth_slope is None:
        return f"{differences} Too few turns were played to say whether the error compounds."
    compounds = "compounds" if gap.is_compounding else "is not shown to compound"
    return f"{differences} The error in depth {compounds} from turn to turn."


def course_plot(result: Compared) -> str:
    with drawing(10, 3.8) as figure:
        writing, depth, error = figure.subplots(1, 3)
        for number, (title, course) in enumerate(sides(result).items()):
            colour = COLOURS[(number - 1) % len(COLOURS)] if number else "black"
            _draw_line(writing, course.writing, colour, title)
            _draw_line(depth, course.depth, colour)
            if number:
                _draw_line(error, result.pairings[number - 1].gap.depth, colour)
        writing.set(title="Customers who still write", ylim=(0, 1.03))
        writing.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        depth.set(title="Their mean depth (0 resisting, 4 deciding)", ylim=(0, 4))
        error.set_title("Depth, simulated minus real")
        error.axhline(0, color=GREY, linewidth=0.8)
        for axes in (writing, depth, error):
            axes.set(xlabel="Customer turn", xlim=(0.7, result.horizon + 0.3))
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        figure.legend(loc="outside upper center", ncols=3)
        return as_image(figure)


def _draw_line(axes: Axes, figures: Sequence[Estimate | None], colour: str, label: str | None = None) -> None:
    known = [(turn, found) for turn, found in enumerate(figures, 1) if found]
    axes.plot(
        [turn for turn, _ in known], [found.estimate for _, found in known], ".-", color=colour, label=label
    )
    bounded = [(turn, found.low, found.high) for turn, found in known if found.low is not None]
    if bounded:
        turns, lows, highs = zip(*bounded, strict=True)
        axes.fill_between(turns, lows, highs, color=colour, alpha=0.12, linewidth=0)
