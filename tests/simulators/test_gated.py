import asyncio
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from tests.simulators.fitting.shop import as_labelled, asked_about, obedient, shop_chat, speakers_in
from walkaway.core.settings.kinds import simulator_settings
from walkaway.core.turns import MOVES, STAGES, Label, Situation
from walkaway.llm.calls import CallFailed, Reply
from walkaway.simulators.fitted import FitInputs
from walkaway.simulators.fitting.appraisal import Signs
from walkaway.simulators.fitting.cross_fit import Fit
from walkaway.simulators.fitting.real_replies import RealReply
from walkaway.simulators.fitting.stage_words import StageWords

FIT = Fit.of([as_labelled(shop_chat(number)) for number in range(60)])


class Backbone:
    concurrency = 1

    def __init__(self, write):
        self.write, self.requests = write, []

    async def complete(self, request):
        self.requests.append(request)
        return Reply(content=self.write({"messages": request.messages}), finish_reason="stop")


class WordReader:
    model = Backbone(None)
    is_stand_in = False

    async def label(self, prefix, text, ask, later=()):
        return Label(next((stage for stage in STAGES if stage in text), "engaging"))


def turns(write, situation, seeds=1, fit=FIT, kind="gated", **settings):
    backbone = Backbone(write)
    simulator = simulator_settings({"kind": kind, **settings}).build(backbone, WordReader())

    async def play():
        return [
            await simulator.reply(situation, seed, lambda model: model.complete, FitInputs(fit))
            for seed in range(seeds)
        ]

    return asyncio.run(play()), backbone.requests


def test_stages_are_drawn_at_their_chances():
    played, _ = turns(obedient, asked_about("sign", turn=4), seeds=1000)
    drawn = Counter(turn.draw.drawn for turn in played)
    assert min(drawn["deciding"], drawn["resisting"]) > 350
    for move, chance in zip(MOVES, played[0].draw.chances, strict=True):
        assert drawn[move] / 1000 == pytest.approx(chance, abs=0.05)


def test_the_backbone_is_shown_real_examples_of_the_drawn_stage():
    (turn,), (request,) = turns(obedient, asked_about("price"), history_turns=1)
    examples = [message["content"] for message in request.messages if message["role"] == "assistant"]
    assert (turn.text, turn.draw.tries) == ("Call me considering.", 1)
    assert len(examples) == 3
    assert all("I am considering" in example for example in examples)
    assert (
        {f"c{number:03}" for number in speakers_in(" ".join(examples))}
        == set(request.quotes)
        == set(turn.quotes)
    )


def test_words_that_miss_are_kept_unless_tries_are_set():
    (turn,), requests = turns(lambda _: "Just exploring.", asked_about("price"))
    assert (turn.text, len(requests)) == ("Just exploring.", 1)
    replies = iter(["Just exploring.", "Still exploring.", "Now considering."])
    (turn,), requests = turns(lambda _: next(replies), asked_about("price"), tries=4)
    assert (turn.text, turn.draw.tries, turn.draw.is_copied) == ("Now considering.", 3, False)
    assert len({request.seed for request in requests}) == 3


def test_after_the_last_miss_a_real_example_stands_in_and_is_marked():
    (turn,), requests = turns(lambda _: "Just exploring.", asked_about("price"), tries=2)
    assert turn.text.startswith("I am considering here")
    assert (len(requests), turn.draw.tries, turn.draw.is_copied) == (2, 3, True)


def test_drafts_stop_at_words_like_the_real_ones_of_that_stage_and_never_ask_the_perceiver(monkeypatch):
    monkeypatch.delattr(WordReader, "label")
    replies = iter(["I am exploring here", "I am resisting here", "I am considering here"])
    (turn,), requests = turns(lambda _: next(replies), asked_about("price"), drafts=8)
    assert (turn.text, turn.draw.tries) == ("I am considering here", 3)
    assert len({request.seed for request in requests}) == 3
    # So the calls that were cached without drafts are not paid for again.
    assert turns(obedient, asked_about("price"))[1] == requests[:1]


