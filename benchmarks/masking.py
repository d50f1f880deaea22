"""How many planted names, addresses and account numbers get out, and what masking costs real chats.

python -m benchmarks.masking CRAIGSLIST_JSON

It takes a file of the CraigslistBargain set, adds one line of masking_planted.txt to a turn of each of 200 chats, and
fits a simulator on them with a loopback server as backbone and perceiver. A detail has leaked if a request, the report
or the simulator file holds it whole, or holds a word or a long number of it that the set does not have.
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from contextlib import chdir
from pathlib import Path

from tests.builders import command, is_judge, judge, models_at, write_logs
from tests.loopback import Loopback
from walkaway.text.masking import PLACEHOLDER, Masker

PLANTED = Path(__file__).with_name("masking_planted.txt")
SETTINGS = """
[[logs]]
path = "logs.jsonl"
[probes]
positions = [100]
spot = 1
[simulators.buyer]
kind = "gated"
model = "backbone"
"""
TITLES = {"mr", "mrs", "ms", "dr"}


def read_chats(path: Path) -> list[dict]:
    return [
        {
            "id": chat["uuid"],
            "paid": bool(chat["outcome"]["reward"]),
            "title": chat["scenario"]["kbs"][0]["item"]["Title"],
            "messages": [
                {"role": "assistant" if event["agent"] else "user", "content": event["data"]}
                for event in chat["events"]
                if event["action"] == "message"
            ],
        }
        for chat in json.loads(path.read_text())
    ]


def words_of(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))


def measure_losses(chats: list[dict]) -> None:
    counts: Counter[str] = Counter()
    for chat in chats:
        texts = [message["content"] for message in chat["messages"]]
        masker = Masker(texts)
        for text in texts:
            masked = masker.mask(text)
            lost = words_of(text) - words_of(re.sub(PLACEHOLDER, "", masked))
            counts["turns"] += 1
            counts["changed in any way"] += masked != text
            counts["lost a number"] += any(map(str.isdigit, "".join(lost)))
            counts["lost a word of the listing's title"] += bool(lost & words_of(chat["title"]))
    for what, count in counts.items():
        print(f"{what}: {count:,} ({count / counts['turns']:.2%})")


def what_gets_out(chats: list[dict]) -> str:
    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        Loopback(lambda body: judge(body) if is_judge(body) else "Would you take less?") as server,
    ):
        write_logs("logs.jsonl", [{key: chat[key] for key in ("id", "paid", "messages")} for chat in chats])
        Path("walkaway.toml").write_text(SETTINGS + models_at(server))
        file = Path(command("simulator", "fit", "--json").json["simulator_file"])
        (report,) = Path(".walkaway/runs").glob("*/*.html")
        # Pictures, hashes and weights hold any short run of letters or digits by chance.
        page = re.sub(r"(?s)<svg.*?</svg>|data:[^\"']+|\b[0-9a-f]{16,}\b", "", report.read_text())
        simulator = re.sub(r"\d\.\d{5,}", "", json.dumps(json.loads(file.read_text()), ensure_ascii=False))
        sent = (message["content"] for body in server.requests for message in body["messages"])
        return "\n".join([page, simulator, *sent]).lower()


def measure_leaks(chats: list[dict]) -> None:
    planted = [line.split("|") for line in PLANTED.read_text().splitlines() if not line.startswith("#")]
    own_words = TITLES | words_of(
        " ".join(message["content"] for chat in chats for message in chat["messages"])
    )
    hosts = [chat for chat in chats if len(chat["messages"]) >= 7][-len(planted) :]
    for number, ((_, line), chat) in enumerate(zip(planted, hosts, strict=True)):
        del chat["messages"][7:]
        message = chat["messages"][1 + number % 3]
        message["content"] = f"(p{number}) {message['content']} {re.sub('[«»]', '', line)}"
    out = what_gets_out(hosts)
    words_out, kept = words_of(out), Counter()
    print(f"planted turns that got out: {sum(f'(p{number})' in out for number in range(len(planted)))}")
    for kind, line in planted:
        details = re.findall("«(.*?)»", line.lower())
        # Four digits alone turn up among a report's figures, so a longer number is looked for in pairs of groups.
        telling = {word for word in words_of(" ".join(details)) - own_words if len(word) > 3 + word.isdigit()}
        details += [pair for detail in details for pair in re.findall(r"(?=\b(\d{4} \w{4,}))", detail)]
        is_whole = any(re.search(rf"(?<![a-z0-9]){re.escape(detail)}(?![a-z0-9])", out) for detail in details)
        if not (is_whole or telling & words_out):
            kept[kind] += 1
        else:
            print(f"leaked: {line}")
    for kind, count in Counter(kind for kind, _ in planted).items():
        print(f"{kind}: {kept[kind]} of {count} got nowhere")
    print(f"in all: {kept.total()} of {len(planted)} ({kept.total() / len(planted):.1%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("chats", type=Path)
    arguments = parser.parse_args()
    chats = read_chats(arguments.chats)
    measure_losses(chats)
    measure_leaks(chats)


if __name__ == "__main__":
    main()
