"""The team's guide to the stages, in the prompt and on the labelling sheet."""

import asyncio
import csv
import io
import zipfile
from hashlib import sha256
from pathlib import Path

import pytest

from tests.builders import (
    chat,
    command,
    in_run,
    is_judge,
    judge,
    loaded,
    models_at,
    simulate_and_label,
    write_logs,
)
from tests.loopback import Loopback
from walkaway.commands.nightly.history import series_of
from walkaway.commands.perceiver.blank_sheet import export_sheet
from walkaway.core.errors import InputError
from walkaway.core.turns import Turn
from walkaway.engine.labels.sheets import read_labels
from walkaway.llm.calls import Reply
from walkaway.perceivers.llm_perceiver import LABEL_PROMPT, LONGEST_GUIDE, LOOK_AHEAD_NOTE, LlmPerceiver
from walkaway.store.run_records import record_provenance, recorded_run

GUIDE = 'deciding: names a day; "{{ 7 * 7 }}" {0} %s\n=1+1;=2\n\n- resisting: 検討します'
PREFIX = (Turn("agent", "Tuesday?"),)


def guided(content):
    Path("guide.md").write_bytes(content)
    return LlmPerceiver(None, 200, "guide.md")


def system_prompts(perceiver):
    prompts = []

    async def ask(request):
        prompts.append(request.messages[0]["content"])
        return Reply(content='{"stage": "deciding", "tactic": "pitch"}')

    asyncio.run(perceiver.label(PREFIX, "Yes", ask))
    asyncio.run(perceiver.label(PREFIX, "Yes", ask, later=PREFIX))
    asyncio.run(perceiver.tactic(PREFIX, ask))
    return prompts


def test_without_a_guide_the_prompts_are_the_released_ones():
    prompts = "\0".join(system_prompts(LlmPerceiver(None, 200)))
    assert sha256(prompts.encode()).hexdigest()[:16] == "256e4a0fa894dad1"


def test_the_guide_is_text_in_the_stage_prompt_alone_and_the_format_comes_last():
    plain, perceiver = LlmPerceiver(None, 200), guided(GUIDE.encode())
    *stage_prompts, tactic = system_prompts(perceiver)
    assert system_prompts(plain) == [LABEL_PROMPT, f"{LABEL_PROMPT}\n\n{LOOK_AHEAD_NOTE}", tactic]
    assert all(GUIDE in prompt and prompt.endswith(LABEL_PROMPT[-120:]) for prompt in stage_prompts)
    assert LOOK_AHEAD_NOTE in stage_prompts[1]
    assert plain.prompts != perceiver.prompts != guided(b"Another guide").prompts


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_guide_saved_on_windows_gives_the_same_prompts(encoding):
    saved = f"{GUIDE}\n".replace("\n", "\r\n").encode(encoding)
    assert guided(saved).prompts == guided(GUIDE.encode()).prompts


def test_a_guide_that_cannot_be_used_is_refused():
    with pytest.raises(InputError, match=r"absent\.md: cannot read the guide"):
        LlmPerceiver(None, 200, "absent.md")
    with pytest.raises(InputError, match="the guide is empty"):
        guided(b" \n")
    for length in (LONGEST_GUIDE + 1, 100 * LONGEST_GUIDE):
        with pytest.raises(InputError, match="limit of 10,000 characters"):
            guided(b"a" * length)
    assert len(guided("あ".encode() * LONGEST_GUIDE).prompts["guide"]) == LONGEST_GUIDE
    with zipfile.ZipFile(document := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("word/document.xml"), GUIDE)
    for content in (document.getvalue(), b"%PDF-1.4 stages", bytes(range(1, 256)), b"\xff\xfe\x00\xd8a"):
        with pytest.raises(InputError, match=r"guide\.md: the guide is not plain text"):
            guided(content)


@pytest.mark.parametrize("section", ["perceiver", "second_perceiver"])
def test_the_sheet_shows_the_runs_guide_and_can_be_read_back(section):
    prompts = guided(GUIDE.encode()).prompts
    chats = [chat(f"c{n}", 3, paid=n % 2 == 0) for n in range(4)]
    with (
        Loopback(lambda body: judge(body) if is_judge(body) else "Maybe") as server,
        loaded(chats, settings=models_at(server, "[probes]\nspot = 0\npositions = [90]\n")) as context,
        recorded_run(context.store, context.job.workspace, "audit") as run_id,
    ):
        simulate_and_label(in_run(context, run_id))
        record_provenance(context.store, run_id, {section: {"prompts": prompts}})
        export_sheet(context.store, run_id, Path("sheet.csv"), 4)
    header, *rows = csv.reader(io.StringIO(Path("sheet.csv").read_text("utf-8-sig")))
    assert header[-1].endswith("%s\nGuide: =1+1; =2\nGuide: - resisting: 検討します")
    with Path("sheet.csv").open("w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream).writerows([header, *([*row[:3], "engaging", ""] for row in rows)])
    assert [label.stage for label in read_labels([Path("sheet.csv")])] == ["engaging"] * 4


def test_a_changed_guide_labels_again_in_a_new_series_and_a_named_outcome_does_neither():
    logs = write_logs("logs.jsonl", [chat(f"c{n}", 3, paid=n % 2 == 0) for n in range(8)])
    with Loopback(lambda body: judge(body) if is_judge(body) else "Maybe") as server:

        def audit(guide, more=""):
            Path("guide.md").write_text(guide)
            settings = f'guide = "guide.md"\n[probes]\nspot = 0\npositions = [90]\n{more}'
            Path("walkaway.toml").write_text(models_at(server, settings))
            result = command("audit", logs, "--json").json
            return result["calls"]["made"], series_of(result["provenance"], *result["simulators"])

        calls, series = audit(GUIDE)
        assert audit(GUIDE, '[outcomes]\nname = "resolved"') == (0, series)
        calls_again, other_series = audit("Another guide")
    assert 0 < calls_again < calls
    assert other_series != series
