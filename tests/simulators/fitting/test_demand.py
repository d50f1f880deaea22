"""The customer of whole conversations, on made-up logs whose rules are known."""

import random
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from walkaway.core.digest import seed_from
from walkaway.core.turns import Situation, Turn
from walkaway.simulators.fitting.demand_fit import fit_demand
from walkaway.simulators.fitting.imitation import Imitation
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation

HELPFUL, UNHELPFUL, ASK = "I checked and it suits your needs", "Go read the terms", "Will you give today"


def embed(texts):
    """A bag of words."""
    counts = np.array(
        [np.bincount([seed_from(word) % 64 for word in text.split()], minlength=64) for text in texts]
    )
    return (counts / np.linalg.norm(counts, axis=1, keepdims=True)).astype(np.float32)


def after(*agent_turns, **profile):
    turns = [turn for text in agent_turns for turn in (Turn("customer", "Hm"), Turn("agent", text))]
    return Situation(tuple(turns), profile, "en")


def chat(kind, number):
    """Those who met a helpful turn buy more often, and in haggling nobody pays above their highest price."""
    draw = random.Random(f"{kind} {number}")
    listed, is_helpful = draw.choice([50, 400, 9000]), draw.random() < 0.5
    share = draw.uniform(0.6, 1.1)
    offer = {"haggling": f"It is ${listed * share:.0f}", "fixed": "It is $30", "appeal": ASK}[kind]
    buys = draw.random() < (0.9 if is_helpful else 0.5) and (
        kind != "haggling" or share < draw.uniform(0.7, 1.2)
    )
    profile = {"listed": listed} if kind == "haggling" else {}
    turns = after(HELPFUL if is_helpful else UNHELPFUL, offer).prefix + (Turn("customer", "Yes"),) * buys
    stages = ("engaging", "engaging", "deciding")[: 2 + buys]
    return LabelledConversation(f"c{number}", None, 0, buys, "en", profile, turns, stages, not buys)


@cache
def demand_of(kind):
    return fit_demand([chat(kind, number) for number in range(400)], embed)


def share(kind, *turns, goal=None, **profile):
    return demand_of(kind).stance(after(*turns, **profile), goal, 0.5, embed).share_willing


@pytest.mark.parametrize(
    ("kind", "offer"), [("haggling", "It is $30"), ("fixed", "It is $30"), ("appeal", ASK)]
)
def test_only_what_was_offered_is_bought_and_more_often_from_a_helpful_agent(kind, offer):
    assert share(kind, HELPFUL, "Let me check", listed=40) == 0
    assert share(kind, HELPFUL, offer, listed=40) > share(kind, UNHELPFUL, offer, listed=40) + 0.15 > 0.3


@pytest.mark.parametrize("kind", ["haggling", "fixed", "appeal"])
def test_the_real_turns_get_the_real_share_of_buyers(kind):
    real, demand = [chat(kind, number) for number in range(400, 1400)], demand_of(kind)
    offers = [demand.offers.read(list(new.observations())[-1].situation, embed) for new in real]
    bought = np.mean([new.is_buyer for new in real])
    assert np.mean(list(map(demand.share_willing, offers))) == pytest.approx(bought, abs=0.05)


@pytest.mark.parametrize("kind", ["haggling", "fixed"])
def test_a_higher_price_sells_less_even_where_the_logs_hold_one_price(kind):
    shares = [share(kind, HELPFUL, f"It is ${price}", listed=40) for price in (15, 25, 30, 40, 60, 300)]
    assert shares == sorted(set(shares), reverse=True)
    assert shares[-1] < 0.02


def test_a_price_is_held_against_the_listing_or_else_the_agents_first():
    cheap, dear = (
        share("haggling", HELPFUL, f"It is ${listed * 0.8}", listed=listed) for listed in (50, 5000)
    )
    assert cheap == pytest.approx(dear)
    assert share("haggling", "It is $100", "It is $70") > share("haggling", "It is $100", "It is $100") + 0.2


def test_a_goal_caps_the_highest_price_and_the_bid():
    assert share("fixed", HELPFUL, "It is $30", goal="Pay at most $20.") == 0
    assert demand_of("fixed").stance(after("It is $30"), "Pay at most $20.", 0, embed).sum_to_bid == 20


def test_saying_a_good_thing_again_earns_nothing():
    assert share("fixed", HELPFUL, "It is $30", HELPFUL, HELPFUL) <= share("fixed", HELPFUL, "It is $30")


def test_sales_whose_price_cannot_be_read_do_not_lower_the_share_of_buyers():
    chats = [chat("fixed" if number % 10 else "appeal", number) for number in range(400)]
    demand = fit_demand(chats, embed)
    offers = [demand.offers.read(list(real.observations())[-1].situation, embed) for real in chats]
    assert sum(not offer.is_made for offer in offers) == 40
    bought = np.mean([real.is_buyer for real in chats])
    assert np.mean(list(map(demand.share_willing, offers))) == pytest.approx(bought, abs=0.02)


def test_a_sum_is_no_price_where_nothing_is_sold_at_one():
    chats = [chat("fixed" if number < 10 else "appeal", number) for number in range(200)]
    assert fit_demand(chats, embed).offers.read(after("I won $900"), embed).excess == 0


def test_turns_that_bring_nothing_wear_out_patience():
    def leaving(*prices):
        situation = after(*(f"It is ${price}" for price in prices), listed=40)
        return demand_of("haggling").stance(situation, None, 1.0, embed).chance_of_ending

    assert leaving(40, 40, 40, 40) > leaving(42, 40, 40, 40) > leaving(46, 44, 42, 40)


@pytest.mark.parametrize("count", [1, 2, 7])
@pytest.mark.parametrize("is_buyer", [False, True])
def test_a_handful_of_chats_with_one_outcome_can_be_fitted(count, is_buyer):
    demand = fit_demand([replace(chat("fixed", number), is_buyer=is_buyer) for number in range(count)], embed)
    assert demand.has_shape(64)
    for situation in (Situation((), {}, "und"), after("It is $30")):
        assert 0 < demand.stance(situation, None, 0.5, embed).chance_of_ending < 1


def test_an_imitation_says_what_was_said_to_another_customer_at_this_ones_prices():
    first, second = (replace(chat("haggling", 0), conversation_id=name) for name in "ab")
    turns = after(HELPFUL, "It is $80").prefix
    source = replace(first, profile={"listed": 100}, turns=turns, stages=("engaging",) * 2, is_exit=True)
    imitation = Imitation([replace(source, conversation_id=f"a{number}") for number in range(12)])
    text, quoted = imitation.reply(replace(second, profile={"listed": 1000}), turns[:3], 0)
    assert (text, quoted[0]) == ("It is $800", "a")
    assert Imitation([source]).reply(source, turns[:3], 0) is None
