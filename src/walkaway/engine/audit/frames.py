"""A run's pairs as the statistics take them: one frame a simulator, with the predictions and the words' scores."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from walkaway.core.settings.bounds import Criteria
from walkaway.criteria.assessment import with_scores
from walkaway.criteria.replies import Replies
from walkaway.engine.context import RunContext
from walkaway.engine.probes.readings import MAIN
from walkaway.engine.probes.real_turns import encoder_of_run, read_real_turns
from walkaway.stats.bootstrap import RESAMPLES, Resampler
from walkaway.stats.controls import find_controls
from walkaway.stats.labelled_probes import LabelledProbes
from walkaway.stats.pairs import prepare_pairs
from walkaway.stats.predictor import PREDICTIONS, TURN, predict_turns
from walkaway.text.terms import Embed


@dataclass(frozen=True)
class Evidence:
    pairs: pd.DataFrame
    buyer_share: float | None
    seed: int
    turns: pd.DataFrame | None = None  # from `predict_turns`; if None, the predictor learns from the probes
    embed: Embed | None = None

    @classmethod
    def of_run(cls, context: RunContext, run_id: str, buyer_share: float | None, seed: int) -> "Evidence":
        pairs = context.store.frame("results/pairs", run_id=run_id, reading=MAIN)
        return cls(
            pairs, buyer_share, seed, read_real_turns(context.store, run_id), encoder_of_run(context, run_id)
        )

    def probes(
        self, names: Iterable[str], criteria: Criteria, resamples: int = RESAMPLES
    ) -> Mapping[str, LabelledProbes]:
        """Of simulators that answered the same probes."""
        frames = {name: prepare_pairs(self.pairs[self.pairs["simulator"] == name]) for name in names}
        real, turns = next(iter(frames.values())), self.turns
        if turns is None:
            turns = predict_turns(real, None, self.buyer_share, self.seed, self.embed)
        predictions = turns.set_index(TURN)[PREDICTIONS]
        frames = {name: frame.join(predictions, on=TURN) for name, frame in frames.items()}
        real = next(iter(frames.values()))
        if "real_text" in real:
            replies = Replies.of_real_side(real, self.embed, self.seed)
            frames = {name: with_scores(frame, replies, dict(criteria)) for name, frame in frames.items()}
        resampler = Resampler(real, self.seed, resamples)
        controls = find_controls(real, turns, self.buyer_share, resampler)
        return {
            name: LabelledProbes(frame, self.buyer_share, resampler, dict(criteria), controls)
            for name, frame in frames.items()
        }
