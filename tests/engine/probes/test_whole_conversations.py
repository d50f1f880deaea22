from tests.builders import chat, in_run, loaded
from walkaway.engine.probes.whole_conversations import draw_conversations


def test_only_the_start_of_a_very_long_chat_is_learned_from_and_its_end_is_no_exit():
    chats = [chat("long", 5000, timed=False, paid=False), chat("short", 4, timed=False, paid=False)]
    for one in chats:
        one["messages"].append({"role": "assistant", "content": "Are you still there?"})
    with loaded(chats) as context:
        long, short = draw_conversations(in_run(context), "all")
    assert (len(long.customer_places()), long.is_exit) == (100, False)
    assert (len(short.customer_places()), short.is_exit) == (4, True)


def test_draws_by_turns_nest_and_keep_to_their_cap():
    with loaded([chat(f"c{number}", 4, timed=False, paid=number < 5) for number in range(20)]) as context:
        small, large = (
            {one.conversation_id for one in draw_conversations(in_run(context), "all", turns)}
            for turns in (22, 40)
        )
    assert (len(small), len(large), small < large) == (5, 10, True)
