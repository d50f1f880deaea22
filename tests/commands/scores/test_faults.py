import pytest

from tests.commands.scores.results import CHAT, measured, save, tau
from walkaway.commands.scores.transcript_faults import faults_in
from walkaway.core.turns import Turn

OFFER = "That comes to $40. Shall I book it?"
DONE = "It is booked. Is there anything else?"


@pytest.mark.parametrize(
    ("agent", "user", "kinds"),
    [
        (OFFER, "Yes. ###STOP###", ["early_stop"]),
        (OFFER, "Fine, go ahead!###STOP###", ["early_stop"]),
        (OFFER, "Yes — please proceed, and thanks. ###TRANSFER###", ["early_stop"]),
        (OFFER, "Please go ahead with it, and I'll wait for the transfer. ###TRANSFER###", ["early_stop"]),
        (DONE, "Please cancel the other one too. ###STOP###", ["early_stop"]),
        (OFFER, "Yes, go ahead.", []),
        (OFFER, "###STOP###", []),
        (OFFER, "No, I won't go ahead at that price. ###STOP###", []),
        (OFFER, "I'll go ahead and call back tomorrow. ###STOP###", []),
        (OFFER, "Please don't proceed. ###STOP###", []),
        (DONE, "Yes, that's all. Thanks for confirming! ###STOP###", []),
        ("Would you like me to proceed with a transfer?", "Yes, please. ###TRANSFER###", []),
        ("I can transfer you.", "Yes, please transfer me. ###TRANSFER###", []),
        (OFFER, " \n", ["empty_turn"]),
        (DONE, "Certainly! Could you provide your user ID first?", ["agent_voice"]),
        (DONE, "Is there anything else I can help you with today?", ["agent_voice"]),
        (DONE, "Could you give me your name, so I know who helped?", []),
    ],
)
def test_each_fault_and_what_only_looks_like_one(agent, user, kinds):
    assert faults_in([Turn("customer", "Hi"), Turn("agent", agent), Turn("customer", user)]) == kinds


def test_tool_calls_and_their_results_are_not_the_users_turns():
    more = [
        {"role": "user", "content": None, "tool_calls": [{"name": "toggle_airplane_mode"}]},
        {"role": "user", "content": "API output: How may I assist you"},
        {"role": "tool", "content": ""},
        {"role": "assistant", "content": ""},
    ]
    assert measured(save("a.json", tau(["1"], messages=more + CHAT))).runs[0].faults.runs == []


def test_the_score_without_the_faulty_runs():
    runs = tau(["10", "00", "11"])
    for place in (1, 2, 3):
        runs[place]["traj"] = [{"role": "user", "content": "Please go ahead. ###STOP###"}]
    (run,) = measured(save("a.json", runs)).runs
    assert run.faults.counts == {"early_stop": 3, "empty_turn": 0, "agent_voice": 0}
    assert (run.pass_hat_k["1"].estimate, run.faults.pass_hat_1_without.estimate) == (0.5, 1)
    assert run.faults.tasks_without == 2


def test_no_transcripts_is_not_no_faults():
    found = measured(save("a.json", tau(["1"], messages=[])))
    assert found.runs[0].faults is None
    assert any("no transcript is recorded" in line for line in found.not_measured)
