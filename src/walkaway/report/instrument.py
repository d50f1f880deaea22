"""The checks on the perceiver as sentences, tables and a plot."""

from collections.abc import Mapping

import numpy as np

from walkaway.core.turns import STAGES
from walkaway.report.drawing import as_image, drawing
from walkaway.report.tables import Rows
from walkaway.stats.agreement import Agreement
from walkaway.stats.formatting import MISSING, interval, p_text, percent
from walkaway.stats.label_changes import LookAhead, SecondReading
from walkaway.stats.labellers import PeopleAgreement
from walkaway.workflows.audit.perceiver_notes import describe_look_ahead as describe_look_ahead
from walkaway.workflows.audit.perceiver_notes import describe_people as describe_people
from walkaway.workflows.audit.perceiver_notes import kappa_text
from walkaway.workflows.audit.simulator_result import SimulatorResult

_SIDES = {"all": "All turns", "real": "Real turns", "simulated": "Simulated turns"}


def describe_labellers(people: PeopleAgreement) -> str:
    among = people.among_labellers
    sentences = [
        f"Among the labellers, Fleiss' κ is {kappa_text(among.kappa)}, on {among.turns:,} turns with "
        f"{among.labels_per_turn} labels each."
        if among
        else "No turn has two labels, so how far people agree with each other is unknown."
    ]
    if people.split_turns:
        sentences.append(f"Turns with no majority: {people.split_turns:,}.")
    if people.lost_turns:
        sentences.append(f"Turns that the perceiver could not label: {people.lost_turns:,}.")
    return " ".join(sentences)


def people_table(people: PeopleAgreement) -> Rows:
    majority = {"Their majority": people.majority} if len(people.labellers) > 1 else {}
    return _kappa_table("Cohen's κ against", [*people.labellers.items(), *majority.items()])


def second_agreement_table(second: SecondReading) -> Rows:
    return _kappa_table("Cohen's κ against", [("The second perceiver", second.agreement)])


def second_delta_table(second: SecondReading, simulators: Mapping[str, SimulatorResult]) -> Rows:
    header = ["Simulator", "Probes", "Δ, first perceiver", "Δ, second perceiver", "Second − first"]
    return header, [
        [
            simulators[name].title(name),
            f"{delta.probes:,}",
            *map(interval, (delta.first, delta.second, delta.difference)),
        ]
        for name, delta in second.delta.items()
    ]


def look_ahead_table(found: LookAhead) -> Rows:
    return ["With later turns minus without", "Stages"], [
        ["Shift, non-buyers", interval(found.shift_non_buyers)],
        ["Shift, buyers", interval(found.shift_buyers)],
        ["Buyers − non-buyers", interval(found.difference)],
        ["p (two-sided, clustered by customer)", p_text(found.p_value)],
        ["Labels that changed", percent(found.changed_share)],
        ["Real turns (lost)", f"{found.turns:,} ({found.lost_turns:,})"],
    ]


def confusion_plot(sides: Mapping[str, Agreement], rows: str, columns: str) -> str:
    """Counts of turns, shaded by their share of the row."""
    shown = [side for side in ("real", "simulated") if sides[side].turns] or ["all"]
    with drawing(4.8 * len(shown), 3.9) as figure:
        for axes, side in zip(figure.subplots(1, len(shown), squeeze=False)[0], shown, strict=True):
            counts = np.array(sides[side].confusion)
            shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
            axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white")
            for (row, column), count in np.ndenumerate(counts):
                colour = "white" if shares[row, column] > 0.55 else "black"
                axes.text(column + 0.5, row + 0.5, f"{count:,}", ha="center", va="center", color=colour)
            middles = np.arange(len(STAGES)) + 0.5
            axes.set_xticks(middles, STAGES, rotation=30, ha="right")
            axes.set_yticks(middles, STAGES)
            axes.invert_yaxis()
            axes.set(title=f"{_SIDES[side]} ({sides[side].turns:,})", xlabel=columns, ylabel=rows)
        return as_image(figure)


def _kappa_table(corner: str, readers: list[tuple[str, dict[str, Agreement]]]) -> Rows:
    def cell(found: Agreement) -> str:
        return f"{kappa_text(found.kappa)}, n = {found.turns:,}" if found.turns else MISSING

    return [corner, *_SIDES.values()], [
        [name, *(cell(sides[side]) for side in _SIDES)] for name, sides in readers
    ]
