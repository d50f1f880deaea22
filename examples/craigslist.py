"""Write CraigslistBargain (He et al., EMNLP 2018) as walkaway's own logs, for `craigslist.toml`.

python examples/craigslist.py ../shared/data/craigslist/dev.json
"""

import json
import sys
from pathlib import Path

LOGS = Path(__file__).with_name("craigslist.jsonl")
BUYER = 0


def as_conversation(dialogue: dict) -> dict:
    """Offers, acceptances and rejections are clicks on a button, and would give the outcome away."""
    messages = [
        {"role": "user" if event["agent"] == BUYER else "assistant", "content": event["data"]}
        for event in dialogue["events"]
        if event["action"] == "message"
    ]
    known = dialogue["scenario"]["kbs"][BUYER]
    profile = {
        "item": known["item"]["Title"],
        "listed_price": known["item"]["Price"],
        "target_price": known["personal"]["Target"],
    }
    paid = dialogue["outcome"]["reward"] == 1
    return {"id": dialogue["uuid"], "profile": profile, "paid": paid, "messages": messages}


if __name__ == "__main__":
    conversations = map(as_conversation, json.loads(Path(sys.argv[1]).read_bytes()))
    LOGS.write_text("".join(json.dumps(one) + "\n" for one in conversations if one["messages"]))
