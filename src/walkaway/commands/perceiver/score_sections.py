"""The page of `walkaway perceiver score`."""

from walkaway.commands.perceiver.perceiver_score import ScoreResult
from walkaway.report.blocks import Text, Title
from walkaway.report.layout import Layout, Section
from walkaway.report.sections import perceiver_sections, run_sections

_NEXT = "If the labels are from an exported sheet, `walkaway report` now gives its run's corrected figures."

LAYOUT = Layout(
    ScoreResult,
    [
        Section(lambda result: [Title("The perceiver against people", result.perceiver)], terminal=1),
        Section(run_sections.notes, terminal=2),
        Section(perceiver_sections.against_people, terminal=1),
        Section(lambda result: [Text(_NEXT)], terminal=2),
        Section(run_sections.report_path, page=False, terminal=2),
    ],
)
