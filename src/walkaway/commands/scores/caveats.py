"""What a reader must know before trusting or comparing the scores."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from walkaway.commands.scores.benchmarks import BenchmarkFiles
from walkaway.commands.scores.scores_result import Benchmark, Run
from walkaway.ingestion.results.attempts import PEOPLE, ResultFile
from walkaway.stats.style import DIMENSIONS
from walkaway.stats.usi import SURVEY_ITEMS


def about_file(file: ResultFile, run: Run) -> Iterator[str]:
    notes = list(file.notes)
    if run.left_out:
        reasons = ", ".join(f"{reason}: {count:,}" for reason, count in run.left_out.items())
        notes.append(f"{run.records - run.scored:,} of its {run.records:,} runs are left out ({reasons}).")
    if run.fewest_trials < run.most_trials and not run.is_people:
        notes.append(
            f"Its tasks have {run.fewest_trials} to {run.most_trials} trials, so k stops at {run.fewest_trials}."
        )
    yield from (f"{run.title}: {note}" for note in notes)


def about_comparing(group: BenchmarkFiles, benchmark: Benchmark) -> Iterator[str]:
    simulators = {agent: set(met) - {PEOPLE} for agent, met in group.attempts.items()}
    simulated = [entry for entry in group.entries if not entry.file.is_people]
    if len(names := dict.fromkeys(entry.simulator for entry in simulated)) > 1:
        is_known = all(entry.file.simulator.model or entry.file.simulator.given_name for entry in simulated)
        unsure = "simulators that may differ, since not every file records its own"
        how = "different simulators" if is_known else unsure
        yield f"These scores come from {how}: {', '.join(names)}. A simulator alone can move a score by nine points."
    for first, second in combinations(simulators, 2):
        if simulators[first] and simulators[second] and simulators[first].isdisjoint(simulators[second]):
            yield f"{first} and {second} met no simulator in common, so their scores do not rank them."
    tasks = [{attempt.task for attempt in entry.file.attempts} for entry in simulated]
    if any(covered != tasks[0] for covered in tasks):
        yield "The files do not all cover the same tasks. Each comparison uses only the tasks that its files share."
    agents = ", ".join(agent for agent, names in simulators.items() if names)
    compared = {comparison.agent for comparison in benchmark.against_people}
    for entry in group.entries:
        if entry.file.is_people and simulated and entry.agent not in compared:
            yield (
                f"{entry.title} is held against no simulator, since none met the same agent on its tasks. "
                f"Say which agent the people met with --agent {entry.title}=NAME: {agents}."
            )


def what_is_missing(runs: Sequence[Run], benchmarks: Sequence[Benchmark]) -> Iterator[str]:
    if not any(benchmark.sensitivity for benchmark in benchmarks):
        yield "Sensitivity to the simulator: it takes one agent under two simulators, on the same tasks."
    if not any(benchmark.ranking for benchmark in benchmarks):
        yield "The agents' ranking: it takes two agents under the same simulators."
    if untold := [run.title for run in runs if not run.is_people and not run.faults]:
        yield f"The simulator's faults in {', '.join(untold)}: no transcript is recorded."
    compared = [comparison for benchmark in benchmarks for comparison in benchmark.against_people]
    if not compared:
        yield "Calibration error, groups, and the USI-style score with D1 to D4 and Eval: they take runs with people."
    for comparison in compared:
        whose = f"{comparison.simulator} with {comparison.agent}"
        if absent := [name.split()[0] for name in DIMENSIONS if comparison.usi.parts[name] is None]:
            has_messages = comparison.style.conversations
            cause = "no feature can be scored" if has_messages else "they take both sides' messages"
            yield f"{', '.join(absent)} for {whose}: {cause}."
        if not comparison.survey:
            yield f"Eval for {whose}: it takes the same survey items from the people and the simulator."
        elif len(comparison.survey) < SURVEY_ITEMS:
            yield f"Part of Eval for {whose}: it rests on {len(comparison.survey)} of the index's {SURVEY_ITEMS} items."
