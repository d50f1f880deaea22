"""The labels of real and simulated replies, and Δ measured in other ways."""

from collections.abc import Mapping

from walkaway.core.turns import STAGES
from walkaway.engine.audit.audit_result import AuditResult
from walkaway.engine.audit.simulator_result import SimulatorResult
from walkaway.report.blocks import Block, Blocks, Caption, Details, Heading, Plot, Table
from walkaway.report.drawing import AS_PERCENT, GREY, Figure, colour_of, is_for_phone, panels
from walkaway.report.sections.answer_sections import GROUPS, by_title
from walkaway.stats.bias import CODINGS
from walkaway.stats.formatting import interval, p_text, percent


def shares(result: AuditResult) -> Blocks:
    yield Heading("What real and simulated customers say next")
    yield Plot(
        _draw_shares, by_title(result), "Share of replies at each stage, real and simulated, per outcome"
    )
    for title, simulator in by_title(result).items():
        tables = [_share_table(simulator, kind) for kind in simulator.shares]
        yield Details(f"{title}: stage, emotion and blocker shares", tables)


def _share_table(simulator: SimulatorResult, kind: str) -> Block:
    columns = {}
    for group, title in GROUPS.items():
        sides = simulator.shares[kind][group]
        columns[f"{title}, real"] = sides.real if sides else {}
        columns[f"{title}, simulated"] = sides.simulated if sides else {}
    if not (labels := next(filter(None, columns.values()), None)):
        return Caption(f"No {kind} was labelled.")
    rows = [[label, *(percent(column.get(label)) for column in columns.values())] for label in labels]
    return Table([kind.capitalize(), *columns], rows)


def _draw_shares(figure: Figure, simulators: Mapping[str, SimulatorResult]) -> None:
    """Each simulator stands beside the real turns of the probes that it answered."""
    grid = panels(figure, 10, 0.4 + 2.3 * len(simulators), len(simulators), 2, sharey=True)
    for number, (title, simulator) in enumerate(simulators.items()):
        for axes, (group, group_title) in zip(grid[2 * number : 2 * number + 2], GROUPS.items(), strict=True):
            sides = simulator.shares["stage"][group]
            axes.set_title(f"{title}: {group_title.lower()}, {sides.probes if sides else 0:,} probes")
            axes.set_xticks(range(len(STAGES)), STAGES, rotation=30 * is_for_phone(figure))
            axes.yaxis.set_major_formatter(AS_PERCENT)
            if sides is None:
                continue
            for side, colour, shift in (("real", GREY, -0.2), ("simulated", colour_of(number), 0.2)):
                places = [place + shift for place in range(len(STAGES))]
                heights = [getattr(sides, side)[stage] for stage in STAGES]
                axes.bar_label(
                    axes.bar(places, heights, 0.38, color=colour, label=side), fmt="{:.0%}", fontsize=8
                )
            axes.margins(y=0.15)
            axes.legend(loc="best")


def positions(result: AuditResult) -> Blocks:
    yield Heading("Δ by position and coding")
    yield Caption(
        "The first two codings are differences in shares, so 0.10 means 10 points. Intervals resample whole "
        "customers. The p at the top is the paper's, which treats conversations as independent."
    )
    biases = result.simulators.values()
    rows = []
    for position in result.provenance["settings"]["probes"]["positions"]:
        deltas = (bias.delta_by_position.get(str(position)) for bias in biases)
        rows.append([f"Δ at {position}% of the conversation", *map(interval, deltas)])
    for coding, title in CODINGS.items():
        rows.append([f"Δ: {title}", *(interval(bias.delta_by_coding[coding]) for bias in biases)])
    rows += [
        [
            "Plain sample mean of the bias, as in the paper",
            *(interval(bias.sample_mean_bias) for bias in biases),
        ],
        [
            "p (Δ > 0), with errors clustered by customer",
            *(p_text(bias.clustered_p_value) for bias in biases),
        ],
    ]
    yield Table(["With 95% intervals", *by_title(result)], rows)
