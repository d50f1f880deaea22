"""What an audit returns. As JSON it is printed by `--json` and stored with the run, so fields are only added."""

import json
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import TypeAdapter

from walkaway.checks.suites import SuiteResult
from walkaway.instrument import Instrument
from walkaway.logs.accounting import IngestResult
from walkaway.models.usage import CallCounts, Usage
from walkaway.nights.review import NightReview
from walkaway.probes.sampled import Sampled
from walkaway.simulator_result import SimulatorResult
from walkaway.stats.comparison import Comparison
from walkaway.swap.result import Swap

Result = TypeVar("Result")


@dataclass(frozen=True, kw_only=True)
class AuditResult(IngestResult):
    run_id: str
    status: str  # finished, or skipped for a night with too little data
    report: str
    calls: CallCounts
    simulators: dict[str, SimulatorResult]
    comparisons: list[Comparison]
    sample: Sampled
    too_little_data: str | None  # what is missing, if nothing could be measured
    usage: list[Usage]
    checks: list[SuiteResult]
    provenance: dict[str, Any]
    instrument: Instrument = field(default_factory=Instrument)
    nightly: NightReview | None = None
    swap: Swap | None = None
    input_notes: list[str] = field(default_factory=list)  # those of `notes` that are about the logs


def as_json(result: Any) -> dict[str, Any]:
    plain: dict[str, Any] = json.loads(TypeAdapter(type(result)).dump_json(result))
    return plain


def from_json(kind: type[Result], plain: dict[str, Any]) -> Result:
    return TypeAdapter(kind).validate_python(plain)
