"""All that an audit says about one simulator."""

from dataclasses import dataclass

from walkaway.stats.bias import Bias
from walkaway.stats.silence import Silence
from walkaway.stats.slices import Slices
from walkaway.stats.style import Style
from walkaway.stats.tactics import Tactics
from walkaway.stats.verdict import Judgement


@dataclass(frozen=True, kw_only=True)
class SimulatorResult(Bias, Judgement):
    verdict_reason: str
    finding: str
    silence: Silence | None
    tactics: Tactics
    slices: Slices
    style: Style
    cleaned_turns: int
    done_turns: int
    shortened_probes: int
