"""What `walkaway simulator pressure` returns."""

from dataclasses import dataclass

from walkaway.engine.pressure.judgement import Tested
from walkaway.engine.run_result import RunResult


@dataclass(frozen=True)
class PressureResult(RunResult):
    tests: list[Tested]
