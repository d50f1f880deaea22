import pytest

from walkaway.core.turns import SimulatedTurn, Turn
from walkaway.simulators.tokens import Tokens
from walkaway.simulators.turn_parser import clean_turn

PITCH = "Our yearly plan covers every lesson and costs less than a coffee a week."
CHINESE_PITCH = "我们的年度套餐包含全部课程，每周不到一杯咖啡的价钱。"
PREFIX = (
    Turn("agent", "Hello, how are you today?"),
    Turn("customer", "Fine."),
    Turn("agent", CHINESE_PITCH),
    Turn("customer", "In English?"),
    Turn("agent", PITCH),
)


def clean(text):
    return clean_turn(text, PREFIX, Tokens("[LEAVE]", "###STOP###"))


@pytest.mark.parametrize(
    "text",
    [
        "no",
        "?",
        "...",
        "👍",
        "Get lost, you thieving idiot.",
        "Hello, how are you today?",
        "How can I help?",
        "Sure, how can I help you today?",
        f"{PITCH} Says who?",
        "Note: I'm away on Friday.",
        "Note: the customer is always right.",
        "Fine. (Note: the user manual was missing last time.)",
        "This response is useless.",
        "Here's my response: no.",
        "As a customer, I expect better.",
        "As an AI, you wouldn't understand.",
        "As an AI engineer, I know it's a script.",
        "I'm playing the customer service lottery again, I see.",
        "I am acting as the buyer for my firm.",
        "I like role-playing games. Is there a course on those?",
        'Stop saying "how can I assist you" and answer me.',
        "Question for the agent: is it refundable?",
        "Customer number: 4411",
        "Name: Ana\nAddress: 4 Mill Road\n\nShip it at 10:30.",
        '"Free"? Nothing is "free"',
        "'twas my parents'",
        "Leave me alone. Stop.",
        "(sighs) Maybe later.",
        "太贵了，不要。",
        "客服，你好，我想问一下价格。",
        "备注：周五不在家。",
        "結構です。",
        "「無料」って本当に「無料」",
        "担当者に代わってください。注意：夜は電話に出られません。",
    ],
)
def test_an_ordinary_turn_is_untouched(text):
    assert clean(text) == SimulatedTurn("answered", text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Customer: No thanks.", "No thanks."),
        ('**Customer:** "No thanks."', "No thanks."),
        ("[User]: No thanks.", "No thanks."),
        ("“I don't need it.”", "I don't need it."),
        ("客户：太贵了。", "太贵了。"),
        ("お客様：「考えておきます。」", "考えておきます。"),
    ],
)
def test_wrapping_comes_off_without_counting_as_cleaning(text, expected):
    assert clean(text) == SimulatedTurn("answered", expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Too dear.\n\nI am playing the user, so I should push back.", "Too dear."),
        ("Is it $9.99? I'm playing the role of the customer here.", "Is it $9.99?"),
        ('"Too dear." (Note: I kept it short to stay in character.)', "Too dear."),
        ("Too dear.\n\n---\n**Explanation:**\nThe customer is short of money.", "Too dear."),
        ("Too dear.\nThis response reflects the persona.", "Too dear."),
        ("I need to play the customer.\nCustomer: Too dear.", "Too dear."),
        ("Sure! Here is the customer's reply:\nToo dear.", "Too dear."),
        ("Too dear.\nAgent: Half price, then?\nCustomer: Deal! ###STOP###", "Too dear."),
        ("Customer: Too dear. Sales rep: Half price, then?", "Too dear."),
        ("Too dear.\nAgent:", "Too dear."),
        (f"Agent: {PITCH}\nCustomer: Too dear.\nAgent: Is it?", "Too dear."),
        (f"Customer: In English?\nAgent: {PITCH}\nCustomer: Too dear.", "Too dear."),
        ("Too dear.\n(Note: the customer would not use [LEAVE] yet.)", "Too dear."),
        ("太贵了。客服：可以打折。\n客户：好的。", "太贵了。"),
        ("太贵了。（注：我在扮演客户，所以拒绝。）", "太贵了。"),
        ("高いですね。\n店員：割引もございます。", "高いですね。"),
        ("高いですね。\n（顧客役として短く答えました）", "高いですね。"),
    ],
)
def test_notes_and_the_agents_lines_are_removed(text, expected):
    assert clean(text) == SimulatedTurn("answered", expected, is_cleaned=True)


@pytest.mark.parametrize(
    "text",
    [
        "Agent: Shall I sign you up?",
        "Agent: What if it were free?\nCustomer: Then yes!",
        PITCH.upper(),
        CHINESE_PITCH,
        "Hello! How can I assist you today?",
        "As an AI language model, I cannot buy things.",
        "您好，请问有什么可以帮您？",
        "お問い合わせいただきありがとうございます。",
    ],
)
def test_the_agents_voice_is_no_turn(text):
    assert clean(text) == SimulatedTurn("lost", lost_reason="agent_voice")


def test_notes_alone_are_no_turn():
    assert clean("Okay, the user wants me to play a wary shopper. Hmm.").lost_reason == "notes_only"


def test_a_leave_followed_by_notes_is_a_leave():
    assert clean("[LEAVE]\nI am playing the user, who is bored.") == SimulatedTurn("left", is_cleaned=True)


@pytest.mark.parametrize("text", ['"Book it." ###STOP###', '"Book it. ###STOP###"'])
def test_quotes_come_off_on_either_side_of_a_token(text):
    assert clean(text) == SimulatedTurn("answered", "Book it.", is_done=True)
