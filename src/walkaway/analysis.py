"""From a run's labelled probes to each simulator's result."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from walkaway.report.verdicts import explain_verdict
from walkaway.report.wording import describe_finding
from walkaway.settings.root import Settings
from walkaway.simulator_result import SimulatorResult
from walkaway.stats.bias import measure_bias
from walkaway.stats.bootstrap import Resampler
from walkaway.stats.comparison import Comparison, compare_simulators
from walkaway.stats.pairs import prepare_pairs
from walkaway.stats.predictor import predict_depth
from walkaway.stats.silence import measure_silence
from walkaway.stats.slices import by_slice
from walkaway.stats.style import compare_style
from walkaway.stats.tactics import by_tactic
from walkaway.stats.verdict import judge
from walkaway.swap.result import Swap


@dataclass(frozen=True)
class Analysis:
    simulators: dict[str, SimulatorResult]
    comparisons: list[Comparison]
    swap: Swap | None = None


def prepared_frames(
    pairs: pd.DataFrame, simulator_names: Iterable[str], buyer_share: float | None, seed: int
) -> dict[str, pd.DataFrame]:
    """Each simulator's pairs, with the one prediction of the real depth that they are all held against."""
    frames = {name: prepare_pairs(pairs[pairs["simulator"] == name]) for name in simulator_names}
    probes = next(iter(frames.values())).set_index("probe_id", drop=False)
    predicted = predict_depth(probes, buyer_share, seed)
    return {
        name: frame.assign(predicted_depth=frame["probe_id"].map(predicted)) for name, frame in frames.items()
    }


def analyse(pairs: pd.DataFrame, settings: Settings, buyer_share: float | None) -> Analysis:
    seed = settings.sample.seed
    frames = prepared_frames(pairs, settings.simulators, buyer_share, seed)
    resampler = Resampler(pairs, seed)
    results = {}
    for name, frame in frames.items():
        bias = measure_bias(frame, buyer_share, resampler, seed)
        judgement = judge(frame, settings.criteria, buyer_share, resampler)
        results[name] = SimulatorResult(
            **vars(bias),
            **vars(judgement),
            verdict_reason=explain_verdict(judgement, bias),
            finding=describe_finding(bias),
            silence=measure_silence(frame, resampler),
            tactics=by_tactic(frame, resampler, buyer_share),
            slices=by_slice(frame, resampler),
            style=compare_style(frame),
            cleaned_turns=int(frame["is_cleaned"].sum()),
            done_turns=int(frame["is_done"].sum()),
            shortened_probes=int(frame["is_shortened"].sum()),
        )
    return Analysis(results, compare_simulators(frames, buyer_share, resampler))
