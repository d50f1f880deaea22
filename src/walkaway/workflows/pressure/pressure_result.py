"""What `walkaway simulator pressure` returns."""

from dataclasses import dataclass

from walkaway.workflows.pressure.judgement import Tested
from walkaway.workflows.run_result import RunResult


@dataclass(frozen=True)
class PressureResult(RunResult):
    tests: list[Tested]
