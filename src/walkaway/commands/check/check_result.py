"""What `walkaway check` finds. `--json` prints it, so fields are only added."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from walkaway.commands.check.planted_words import PlantedWords
from walkaway.commands.check.rubric import GraderAgreement
from walkaway.criteria.planted import PlantedFault
from walkaway.criteria.verdict import Verdict
from walkaway.llm.usage import CallCounts


@dataclass(frozen=True)
class CaseResult:
    name: str
    boundary: str | None
    status: Literal["passed", "failed", "error", "skipped"]
    reasons: list[str]
    output: str | None = None
    stage: str | None = None


@dataclass(frozen=True)
class Score:
    """The ordinary cases of a suite, or its boundary ones. An error is a fault, and a skipped case is not run."""

    run: int
    faults: int
    skipped: int
    required_share: float
    verdict: Verdict | None  # None if the suite has no such case

    @classmethod
    def of(cls, cases: Sequence[CaseResult], required_share: float) -> "Score":
        statuses = [case.status for case in cases]
        passed, skipped = statuses.count("passed"), statuses.count("skipped")
        run = len(cases) - skipped
        verdict: Verdict | None = "inconclusive" if skipped else None
        if run:
            verdict = "pass" if passed / run >= required_share else "fail"
        return cls(run, run - passed, skipped, required_share, verdict)


@dataclass(frozen=True)
class SuiteRun:
    suite: str
    target: str
    model: str
    verdict: Verdict
    ordinary: Score
    boundary: Score
    grader: GraderAgreement | None
    note: str | None
    cases: list[CaseResult]


@dataclass(frozen=True)
class PlantedRun:
    run_id: str
    conversations: int
    repetitions: int
    faults: list[PlantedFault]
    words: list[PlantedWords]


@dataclass(frozen=True)
class CheckResult:
    suites: list[SuiteRun]
    planted: PlantedRun | None
    calls: CallCounts
    notes: list[str]


def worst_verdict(verdicts: Sequence[Verdict | None]) -> Verdict:
    return "fail" if "fail" in verdicts else "inconclusive" if "inconclusive" in verdicts else "pass"
