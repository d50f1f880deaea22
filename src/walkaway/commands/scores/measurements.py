"""From result files to their scores, and every comparison that they allow."""

from collections import Counter
from collections.abc import Iterator, Sequence

from walkaway.commands.scores.benchmarks import BenchmarkFiles, TitledFile, group_by_benchmark
from walkaway.commands.scores.caveats import about_comparing, about_file, what_is_missing
from walkaway.commands.scores.people import AgainstPeople, compare_with_people
from walkaway.commands.scores.scores_result import Benchmark, Measured, Run
from walkaway.commands.scores.transcript_faults import count_faults
from walkaway.ingestion.results.attempts import PEOPLE, ResultFile, trials_of
from walkaway.stats.bootstrap import Estimate
from walkaway.stats.pass_rates import Trials, mean_difference, pass_hat_k, rates, shared_tasks
from walkaway.stats.ranking import rank_agents
from walkaway.stats.sensitivity import measure_sensitivity

Scores = dict[str, dict[str, Trials]]  # by agent, then by simulator


def measure_scores(files: Sequence[ResultFile]) -> Measured:
    groups, notes = group_by_benchmark(files)
    entries = {entry.file.name: entry for group in groups for entry in group.entries}
    runs = {name: _run(entry) for name, entry in entries.items()}
    benchmarks = [_benchmark(group) for group in groups]
    notes += [note for group in groups for note in group.notes]
    notes += [note for file in files for note in about_file(file, runs[file.name])]
    return Measured(
        runs=[runs[file.name] for file in files],
        benchmarks=benchmarks,
        warnings=[line for pair in zip(groups, benchmarks, strict=True) for line in about_comparing(*pair)],
        notes=notes,
        not_measured=list(what_is_missing(list(runs.values()), benchmarks)),
    )


def _run(entry: TitledFile) -> Run:
    file, trials = entry.file, trials_of(entry.file.attempts)
    return Run(
        file=file.name,
        title=entry.title,
        format=file.form,
        domain=file.domain,
        agent=entry.agent,
        agent_model=file.agent.model,
        simulator=entry.simulator,
        simulator_model=None if file.is_people else file.simulator.model,
        is_simulator_named=bool(file.simulator.given_name),
        is_people=file.is_people,
        tasks=len(trials),
        records=file.records,
        scored=sum(map(len, trials.values())),
        left_out=dict(file.left_out),
        fewest_trials=min(map(len, trials.values())),
        most_trials=max(map(len, trials.values())),
        pass_hat_k={str(k): figure for k, figure in pass_hat_k(trials).items()},
        faults=None if file.is_people else count_faults(file.attempts),
    )


def _benchmark(group: BenchmarkFiles) -> Benchmark:
    scores: Scores = {
        agent: {name: trials_of(attempts) for name, attempts in by_simulator.items() if name != PEOPLE}
        for agent, by_simulator in group.attempts.items()
    }
    return Benchmark(
        titles=[entry.title for entry in group.entries],
        sensitivity=[spread for agent in scores if (spread := measure_sensitivity(agent, scores[agent]))],
        ranking=rank_agents(_on_shared_tasks(scores), _lead),
        against_people=list(_against_people(group, scores)),
    )


def _on_shared_tasks(scores: Scores) -> Scores:
    """Else two agents could trade places because the simulators played different tasks."""
    agents_met = Counter(name for by_simulator in scores.values() for name in by_simulator)
    met = [trials for played in scores.values() for name, trials in played.items() if agents_met[name] > 1]
    tasks = shared_tasks(*met) if met else []

    def shared(trials: Trials) -> Trials:
        return {task: trials[task] for task in tasks if task in trials}

    return {agent: {name: shared(played[name]) for name in played} for agent, played in scores.items()}


def _lead(first: Trials, second: Trials, level: float) -> Estimate | None:
    return mean_difference(rates(second, list(first)) - rates(first, list(first)), level)


def _against_people(group: BenchmarkFiles, scores: Scores) -> Iterator[AgainstPeople]:
    everyone = [trials for by_simulator in scores.values() for trials in by_simulator.values()]
    for agent, attempts in group.attempts.items():
        for name, simulated in scores[agent].items() if PEOPLE in attempts else ():
            others = [trials for trials in everyone if trials is not simulated]
            if comparison := compare_with_people(agent, name, attempts[name], attempts[PEOPLE], others):
                yield comparison
