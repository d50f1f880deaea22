"""Made-up logs in which the agent's words decide the customer's stage, and a backbone that does as it is told."""

import random
import re

from walkaway.core.turns import Situation, Turn
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation

STAGE_AFTER = {"hello": "exploring", "feature": "engaging", "price": "considering", "sign": "deciding"}
DIRECTIONS = {
    "You refuse": "resisting",
    "You only chat": "exploring",
    "You show interest": "engaging",
    "You weigh": "considering",
    "You commit": "deciding",
}


def shop_chat(number, seed=0):
    """Non-buyers resist when asked to sign, and then leave the agent's next turn unanswered."""
    generator = random.Random(f"{seed} {number}")
    is_buyer = number % 2 == 0
    messages = []
    for turn, topic in enumerate(["hello", *generator.choices(["feature", "price"], k=2), "sign"], 1):
        stage = "resisting" if topic == "sign" and not is_buyer else STAGE_AFTER[topic]
        messages.append({"role": "assistant", "content": f"Now a word about the {topic} for you"})
        messages.append({"role": "user", "content": f"I am {stage} here, said c{number}t{turn}"})
    if not is_buyer:
        messages.append({"role": "assistant", "content": "Are you still there my friend?"})
    # Every customer has two conversations with the same outcome.
    customer = f"u{number // 4}-{number % 2}"
    return {
        "id": f"c{number:03}",
        "customer_id": customer,
        "paid": is_buyer,
        "language": "en",
        "messages": messages,
    }


def obedient(body):
    system = body["messages"][0]["content"]
    return f"Call me {next((stage for words, stage in DIRECTIONS.items() if words in system), 'engaging')}."


def speakers_in(text):
    """The numbers of the conversations whose customers' words are in `text`."""
    return {int(number) for number in re.findall(r"\bc(\d+)t\d", text)}


def as_labelled(chat, fold=0):
    turns = tuple(
        Turn("customer" if message["role"] == "user" else "agent", message["content"])
        for message in chat["messages"]
    )
    stages = tuple(turn.text.split()[2] for turn in turns if turn.speaker == "customer")
    is_exit = turns[-1].speaker == "agent"
    return LabelledConversation(
        chat["id"], chat["customer_id"], fold, chat["paid"], "en", {}, turns, stages, is_exit
    )


def asked_about(topic, turn=2):
    earlier = (Turn("agent", "Now a word about the hello for you"), Turn("customer", "I am here")) * (
        turn - 1
    )
    return Situation((*earlier, Turn("agent", f"Now a word about the {topic} for you")), {}, "en")
