"""What result files showed. As JSON it is printed and stored, so fields are only added."""

from dataclasses import dataclass

from walkaway.commands.scores.people import AgainstPeople
from walkaway.commands.scores.transcript_faults import Faults
from walkaway.stats.bootstrap import Estimate
from walkaway.stats.ranking import Ranking
from walkaway.stats.sensitivity import Sensitivity
from walkaway.store.expectation_suites import SuiteResult


@dataclass(frozen=True)
class Run:
    """One file."""

    file: str
    title: str
    format: str
    domain: str | None
    agent: str
    agent_model: str | None  # as the file records it
    simulator: str
    simulator_model: str | None  # as the file records it
    is_simulator_named: bool  # by the caller
    is_people: bool
    tasks: int
    records: int
    scored: int
    left_out: dict[str, int]
    fewest_trials: int
    most_trials: int
    pass_hat_k: dict[str, Estimate]
    faults: Faults | None


@dataclass(frozen=True)
class Benchmark:
    """The comparisons among files that are about the same tasks."""

    titles: list[str]
    sensitivity: list[Sensitivity]
    ranking: Ranking | None
    against_people: list[AgainstPeople]


@dataclass(frozen=True)
class Measured:
    runs: list[Run]
    benchmarks: list[Benchmark]
    warnings: list[str]  # about comparisons that would mislead
    notes: list[str]
    not_measured: list[str]


@dataclass(frozen=True)
class ScoresResult(Measured):
    run_id: str
    report: str
    checks: list[SuiteResult]
    versions: dict[str, str]
