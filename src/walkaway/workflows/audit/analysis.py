"""From a run's labelled probes to each simulator's result."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from walkaway.core.settings.root import Settings
from walkaway.stats.bias import Bias, measure_bias
from walkaway.stats.bootstrap import Resampler
from walkaway.stats.comparison import Comparison, compare_simulators
from walkaway.stats.criteria.assessment import Assessment
from walkaway.stats.exaggeration import measure_exaggeration
from walkaway.stats.forecasts import measure_forecasts, measure_landing
from walkaway.stats.pairs import prepare_pairs
from walkaway.stats.predictor import predict_depth
from walkaway.stats.silence import measure_silence
from walkaway.stats.slices import by_slice
from walkaway.stats.style import compare_style
from walkaway.stats.tactics import by_tactic
from walkaway.stats.verdict import Judgement, judge
from walkaway.workflows.audit.findings import describe_finding
from walkaway.workflows.audit.simulator_result import Confirmation, SimulatorResult
from walkaway.workflows.audit.verdict_wording import explain_verdict

_NO_VERDICT: dict[str, Any] = {
    "verdict": None,
    "verdict_reason": "It was told which customers went on to pay, so it gets no verdict. "
    "Its figures show whether each kind of customer is played faithfully.",
    "criteria": [],
    "obstacles": [],
    "conversations_needed": None,
    "is_marginal_realism_trap": False,
}


@dataclass(frozen=True)
class Analysis:
    simulators: dict[str, SimulatorResult]
    comparisons: list[Comparison]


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


def analyse(
    pairs: pd.DataFrame,
    settings: Settings,
    buyer_share: float | None,
    second_pairs: pd.DataFrame | None = None,
) -> Analysis:
    """`second_pairs` are the same pairs with an independent perceiver's labels, if there is one."""
    seed = settings.sample.seed
    frames = prepared_frames(pairs, settings.simulators, buyer_share, seed)
    resampler = Resampler(pairs, seed)
    checked = [name for name, simulator in settings.simulators.items() if simulator.is_checked]
    reread = {}
    if checked and second_pairs is not None:
        reread = prepared_frames(second_pairs, checked, buyer_share, seed)
    measuring = _Measuring(settings, buyer_share, resampler)
    results = {name: measuring.result(name, frame, reread.get(name)) for name, frame in frames.items()}
    return Analysis(results, compare_simulators(frames, buyer_share, resampler))


@dataclass(frozen=True)
class _Measuring:
    settings: Settings
    buyer_share: float | None
    resampler: Resampler

    def result(self, name: str, frame: pd.DataFrame, reread: pd.DataFrame | None) -> SimulatorResult:
        simulator, buyer_share, resampler = self.settings.simulators[name], self.buyer_share, self.resampler
        is_informed, draws_stages = bool(simulator.hidden_intent), simulator.has_willingness_model
        confirmation = None if reread is None else self._confirmation(reread, is_informed)
        if simulator.is_checked:
            confirming = confirmation.criteria if confirmation else None
            bias, judgement = self._judged(frame, _unconfirmed(confirmation), confirming)
        else:
            bias, judgement = self._judged(frame)
        judged = {**vars(judgement), "verdict_reason": explain_verdict(judgement, bias)}
        return SimulatorResult(
            **vars(bias),
            **(judged | _NO_VERDICT if is_informed else judged),
            finding=describe_finding(bias),
            silence=measure_silence(frame, resampler),
            tactics=by_tactic(frame, resampler, buyer_share),
            slices=by_slice(frame, resampler),
            style=compare_style(frame),
            cleaned_turns=int(frame["is_cleaned"].sum()),
            done_turns=int(frame["is_done"].sum()),
            shortened_probes=int(frame["is_shortened"].sum()),
            is_outcome_informed=is_informed,
            exaggeration=measure_exaggeration(frame, buyer_share, resampler)
            if simulator.writes_words
            else {},
            forecasts=measure_forecasts(frame, buyer_share, resampler) if draws_stages else None,
            landing=measure_landing(frame, resampler) if draws_stages else None,
            is_checked_by_perceiver=simulator.is_checked,
            confirmation=confirmation,
        )

    def _judged(
        self, frame: pd.DataFrame, obstacles: Sequence[str] = (), confirming: Sequence[Assessment] | None = ()
    ) -> tuple[Bias, Judgement]:
        return (
            measure_bias(frame, self.buyer_share, self.resampler, self.settings.sample.seed),
            judge(frame, self.settings.criteria, self.buyer_share, self.resampler, obstacles, confirming),
        )

    def _confirmation(self, reread: pd.DataFrame, is_informed: bool) -> Confirmation:
        bias, judgement = self._judged(reread)
        return Confirmation(
            verdict=None if is_informed else judgement.verdict,
            criteria=[] if is_informed else judgement.criteria,
            bias_non_buyers=bias.bias_non_buyers,
            bias_buyers=bias.bias_buyers,
            delta=bias.delta,
            landing=measure_landing(reread, self.resampler),
        )


def _unconfirmed(confirmation: Confirmation | None) -> list[str]:
    """A simulator that retries until the perceiver agrees has been taught to this very test."""
    checked = "its words were checked by the perceiver that judges it"
    if confirmation is None:
        return [f"{checked}, and no other [second_perceiver] confirms the result"]
    if confirmation.verdict != "pass":
        return [f"{checked}, and the second perceiver's verdict is {confirmation.verdict}"]
    return []
