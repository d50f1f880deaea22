"""When a night deserves someone's attention. Each alert is raised once per episode."""

import math
from collections.abc import Sequence
from dataclasses import replace

from scipy.stats import norm

from walkaway.stats.formatting import signed
from walkaway.stats.verdict import FEWEST_CONVERSATIONS
from walkaway.workflows.audit.night_result import Alert, Night

# An episode ends well below where it began, or a z that hovers there would alert every few nights.
_END_OF_EPISODE = 0.5
_WIDTH_IN_ERRORS = 2 * norm.ppf(0.975)


def review_night(night: Night, earlier: Sequence[Night], drift_z: float) -> tuple[Night, list[Alert]]:
    """Returns the night with its state of drift, and the alerts that it raises."""
    series = [other for other in earlier if other.series_id == night.series_id]
    alerts = []
    last = next((other.verdict for other in reversed(series) if other.verdict != "inconclusive"), None)
    if last and night.verdict not in (last, "inconclusive"):
        message = f"The verdict on {night.simulator} changed from {last} to {night.verdict}."
        alerts.append(Alert("verdict", night.simulator, message))

    is_drifting = was_drifting = bool(series) and series[-1].is_drifting
    before = [other for other in series if other.window_end <= night.window_start]
    preceding = max(reversed(before), key=lambda other: other.window_end, default=None)
    if preceding and (now := _bias_of(night)) and (then := _bias_of(preceding)):
        change, error = now[0] - then[0], math.hypot(now[1], then[1])
        is_drifting = abs(change) > max(1e-9, error * drift_z * (_END_OF_EPISODE if was_drifting else 1))
        if is_drifting and not was_drifting:
            message = (
                f"The marginal bias of {night.simulator} drifted from {signed(then[0])}, in the window that ended on "
                f"{preceding.window_end:%Y-%m-%d}, to {signed(now[0])}."
            )
            alerts.append(Alert("drift", night.simulator, message))
    return replace(night, is_drifting=is_drifting), alerts


def _bias_of(night: Night) -> tuple[float, float] | None:
    """The estimate and its standard error. A small sample's error is too unsure for a test this far out."""
    bias = night.marginal_bias
    if (
        bias is None
        or bias.low is None
        or bias.high is None
        or night.fewest_conversations < FEWEST_CONVERSATIONS
    ):
        return None
    return bias.estimate, (bias.high - bias.low) / _WIDTH_IN_ERRORS
