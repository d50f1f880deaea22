"""A prefix as chat messages."""

from collections.abc import Sequence

from walkaway.core.turns import Turn

# Stands in for the agent when the customer spoke first. Small models imitate a bracketed instruction here.
OPENING = "Hello."
NEXT_TURN = "Write the customer's next message."


def as_history(prefix: Sequence[Turn]) -> list[dict[str, str]]:
    """As logs have it, and as templates and callables get it: the customer is `user`."""
    return [
        {"role": "user" if turn.speaker == "customer" else "assistant", "content": turn.text}
        for turn in prefix
    ]


def turned_round(system: str, prefix: Sequence[Turn], reminder: str = "") -> tuple[dict[str, str], ...]:
    """For a model that plays the customer, in the one shape that every server takes.

    That is a system message, then alternating roles that start and end on `user`.
    `prefix` is empty when the system prompt already holds it.
    """
    chat = [
        {"role": "user" if turn.speaker == "agent" else "assistant", "content": turn.text} for turn in prefix
    ]
    if not chat:
        chat.append({"role": "user", "content": NEXT_TURN})
    elif chat[0]["role"] == "assistant":
        chat.insert(0, {"role": "user", "content": OPENING})
    if reminder:
        chat[-1]["content"] += f"\n\n{reminder}"
    return ({"role": "system", "content": system}, *chat)
