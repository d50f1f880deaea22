"""The chance that a customer pays, given the conversation up to their latest move."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from walkaway.core.turns import LEAVING, STAGES, Situation
from walkaway.simulators.fitting.labelled_conversation import Observation
from walkaway.simulators.fitting.willingness import Edges, band_edges, describe
from walkaway.text.regression import add_scores, fit_scores
from walkaway.text.terms import weighted_terms

_NO, _NEITHER, _YES = range(3)
_INTERCEPT = ""
_DECIDED = (STAGES[-1], LEAVING)


@dataclass(frozen=True)
class LogOdds:
    weights: dict[str, float]
    offset: float


@dataclass(frozen=True)
class Payment:
    """With `_describe`, it is part of the simulator file's format."""

    # Apart, or the many turns that say little would blunt the few that settle it.
    decided: LogOdds
    undecided: LogOdds
    band_edges: dict[str, list[float]]
    answers: dict[str, list[float]]  # by a reply's term, its scores for a no, neither and a yes

    def chance(self, situation: Situation, move: str | None, text: str | None) -> float:
        """Among customers who came this far. `move` is None where only the customer's words are known."""
        features = _describe(situation, move, text, self.band_edges)
        odds = self.decided if move in _DECIDED else self.undecided
        return float(expit(odds.offset + sum(value * odds.weights.get(name, 0) for name, value in features)))

    def chance_at_a_standing_yes(self, situation: Situation) -> float | None:
        """None unless the customer has said yes, and not no since. A harness sends words, and no stages."""
        for place, turn in reversed(list(enumerate(situation.prefix))):
            if turn.speaker == "customer" and self.answers:
                terms = {_INTERCEPT: 1.0, **_reply_terms(turn.text)}
                if (answer := add_scores(np.zeros(3), self.answers, terms.items()).argmax()) != _NEITHER:
                    then = replace(situation, prefix=situation.prefix[:place])
                    return self.chance(then, STAGES[-1], turn.text) if answer == _YES else None
        return None


def fit_payment(observations: Sequence[Observation]) -> Payment:
    """It learns from every move. From the last ones alone it would learn that whoever has the last word pays."""
    edges, answers = band_edges(observations), _fit_answers([seen for seen in observations if seen.text])
    # A spoken turn is learned with its stage and without, since not every simulator knows the stage of its own words.
    rows = [
        (seen, move) for seen in observations for move in ((seen.move, None) if seen.text else (seen.move,))
    ]
    decided = [row for row in rows if row[1] in _DECIDED]
    undecided = [row for row in rows if row[1] not in _DECIDED]
    return Payment(_fit_odds(decided or rows, edges), _fit_odds(undecided or rows, edges), edges, answers)


def _fit_odds(rows: Sequence[tuple[Observation, str | None]], edges: Edges) -> LogOdds:
    paid = np.array([seen.conversation.is_buyer for seen, _ in rows], dtype=np.intp)
    if paid.all() or not paid.any():
        return LogOdds({}, float(np.log((paid.sum() + 0.5) / ((1 - paid).sum() + 0.5))))
    described = [dict(_describe(seen.situation, move, seen.text, edges)) for seen, move in rows]
    names, slopes, intercepts = fit_scores(described, [seen.conversation.owner for seen, _ in rows], paid)
    weights = dict(zip(names, np.diff(slopes)[:, 0].round(4).tolist(), strict=True))
    return LogOdds(weights, round(float(np.diff(intercepts)[0]), 4))


def _fit_answers(spoken: Sequence[Observation]) -> dict[str, list[float]]:
    answers = np.array(
        [{STAGES[0]: _NO, STAGES[-1]: _YES}.get(seen.move, _NEITHER) for seen in spoken], np.intp
    )
    if _YES not in answers:
        return {}
    described = [_reply_terms(seen.text) for seen in spoken]
    names, slopes, intercepts = fit_scores(described, [seen.conversation.owner for seen in spoken], answers)
    return dict(zip([_INTERCEPT, *names], np.vstack([intercepts, slopes]).round(3).tolist(), strict=True))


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
    yield from _reply_terms(text).items()


def _reply_terms(text: str | None) -> dict[str, float]:
    return weighted_terms(text or "", "reply:")
