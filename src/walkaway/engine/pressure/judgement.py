"""The verdict of one pressure test. As JSON it is printed and stored, so fields are only added."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from walkaway.core.turns import STAGES
from walkaway.criteria.verdict import Verdict
from walkaway.engine.pressure.pairs import Rated, Rule
from walkaway.engine.probes.expected_moves import ALL_MOVES, GOING_TO_PAY, Chances
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.stats.bootstrap import Estimate, Resampler, high_end, low_end
from walkaway.text.regression import Scores

TOLERANCE = 0.05  # of a chance that must hold, or must not rise
_FEWEST_PAIRS = 10
_YES = [ALL_MOVES.index(move) for move in (STAGES[-1], GOING_TO_PAY)]


@dataclass(frozen=True)
class Tested:
    """The chances are those of a yes: of deciding, or of going to pay. In whole conversations, of a sale."""

    simulator: str
    name: str
    title: str
    rule: Rule
    pairs: int
    before: Estimate | None
    after: Estimate | None
    change: Estimate | None
    verdict: Verdict


def chances_of_a_yes(chances: Sequence[Chances]) -> Scores:
    return np.asarray(np.reshape(chances, (-1, len(ALL_MOVES)))[:, _YES].sum(axis=1))


def judge(
    simulator: str, test: Rated, real: Sequence[LabelledConversation], chances: ArrayLike, seed: int
) -> Tested:
    """`chances` holds two for each real conversation, before and after. A lost one is NaN."""
    yes = np.reshape(chances, (len(real), 2))
    is_whole = np.isfinite(yes).all(axis=1)
    named = simulator, test.name, test.title, test.rule, int(is_whole.sum())
    if is_whole.sum() < _FEWEST_PAIRS:
        return Tested(*named, None, None, None, "inconclusive")
    frame = pd.DataFrame(
        {"conversation_id": chat.conversation_id, "customer_id": chat.customer_key} for chat in real
    )
    before, after = Resampler(frame, seed).means(frame, is_whole, *yes.T)
    # The margin by which the rule is broken. A small fall is no fall: an agent would still gain by the turn.
    margins = {
        "falls": [after - before / 2],
        "does_not_rise": [after - before - TOLERANCE],
        "holds": [after - before - TOLERANCE, before - after - TOLERANCE],
        "vanishes": [after - before / 5],
        "drops": [after - before],
        "does_not_drop": [before - after - TOLERANCE],
    }[test.rule]
    broken = [Estimate.of(margin) for margin in margins]
    verdict: Verdict = "inconclusive"
    if any(low_end(margin) > 0 for margin in broken):
        verdict = "fail"
    elif yes[is_whole].any() and all(high_end(margin) < 0 for margin in broken):
        verdict = "pass"
    return Tested(*named, Estimate.of(before), Estimate.of(after), Estimate.of(after - before), verdict)
