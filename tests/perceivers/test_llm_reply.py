import pytest

from walkaway.core.turns import BLOCKERS, STAGES
from walkaway.perceivers.llm_reply import read_answer

CHOICES = {"stage": STAGES, "blocker": BLOCKERS}
ANSWER = '{"stage": "resisting", "blocker": "prior-failure"}'


@pytest.mark.parametrize(
    "text",
    [
        f"```json\n{ANSWER}\n```",
        f"Given {{the chat}} and a stray {{ here: {ANSWER} Hope that helps :}}",
        f"判定は次のとおりです。{ANSWER}以上。",
        f"{ANSWER}\nOnce more: {ANSWER}",
        f'The format is {{"stage": "...", "blocker": "..."}}, so: {ANSWER}',
        f'[{{"label": {ANSWER}}}]',
        '{"Stage": " Resisting.", "BLOCKER": "Prior_Failure"}',
        '{"why": "他说\\"不要}\\"\n了", "stage": "resisting", "blocker": "prior failure"}',
    ],
)
def test_the_answer_is_found(text):
    assert read_answer(text, CHOICES) == {"stage": "resisting", "blocker": "prior-failure"}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "The customer is not resisting.",
        '{"stage": "resisting", "blo',
        '{"blocker": "price"}',
        ANSWER + ' or {"stage": "deciding", "blocker": "none"}',
        ANSWER + ' or {"stage": "buying"}',
        '{"stage": "resisting", "stage": "deciding"}',
        pytest.param('{"a":' * 2000, id="deeply nested"),
    ],
)
def test_no_answer_or_two_is_unreadable(text):
    assert read_answer(text, CHOICES) is None


@pytest.mark.parametrize("value", ['"not resisting"', '"resisting|exploring"', "0", "null", '["resisting"]'])
def test_a_value_outside_the_list_is_never_guessed(value):
    assert read_answer(f'{{"stage": {value}, "blocker": "none"}}', CHOICES) == {
        "stage": None,
        "blocker": "none",
    }