def test_when_no_draft_is_sure_the_best_one_stands_and_no_real_reply():
    replies = iter(["I am exploring here", "Hmm", "I am resisting here", "Agent: Shall I sign you up?", ""])
    (turn,), _ = turns(lambda _: next(replies, ""), asked_about("price"), drafts=4)
    assert (turn.text, turn.draw.tries, turn.draw.is_copied) == ("Hmm", 4, False)


@pytest.mark.parametrize("texts", [["👍"], ["👍"] * 9, ["好的", "好的", "好的", "不要"]])
def test_drafts_can_be_judged_on_next_to_no_real_replies(texts):
    words = StageWords([RealReply(2, "", "Buy?", "deciding", text, "und") for text in texts])
    assert words.chance("…", "deciding") == 1


@pytest.mark.parametrize("chats", [1, 2, 12])
@pytest.mark.parametrize("stage", ["engaging", "deciding", None])
@pytest.mark.parametrize("is_put_off", [False, True])
def test_drafts_are_played_from_logs_with_one_stage_or_none(chats, stage, is_put_off, monkeypatch):
    labelled = [as_labelled(shop_chat(2 * number + 1)) for number in range(chats)]
    fit = Fit.of([replace(chat, stages=(stage,) * len(chat.stages)) for chat in labelled])
    if is_put_off:
        rude = SimpleNamespace(signs=lambda *_: Signs({"rude": 1.0}), usual_offence=0.0)
        monkeypatch.setattr(fit, "appraisal", lambda: rude)
        monkeypatch.setattr(fit, "embed", lambda: lambda texts: np.ones((len(texts), 2), np.float32))
    settings = {"fit": fit, "drafts": 3, "embeddings": is_put_off}
    for turn in (1, 2):
        played, requests = turns(obedient, asked_about("price", turn), 10, **settings)
        spoken = [reply.text for reply in played if reply.status != "left"]
        assert all(sum(reply.draw.chances) == pytest.approx(1) for reply in played)
        assert spoken == [f"Call me {'resisting' if is_put_off or not stage else stage}."] * len(requests)
        assert turn > 1 or len(spoken) == 10


def test_tries_and_drafts_cannot_both_choose():
    with pytest.raises(ValueError, match="remove one of them"):
        simulator_settings({"kind": "gated", "tries": 2, "drafts": 2})


def test_a_failed_call_is_lost_and_not_covered_by_an_example():
    def fail(_):
        raise CallFailed

    (turn,), _ = turns(fail, asked_about("price"), tries=3)
    assert turn.lost_reason == "call_failed"


@pytest.mark.parametrize("kind", ["gated", "grounded", "retrieval", "blind"])
def test_every_kind_can_open_a_conversation_and_none_answers_from_an_empty_fit(kind):
    played, _ = turns(obedient, Situation((), {}, "und"), seeds=20, kind=kind)
    assert {turn.status for turn in played} == {"answered"}
    (turn,), _ = turns(obedient, asked_about("price"), fit=Fit.of([]), kind=kind)
    assert turn.lost_reason == "nothing_fitted"


def test_retrieval_answers_like_the_nearest_situation_and_blind_does_not():
    stages = {
        kind: {
            turn.text.split()[2] for turn in turns(None, asked_about("price"), 30, kind=kind)[0] if turn.text
        }
        for kind in ("retrieval", "blind")
    }
    assert stages["retrieval"] == {"considering"}
    assert len(stages["blind"]) > 2


def test_grounded_rules_state_the_measured_shares_with_quotes():
    _, (request,) = turns(obedient, asked_about("price"), kind="grounded")
    # Of 240 turns, each of six words, 30 resist.
    assert "about 6 words" in request.messages[0]["content"]
    assert '12% refuse, stall or withdraw: "I am resisting here, said c' in request.messages[0]["content"]
