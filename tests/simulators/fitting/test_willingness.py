from dataclasses import replace

import numpy as np
import pytest

from tests.simulators.fitting.shop import as_labelled, asked_about, shop_chat
from walkaway.core.turns import MOVES, Situation, Turn
from walkaway.perceivers.embeddings import Embeddings
from walkaway.simulators.fitting.cross_fit import CrossFit, Fit
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation

CONVERSATIONS = [as_labelled(shop_chat(number), fold=number // 4 % 5) for number in range(120)]


def chances(model, situation, is_buyer=None):
    return dict(zip(MOVES, model.chances(situation, is_buyer), strict=True))


def one_turn(number, agent, stage, language="en", **profile):
    turns = (Turn("agent", "…"), Turn("customer", "…"), Turn("agent", agent), Turn("customer", "…"))
    return LabelledConversation(f"c{number}", None, 0, False, language, profile, turns, (None, stage), False)


def test_chances_are_the_true_ones_and_not_the_likeliest_stage():
    plain = Fit.of(CONVERSATIONS).willingness(with_intent=False)
    assert chances(plain, asked_about("price"))["considering"] > 0.9
    asked_to_sign = chances(plain, asked_about("sign", turn=4))
    assert asked_to_sign["deciding"] == pytest.approx(0.5, abs=0.15)
    assert asked_to_sign["resisting"] == pytest.approx(0.5, abs=0.15)


def test_the_hidden_intent_decides_what_the_history_cannot():
    informed = Fit.of(CONVERSATIONS).willingness(with_intent=True)
    assert chances(informed, asked_about("sign", turn=4), True)["deciding"] > 0.9
    assert chances(informed, asked_about("sign", turn=4), False)["resisting"] > 0.9


def test_words_that_predict_nothing_leave_the_base_rates():
    random = np.random.default_rng(0)

    def babble():
        return " ".join(f"w{word}" for word in random.integers(200, size=8))

    conversations = [
        one_turn(n, babble(), "resisting" if random.random() < 0.2 else "engaging") for n in range(900)
    ]
    model = Fit.of(conversations).willingness(False)
    resisting = [
        chances(model, next(one_turn(0, babble(), "engaging").observations()).situation)["resisting"]
        for _ in range(50)
    ]
    assert 0.12 < min(resisting) <= max(resisting) < 0.28


def test_it_reads_a_script_without_spaces_and_a_numeric_profile():
    conversations = [
        one_turn(n, "お値段は三千円です" if n % 2 else "音質がとても良いです", stage, "ja", age=20 + n % 50)
        for n in range(300)
        for stage in ["considering" if n % 2 else "resisting" if n % 50 > 24 else "engaging"]
    ]
    model = Fit.of(conversations).willingness(False)

    def asked(agent, age):
        return chances(
            model,
            Situation((Turn("agent", "…"), Turn("customer", "…"), Turn("agent", agent)), {"age": age}, "ja"),
        )

    assert asked("お値段は五千円です", 30)["considering"] > 0.8
    assert asked("音質が良いです", 66)["resisting"] > asked("音質が良いです", 21)["resisting"] + 0.2


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_handful_of_conversations_still_gives_chances_for_the_moves_made_alone(count):
    conversations = CONVERSATIONS[:count]
    found = chances(Fit.of(conversations).willingness(True), asked_about("price"), True)
    assert sum(found.values()) == pytest.approx(1)
    assert {move for move in MOVES if found[move]} == {
        observation.move for conversation in conversations for observation in conversation.observations()
    }


def test_a_word_of_fewer_than_three_customers_is_not_kept():
    weights = Fit.of(CONVERSATIONS).willingness(False).weights
    assert "agent:price" in weights
    assert not [name for name in weights if "c7t" in name]


def test_nothing_of_a_customer_changes_the_fit_that_plays_them():
    own = [
        conversation
        for conversation in CONVERSATIONS
        if conversation.customer_key == CONVERSATIONS[0].customer_key
    ]
    turned = {
        conversation.conversation_id: replace(
            conversation,
            is_buyer=False,
            turns=conversation.turns[:2],
            stages=("resisting",),
            profile={"age": 99},
        )
        for conversation in own
    }
    altered = [turned.get(conversation.conversation_id, conversation) for conversation in CONVERSATIONS]
    folds = {conversation.conversation_id: [conversation.fold] for conversation in CONVERSATIONS}

    def known(conversations, conversation_id):
        fit = CrossFit(conversations, folds).without_customer_of(conversation_id)
        return fit.willingness(True), fit.replies.all, fit.buyer_share, fit.habits("en")

    assert len(own) == 2
    assert known(CONVERSATIONS, "c000") == known(altered, "c000")
    assert known(CONVERSATIONS, "c004") != known(altered, "c004")


def test_falling_silent_after_a_deal_is_going_to_pay():
    chats = [shop_chat(number) for number in range(60)]
    for chat in chats[::2]:
        chat["messages"].append({"role": "assistant", "content": "Great, see you then!"})
    conversations = list(map(as_labelled, chats))
    fit = Fit.of(conversations)
    buyer, non_buyer = (list(one.observations())[-1].situation for one in conversations[:2])
    assert (
        fit.payment().chance(non_buyer, "leaving", None)
        < 0.1
        < 0.9
        < fit.payment().chance(buyer, "leaving", None)
    )
    assert [reply.is_paying for reply in fit.replies.all[3:5] + fit.replies.all[9:10]] == [None, True, False]


def test_embeddings_carry_what_was_learned_over_to_other_words():
    fit = Fit.of(CONVERSATIONS, Embeddings())
    situation = asked_about("cost")
    by_words = fit.willingness(False).chances(situation)
    by_meaning = fit.willingness(False, True).chances(situation, embed=fit.embed())
    assert by_meaning[MOVES.index("considering")] > by_words[MOVES.index("considering")] + 0.1


def test_having_the_last_word_is_no_sign_of_payment():
    """In these logs only buyers have it."""
    payment = Fit.of(CONVERSATIONS).payment()
    assert payment.chance(asked_about("sign", turn=4), "resisting", "I am resisting here") < 0.1
    assert payment.chance(asked_about("price"), "considering", "I am considering here") == pytest.approx(
        0.5, abs=0.1
    )
    assert payment.chance(asked_about("sign", turn=4), "deciding", "I am deciding here") > 0.9
