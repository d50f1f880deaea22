"""An audit whose outcome has a name."""

import base64
import html
import re
from pathlib import Path

import pytest
from pydantic import ValidationError

from tests.builders import at, chat, command, is_judge, judge, models_at, write_logs, write_payments
from tests.loopback import Loopback
from walkaway.core.serialization import as_json, from_json
from walkaway.core.settings.method import Outcomes
from walkaway.ingestion.counts import EXCLUSIONS
from walkaway.report.contents import artifact_blocks, terminal_blocks
from walkaway.report.markdown import as_markdown
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.audit.outcome_wording import OutcomeWording, with_outcome_name

NAME = r"booked <b>$1$</b> {0} \1 demo"
REPLY = "Buyers make a payment, and I am considering buying"
TITLE, SIMULATOR, SEGMENT, FILE = "Our buyers", "buyer", "repeat buyers", "all payments of May.csv"
SETTINGS = f"""
[outcomes]
name = '{NAME}'
[report]
title = "{TITLE}"
[simulators.{SIMULATOR}]
[profile]
fields = ["segment"]
[probes]
positions = [90]
"""
OLD_WORDS = re.compile(r".{0,40}(?:buy|bought|pay|\bpaid\b|purchas).{0,40}", re.IGNORECASE)


@pytest.fixture(scope="module")
def audit(prefect_url, tmp_path_factory):
    with (
        pytest.MonkeyPatch.context() as patch,
        Loopback(lambda body: judge(body) if is_judge(body) else REPLY) as server,
    ):
        patch.chdir(tmp_path_factory.mktemp("named"))
        segments = [SEGMENT, "new", "new", SEGMENT]
        chats = [chat(f"buyers {n}", 3, profile={"segment": segments[n % 4]}) for n in range(12)]
        paid = [{"conversation_id": f"buyers {n}", "paid_at": at(30)} for n in range(0, 12, 2)]
        paid.append({"conversation_id": "buyers 1", "paid_at": at(days=20)})
        Path("walkaway.toml").write_text(models_at(server, SETTINGS))
        files = (write_logs("logs.jsonl", chats), "--payments", write_payments(FILE, paid))
        return from_json(AuditResult, command("audit", *files, "--json").json)


def old_words_in(text):
    """Those outside the user's own text."""
    users = rf"{REPLY}|{TITLE}|{SEGMENT}|{FILE}|· buyers \d+ ·|(?<!non-)(?<!\ba )\b{SIMULATOR}\b"
    return OLD_WORDS.findall(re.sub(users, "", text))


def test_a_stored_run_is_shown_with_its_own_name_in_every_view(audit):
    terminal = command("report", "--workspace", Path(audit.report).parents[2]).out
    source = Path(audit.report).read_text()
    plots = [base64.b64decode(svg).decode() for svg in re.findall(r"base64,([^\"]+)", source)]
    page = html.unescape(re.sub(r"base64,[^\"]+|<pre>.*?</pre>", "", source, flags=re.DOTALL))
    markdown = "\n".join(map(as_markdown, artifact_blocks(audit).values()))

    assert old_words_in("\n".join([page, terminal, markdown, *plots])) == []
    assert f"Playing customers not marked “{NAME}”, it acts" in terminal
    assert f"Bias, not “{NAME}”" in page
    assert "$1$" in plots[0]
    assert "<b>" not in "".join([source, markdown, *plots])
    assert [text for text in (REPLY, TITLE, SEGMENT, FILE, "· buyers ") if text not in page] == []
    assert f"Criteria for {SIMULATOR}" in page


def test_a_results_sentences_are_reworded_once_and_nothing_else_is(audit):
    named = with_outcome_name(audit)
    simulator = named.simulators[SIMULATOR]
    sentences = [simulator.finding, simulator.verdict_reason, *simulator.obstacles, *named.notes]
    assert old_words_in("\n".join([*sentences, *(one.description for one in simulator.criteria)])) == []
    assert NAME in simulator.finding
    assert with_outcome_name(named) == named
    assert as_markdown(terminal_blocks(named)) == as_markdown(terminal_blocks(audit))
    assert (named.provenance, named.sources) == (audit.provenance, audit.sources)
    assert as_json(simulator).keys() == as_json(audit.simulators[SIMULATOR]).keys()


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (
            "Buyers may be counted as non-buyers.",
            "Customers marked X may be counted as customers not marked X.",
        ),
        (
            "It lost 9% of non-buyers' probes and 2% of buyers', which",
            "It lost 9% of probes of customers not marked X and 2% of those of customers marked X, which",
        ),
        ("Payments: 3 of 4 match.", "Records of X: 3 of 4 match."),
        ("Give --payments, `paid`, [[payments]], outcomes.payments_complete_until or payments.csv.", None),
    ],
)
def test_sentences_stay_english_even_if_the_name_holds_a_word_of_ours(written, expected):
    wording = OutcomeWording("made a Payment")
    sentence = wording.sentence(written)
    assert sentence == (expected or written).replace("X", "“made a Payment”")
    assert wording.sentence(sentence) == sentence


def test_every_reason_for_exclusion_is_reworded():
    assert OLD_WORDS.findall(OutcomeWording("resolved").label("\n".join(EXCLUSIONS.values()))) == []


@pytest.mark.parametrize("name", ["", " ", "a\x1b[0m", "a" * 41])
def test_a_name_is_a_short_printable_phrase(name):
    with pytest.raises(ValidationError, match="name"):
        Outcomes(name=name)
