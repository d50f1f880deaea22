"""Tasks that are graded by the state at their end."""

import shlex
from pathlib import Path

from walkaway.commands.converse.graded.tasks_result import GradedPairing, TasksResult
from walkaway.report.blocks import Blocks, Caption, Heading, Table, Text, Title, finding
from walkaway.report.layout import Layout, Section
from walkaway.report.sections import run_sections
from walkaway.stats.formatting import share_interval

_GRADES = {
    "passed": "Passed",
    "walked_away": "Customer walked away",
    "agent_wrong": "Agent got it wrong",
    "cut_off": "Out of turns",
    "lost": "Lost",
}
_FAILURES = {
    "walked_away": "the customer walked away from {:,}",
    "agent_wrong": "the agent got {:,} wrong",
    "cut_off": "{:,} ran out of turns",
}
_MOST_K = 8


def title(result: TasksResult) -> Blocks:
    yield Title("Graded tasks", f"walkaway run {result.run_id} · {result.tasks:,} tasks")


def answer(result: TasksResult) -> Blocks:
    paragraphs = []
    for pairing in result.pairings:
        grades = pairing.grades
        lost = grades.get("lost", 0)
        lead = (
            f"{_title(pairing)} passed {grades.get('passed', 0):,} of {sum(grades.values()) - lost:,} trials."
        )
        failures = [words.format(grades[grade]) for grade, words in _FAILURES.items() if grade in grades]
        text = f"Of the rest, {'; '.join(failures)}." if failures else ""
        text += f" Another {lost:,} were lost to a failed call or an unusable turn, and do not count." * bool(
            lost
        )
        paragraphs.append(Text(text.strip(), lead=lead))
    yield finding(*paragraphs)


def next_step(result: TasksResult) -> Blocks:
    folder = shlex.quote(str(Path(result.pairings[0].results).parent))
    yield Text("Compare the agents and simulators, with:", "Next step:", command=f"walkaway scores {folder}")


def scores(result: TasksResult) -> Blocks:
    ks = sorted({k for pairing in result.pairings for k in pairing.pass_hat_k})[:_MOST_K]
    rows = [[_title(one), *(share_interval(one.pass_hat_k.get(k)) for k in ks)] for one in result.pairings]
    yield Table(["With 95% intervals", *(f"pass^{k}" for k in ks)], rows)
    yield Caption("pass^k is the chance that k trials of one task all end in the expected state.")


def by_task(result: TasksResult) -> Blocks:
    yield Heading("Each task")
    for pairing in result.pairings:
        yield Heading(_title(pairing), 3)
        rows: list[list[str | int]] = [
            [task, *(grades.get(grade, 0) for grade in _GRADES)] for task, grades in pairing.by_task.items()
        ]
        yield Table(["Task", *_GRADES.values()], rows)


def _title(pairing: GradedPairing) -> str:
    return f"{pairing.agent} with {pairing.simulator}"


LAYOUT = Layout(
    TasksResult,
    [
        Section(title),
        Section(answer, terminal=1, artifact="tables"),
        Section(scores, terminal=1, artifact="tables"),
        Section(next_step, terminal=1),
        Section(by_task),
        *run_sections.CLOSING,
    ],
)
