"""From a run's labelled probes to each simulator's result."""

import pandas as pd

from walkaway.report.wording import describe_finding
from walkaway.results import SimulatorResult
from walkaway.settings.root import Settings
from walkaway.stats.bias import measure_bias
from walkaway.stats.bootstrap import Resampler
from walkaway.stats.pairs import prepare_pairs


def analyse(pairs: pd.DataFrame, settings: Settings, buyer_share: float | None) -> dict[str, SimulatorResult]:
    seed = settings.sample.seed
    frames = {name: prepare_pairs(pairs[pairs["simulator"] == name]) for name in settings.simulators}
    resampler = Resampler(pairs, seed)
    results = {}
    for name, frame in frames.items():
        bias = measure_bias(frame, buyer_share, resampler, seed)
        results[name] = SimulatorResult(
            **vars(bias),
            finding=describe_finding(bias),
            cleaned_turns=int(frame["is_cleaned"].sum()),
            done_turns=int(frame["is_done"].sum()),
            shortened_probes=int(frame["is_shortened"].sum()),
        )
    return results
