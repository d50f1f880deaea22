"""Which stage a reply's words suggest, learned from real replies. It lets `gated` choose among its own drafts.

It reads neither embeddings nor the agent's turn, so that it is no copy of the perceiver that judges the result.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from walkaway.simulators.fitting.real_replies import RealReply
from walkaway.text.regression import add_scores, fit_scores
from walkaway.text.terms import weighted_terms

_LENGTH = 5  # of a reply's features, which sets how far the regression's penalty holds them back


class StageWords:
    def __init__(self, replies: Sequence[RealReply]) -> None:
        said = [reply for reply in replies if reply.text]
        stages, classes = np.unique([reply.move for reply in said], return_inverse=True)
        self._stages = stages.tolist()
        if said:
            # A simulator file names no customers, so each reply stands for one.
            owners = list(map(str, range(len(said))))
            described = [_describe(str(reply.text)) for reply in said]
            names, slopes, self._offsets = fit_scores(described, owners, classes)
            self._weights = dict(zip(names, slopes, strict=True))

    def chance(self, text: str, stage: str) -> float:
        """Where no real reply had this stage, nothing speaks against any words, and so the first draft stands."""
        if stage not in self._stages:
            return 1.0
        scores = add_scores(self._offsets, self._weights, _describe(text).items())
        return float(softmax(scores)[self._stages.index(stage)])


def _describe(text: str) -> dict[str, float]:
    return weighted_terms(text, length=_LENGTH) or {"": _LENGTH}
