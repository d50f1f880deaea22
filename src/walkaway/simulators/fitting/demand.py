"""Whether one customer would buy what is on offer, and how soon they make up their mind.

Each customer draws one number, which lasts. They would buy while it is below the share of customers who would. So
they have a highest price, which rises and falls with how well the agent has done.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from walkaway.core.turns import Situation
from walkaway.simulators.fitting.offers import JUDGED_TURNS, Offer, OfferReader
from walkaway.text.limits import limit_in
from walkaway.text.terms import Embed

LAST_TURN_NUMBER = 12
_BIDS = (1.0, 0.6)  # of what buyers usually pay, from the keenest customer to the most reluctant


@dataclass(frozen=True)
class Stance:
    is_willing: bool
    share_willing: float  # of all customers, given the same turns
    chance_of_ending: float  # now: with a yes if they are willing, and else by walking away
    sum_to_accept: float | None
    sum_to_bid: float | None


@dataclass(frozen=True)
class Demand:
    """Three logistic regressions, on the features below. Part of the simulator file."""

    offers: OfferReader
    buying: list[float]
    closing: list[float]
    quitting: list[float]

    def has_shape(self, dimensions: int) -> bool:
        reader, offer = self.offers, Offer(False, None, None, 0)
        found = (self.buying, self.closing, self.quitting, reader.merit_weights, reader.pitch_weights[1:])
        features = (buying_features(offer), closing_features(offer, 2), quitting_features(offer, 2))
        is_whole = len(reader.usual_merits) == JUDGED_TURNS and (reader.usual_price or 1) > 0
        return is_whole and list(map(len, found)) == [*map(len, features), dimensions, dimensions]

    def share_willing(self, offer: Offer) -> float:
        return offer.is_made * float(expit(np.dot(self.buying, buying_features(offer))))

    def stance(self, situation: Situation, goal: str | None, reluctance: float, embed: Embed) -> Stance:
        """`reluctance` is the customer's lasting draw, from 0 to 1."""
        offer, limit = self.offers.read(situation, embed), limit_in(goal) or math.inf
        share = self.share_willing(offer) * ((offer.price or 0) <= limit)
        is_willing = reluctance < share
        weights, features = (
            (self.closing, closing_features) if is_willing else (self.quitting, quitting_features)
        )
        ending = float(expit(np.dot(weights, features(offer, situation.customer_turn))))
        bid = None
        if self.offers.needs_price and offer.reference:
            wanted = offer.reference * float(np.interp(reluctance, (0, 1), _BIDS))
            bid = min(wanted, limit, offer.price or math.inf)
        return Stance(is_willing, share, ending, offer.price, bid)


# Each feature is turned so that its weight cannot be negative, apart from the offset and the turn's number.
def buying_features(offer: Offer) -> list[float]:
    """A discount on what buyers usually pay need not win as many as a surcharge loses."""
    return [1, offer.merit, offer.relevance, max(-offer.excess, 0), min(-offer.excess, 0)]


def closing_features(offer: Offer, turn: int) -> list[float]:
    return [*_turn_features(turn), offer.pitch, -float(np.clip(offer.excess, -1, 1))]


def quitting_features(offer: Offer, turn: int) -> list[float]:
    return [*_turn_features(turn), offer.idle_turns]


def _turn_features(turn: int) -> list[float]:
    return [1, *(min(turn, LAST_TURN_NUMBER) == number for number in range(2, LAST_TURN_NUMBER + 1))]
