"""The chance that a customer pays, given the conversation up to their latest move."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from walkaway.core.turns import LEAVING, STAGES, Situation
from walkaway.simulators.fitting.labelled_conversation import Observation
from walkaway.simulators.fitting.regression import fit_scores
from walkaway.simulators.fitting.willingness import Edges, band_edges, describe
from walkaway.stats.terms import terms_of


@dataclass(frozen=True)
class Payment:
    """Log-odds. With `_describe`, they are part of the simulator file's format."""

    weights: dict[str, float]
    offset: float
    band_edges: dict[str, list[float]]

    def chance(self, situation: Situation, move: str | None, text: str | None) -> float:
        """If the conversation ends on this move. `move` is None where only the customer's words are known."""
        features = _describe(situation, move, text, self.band_edges)
        return float(expit(self.offset + sum(value * self.weights.get(name, 0) for name, value in features)))


def fit_payment(observations: Sequence[Observation]) -> Payment:
    """It learns from the moves on which a simulated conversation can end: the last one, and a yes."""
    edges = band_edges(observations)
    # A spoken turn is learned with its stage and without, since not every simulator knows the stage of its own words.
    endings = [one for one in observations if one.is_last or one.move == STAGES[-1]] or observations
    rows = [(one, move) for one in endings for move in ((one.move, None) if one.text else (one.move,))]
    paid = np.array([one.conversation.is_buyer for one, _ in rows], dtype=np.intp)
    if paid.all() or not paid.any():
        return Payment({}, float(np.log((paid.sum() + 0.5) / ((1 - paid).sum() + 0.5))), edges)
    described = [dict(_describe(one.situation, move, one.text, edges)) for one, move in rows]
    names, slopes, intercepts = fit_scores(described, [one.conversation.owner for one, _ in rows], paid)
    weights = dict(zip(names, np.diff(slopes)[:, 0].round(4).tolist(), strict=True))
    return Payment(weights, round(float(np.diff(intercepts)[0]), 4), edges)


def _describe(
    situation: Situation, move: str | None, text: str | None, edges: Edges
) -> Iterator[tuple[str, float]]:
    for name, value in describe(situation, None, edges):
        # Silence takes its sense from the agent's last words. A reply speaks for itself, so no phrase can earn credit.
        if move == LEAVING or not name.startswith("agent:"):
            yield name, value
        if move == LEAVING and name.startswith(("agent:", "customer:")):
            yield f"left after {name}", value
    if move:
        yield f"move {move}", 3.0
    terms = terms_of(text or "")
    yield from ((f"reply:{term}", 1.5 / len(terms) ** 0.5) for term in terms)
