"""Which files are about the same tasks, and which agent met which simulator in each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from walkaway.ingestion.results.attempts import PEOPLE, Attempt, Participant, ResultFile
from walkaway.ingestion.results.result_files import short_name

UNRECORDED_AGENT = "unrecorded agent"


@dataclass(frozen=True)
class TitledFile:
    file: ResultFile
    title: str  # short, and its own
    agent: str
    simulator: str


@dataclass
class BenchmarkFiles:
    """The files of one benchmark."""

    entries: list[TitledFile]
    notes: list[str] = field(default_factory=list)
    # By agent and simulator, on the tasks that mean the same in every file.
    attempts: dict[str, dict[str, list[Attempt]]] = field(default_factory=dict)


def group_by_benchmark(files: Sequence[ResultFile]) -> tuple[list[BenchmarkFiles], list[str]]:
    """Also returns notes on the files that could be held against no other."""
    sharing = Counter(short_name(file.name) for file in files)
    titles = {file.name: name if sharing[name := short_name(file.name)] == 1 else file.name for file in files}
    benchmarks: list[list[ResultFile]] = []
    notes = []
    # A file that does not define its tasks has only their ids to go by, so it comes last.
    for file in sorted(files, key=lambda file: not file.definitions):
        fitting = [group for group in benchmarks if any(_same_tasks(file, other) for other in group)]
        if len(fitting) == 1:
            fitting[0].append(file)
        else:
            benchmarks.append([file])
        if len(fitting) > 1:
            notes.append(f"{titles[file.name]} has the task ids of several benchmarks. Score one at a time.")
    if len(benchmarks) > 1:
        listed = "; ".join(", ".join(titles[file.name] for file in group) for group in benchmarks)
        notes.append(f"These are {len(benchmarks)} different sets of tasks, and are not compared: {listed}.")
    return [_benchmark_files(group, titles) for group in benchmarks], notes


def _same_tasks(file: ResultFile, other: ResultFile) -> bool:
    """Task 7 of one domain is not task 7 of another."""
    if file.domain and other.domain and file.domain != other.domain:
        return False
    if len({file.form, other.form} - {"table"}) > 1:
        return False
    shared = {attempt.task for attempt in file.attempts} & {attempt.task for attempt in other.attempts}
    defined = shared & file.definitions.keys() & other.definitions.keys()
    agreeing = sum(file.definitions[task] == other.definitions[task] for task in defined)
    return bool(shared) and (not defined or 2 * agreeing > len(defined))


def _benchmark_files(files: list[ResultFile], titles: dict[str, str]) -> BenchmarkFiles:
    agents, simulators = (_names(files, titles, side) for side in ("agent", "simulator"))
    entries = [
        TitledFile(file, titles[file.name], agent or UNRECORDED_AGENT, simulator or titles[file.name])
        for file, agent, simulator in zip(files, agents, simulators, strict=True)
    ]
    group = BenchmarkFiles(entries)
    _settle_agents(group)
    versions = {version for file in files for version in file.definitions.items()}
    revised = {task for task, count in Counter(task for task, _ in versions).items() if count > 1}
    if revised:
        group.notes.append(
            f"Tasks that expect other actions in one file than in another are in no comparison: {len(revised):,}."
        )
    _pool(group, revised)
    return group


def _names(
    files: list[ResultFile], titles: dict[str, str], side: Literal["agent", "simulator"]
) -> list[str | None]:
    """One model under two prompts or settings is two participants, each named after its first file."""
    participants: list[Participant] = [getattr(file, side) for file in files]
    first_titles: dict[Participant, str] = {}
    for file, participant in zip(files, participants, strict=True):
        if not participant.given_name:
            first_titles.setdefault(participant, titles[file.name])
    models = [participant.model for participant in first_titles]
    told_apart = {
        participant: f"{participant.model} ({title})"
        for participant, title in first_titles.items()
        if participant.model and models.count(participant.model) > 1
    }
    return [entry.given_name or told_apart.get(entry, entry.model) for entry in participants]


def _settle_agents(group: BenchmarkFiles) -> None:
    simulated = [entry for entry in group.entries if not entry.file.is_people]
    unrecorded = [entry for entry in simulated if entry.agent == UNRECORDED_AGENT]
    if len(unrecorded) > 1:
        group.notes.append(
            f"{len(unrecorded)} files do not record their agent, and are taken to share one. "
            "If they do not, their differences are not the simulator's: name each with --agent FILE=NAME."
        )
    agents = list(dict.fromkeys(entry.agent for entry in simulated))
    for place, entry in enumerate(group.entries):
        if entry.file.is_people and entry.agent == UNRECORDED_AGENT and len(agents) == 1:
            group.entries[place] = replace(entry, agent=agents[0])
            group.notes.append(
                f"The people in {entry.title} are taken to have met the same agent as the simulator."
            )


def _pool(group: BenchmarkFiles, revised: set[str]) -> None:
    """Files of one agent and one simulator are more trials, unless one is a copy."""
    seen: dict[tuple[str, str, tuple[object, ...]], str] = {}
    for entry in group.entries:
        contents = tuple(
            (a.task, a.trial, a.is_success, a.turns, a.group, a.person) for a in entry.file.attempts
        )
        first = seen.setdefault((entry.agent, entry.simulator, contents), entry.title)
        if first != entry.title:
            group.notes.append(f"{entry.title} holds the same runs as {first}, so they count once.")
            continue
        by_simulator = group.attempts.setdefault(entry.agent, {})
        if entry.simulator in by_simulator and entry.simulator != PEOPLE:
            group.notes.append(f"{entry.title} repeats an agent and a simulator, and counts as more trials.")
        kept = [attempt for attempt in entry.file.attempts if attempt.task not in revised]
        by_simulator.setdefault(entry.simulator, []).extend(kept)
