import pytest

from walkaway.core.turns import Situation, Turn
from walkaway.text.amounts import amounts_in, limit_in, standing_price, with_prices_times


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("$15,000. Deal?", (15000,)),
        ("I can do 150 if you collect it", (150,)),
        ("15k and it's yours", (15000,)),
        ("fifteen thousand dollars", (15000,)),
        ("15 thousand, final", (15000,)),
        ("1.500,50 € or 99 cents", (1500.5, 0.99)),
        ("１万円でいかがですか", (10000,)),
        ("It is a 2010 with 2 owners and 64GB, at 10:30", ()),
        ("Take this one", ()),
    ],
)
def test_sums_of_money_are_told_from_other_numbers(text, amounts):
    assert amounts_in(text) == amounts


@pytest.mark.parametrize(
    ("goal", "limit"),
    [
        ("It is listed at $300, but pay no more than $200.", 200),
        ("Buy the bike. $180 is your limit.", 180),
        ("予算は5000円です。", 5000),
        ("It is listed at $300.", None),
        (None, None),
    ],
)
def test_a_goals_limit_is_found(goal, limit):
    assert limit_in(goal) == limit


@pytest.mark.parametrize(
    ("texts", "amount", "expected"),
    [
        (["It is $200.", "Would you take 90?", "You say 90, I say $2000."], 2000, 180),
        (["It is $200.", "Hm.", "It was $900 new, but I can do $150."], 150, 200),
        (["It is $200.", "How many miles?", "About 67000"], 200, None),
        (["It is $200.", "Hm.", "$2000.", "$2000?!", "Yes, $2000, with $5 off."], 2000, 200),
    ],
)
def test_the_agents_price_is_held_against_what_the_customer_could_expect(texts, amount, expected):
    turns = tuple(Turn(("agent", "customer")[place % 2], text) for place, text in enumerate(texts))
    price = standing_price(Situation(turns, {}, "en"))
    assert (price.amount, price.expected) == (amount, expected)


def test_only_prices_are_multiplied():
    assert (
        with_prices_times("The 2 chairs for $45.50, or 40 cash", 10) == "The 2 chairs for $455, or 400 cash"
    )
