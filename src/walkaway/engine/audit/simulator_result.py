"""All that an audit says about one simulator."""

from dataclasses import dataclass, field

from walkaway.criteria.assessment import Assessment
from walkaway.criteria.detection import Detection
from walkaway.criteria.verdict import Judgement, Verdict
from walkaway.stats.bias import Bias
from walkaway.stats.bootstrap import Estimate
from walkaway.stats.exaggeration import Sign
from walkaway.stats.forecasts import Forecasts, Landing
from walkaway.stats.silence import Silence
from walkaway.stats.slices import Slices
from walkaway.stats.style import Style
from walkaway.stats.tactics import Tactics

OUTCOME_INFORMED = "outcome-informed"


@dataclass(frozen=True)
class Confirmation:
    """The same turns, judged on the second perceiver's labels of both sides."""

    verdict: Verdict | None
    criteria: list[Assessment]
    bias_non_buyers: Estimate | None
    bias_buyers: Estimate | None
    delta: Estimate | None
    landing: Landing


@dataclass(frozen=True, kw_only=True)
class SimulatorResult(Bias, Judgement):
    verdict: Verdict | None  # type: ignore[assignment]  # None exactly when it is outcome-informed
    verdict_reason: str
    finding: str
    silence: Silence | None
    tactics: Tactics
    slices: Slices
    style: Style
    cleaned_turns: int
    done_turns: int
    shortened_probes: int
    is_outcome_informed: bool = False
    exaggeration: dict[str, Sign] = field(default_factory=dict)  # empty if it only repeats real replies
    forecasts: Forecasts | None = None  # this and the rest are for a gated simulator
    landing: Landing | None = None
    is_checked_by_perceiver: bool = False
    confirmation: Confirmation | None = None
    detection: Detection | None = None

    def title(self, name: str) -> str:
        """Its name, wherever its figures stand without its verdict."""
        return f"{name} ({OUTCOME_INFORMED})" if self.is_outcome_informed else name

    @property
    def standing(self) -> str:
        """What stands in the verdict's place."""
        return self.verdict or OUTCOME_INFORMED
