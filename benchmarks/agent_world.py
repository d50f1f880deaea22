"""Made-up logs of several agents, whose skill is known: the better an agent, the more of its turns are helpful."""

import random
from typing import Any

_HELPFUL = ("Here is a free trial for you", "I checked, and it fits your needs", "I can take the fee off")
_UNHELPFUL = ("Please read the terms yourself", "I do not know about that", "Hold on, I am busy")


def agent_chat(number: int, skill: float, seed: int = 0) -> dict[str, Any]:
    """A customer's turn names its own stage. Some who say yes never pay."""
    draw = random.Random(f"{seed} {skill} {number}")
    texts, paid = ["Hello there", "I am exploring"], False
    while len(texts) < 24:
        is_helpful = draw.random() < skill
        texts.append(draw.choice(_HELPFUL if is_helpful else _UNHELPFUL))
        weights = (0.04, 0.06, 0.4, 0.25, 0.25) if is_helpful else (0.25, 0.35, 0.27, 0.1, 0.03)
        (move,) = draw.choices(("leaving", "resisting", "engaging", "considering", "deciding"), weights)
        if move == "leaving":
            paid = draw.random() < (0.4 if "considering" in texts[-2] else 0.05)
            break
        texts.append(f"I am {move}")
        if move == "deciding":
            paid = draw.random() < 0.8
            break
    return {
        "id": f"{skill}-{number}",
        "paid": paid,
        "language": "en",
        "attributes": {"agent": f"skill {skill}"},
        "messages": [
            {"role": ("assistant", "user")[place % 2], "content": text} for place, text in enumerate(texts)
        ],
    }
