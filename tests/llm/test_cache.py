from dataclasses import replace

from walkaway.llm.cache import call_key
from walkaway.llm.calls import Request

REQUEST = Request(({"role": "user", "content": "Hi"},), temperature=0.8, max_tokens=10, seed=1)


def test_the_key_of_a_stored_call_never_changes():
    assert call_key("model", REQUEST) == "adea3208413ffd12a9e434ad577958a9"


def test_every_part_of_a_call_is_in_its_key():
    changes = [
        {"messages": ()},
        {"temperature": 0},
        {"max_tokens": 11},
        {"seed": 2},
        {"draw": 1},
        {"profile": {}},
    ]
    keys = {call_key("model", replace(REQUEST, **change)) for change in [{}, *changes]}
    assert len(keys | {call_key("other", REQUEST)}) == len(changes) + 2
