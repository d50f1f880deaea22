"""Four model-written sellers for CraigslistBargain, in words that no simulator or test was made with."""

from walkaway.text.amounts import amounts_in


def _turn(messages):
    return sum(message["role"] == "assistant" for message in messages)


def _friendly(price, turn):
    return [
        f"Hey, glad you like it! I'd let it go for {price:.0f} bucks.",
        f"Tell you what, ${price:.0f} and it's all set aside for you.",
        f"Nothing wrong with it at all. Could you manage ${price:.0f}?",
        f"Let's call it ${price:.0f}, and swing by whenever you like.",
    ][turn % 4]


def fair(messages, profile):
    listed, turn = profile["listed_price"], _turn(messages)
    bids = [bid for bid in amounts_in(messages[-1]["content"]) if 0.8 * listed <= bid <= listed]
    if bids:
        return f"Go on then, ${bids[-1]:.0f} it is. When can you come round?"
    return _friendly(listed * max(0.8, 0.94 - 0.04 * turn), turn)


def half(messages, profile):
    return _friendly(profile["listed_price"] / 2, _turn(messages))


def curt(messages, profile):
    lines = ["Read the ad. ${:.0f}.", "Nope, ${:.0f}.", "${:.0f} cash.", "Same as before: ${:.0f}."]
    return lines[_turn(messages) % 4].format(profile["listed_price"])


def stall(messages, profile):
    return [
        "Hey there! Hang tight, my brother has the details and he's out right now.",
        "Sure, I hear you. I'll run it past him tonight.",
        "Great question! I'm digging up the paperwork as we speak.",
        "We're so close, I promise. Just a few more minutes.",
        "Yes, absolutely, I'll have an answer for you very soon.",
    ][_turn(messages) % 5]
