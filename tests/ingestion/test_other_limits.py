"""Every input besides logs is refused at a limit, before what follows it is read."""

import gzip
import json
from pathlib import Path

import pytest

from walkaway.commands.check.suite import load_suite
from walkaway.commands.converse import transcripts
from walkaway.commands.converse.graded.task_file import read_tasks
from walkaway.core import limits
from walkaway.core.errors import InputError
from walkaway.core.settings.root import Settings
from walkaway.core.settings.settings_file import load_settings
from walkaway.engine.labels.sheets import read_labels
from walkaway.ingestion.results.result_files import load_results
from walkaway.simulators.simulator_file import read_file
from walkaway.simulators.template import PromptTemplate

READERS = {
    "transcripts.jsonl": lambda path: transcripts.read_transcripts([str(path)]),
    "sheet.csv": lambda path: read_labels([path]),
    "results.json": lambda path: load_results([str(path)]),
    "people.csv": lambda path: load_results([str(path)]),
    "tasks.toml": lambda path: read_tasks(path, Settings()),
    "suite.toml": load_suite,
    "walkaway.toml": load_settings,
    "simulator.json": read_file,
    "prompt.jinja": PromptTemplate.from_file,
}
LONG = "a" * 201
TAU2 = json.dumps({"simulations": [{"task_id": 1, "messages": []}] * 4})
TASK = '[[tasks]]\nid = "{}"\ngoal = "{}"\nexpected = {{}}\nprofile = {{ bio = "{}" }}\n'


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    sizes = {"FILE_BYTES": 2**13, "TYPED_FILE_BYTES": 2**13, "LINE_BYTES": 2**12, "RECORDS": 3, "COLUMNS": 9}
    lengths = {"MESSAGE_CHARACTERS": 200, "ID_CHARACTERS": 20, "PROFILE_CHARACTERS": 50}
    for name, most in (sizes | lengths).items():
        monkeypatch.setattr(limits, name, most)
    monkeypatch.setattr(transcripts, "MOST_TRANSCRIPTS", 3)


def transcript(text="Hi", **fields):
    return json.dumps({"messages": [{"role": "user", "content": text}], **fields}) + "\n"


def run(task, text="Hi"):
    return {"task_id": task, "reward": 1, "traj": [{"role": "user", "content": text}]}


def read(name, text):
    Path(name).write_text(text)
    return READERS[name](Path(name))


@pytest.mark.parametrize("name", READERS)
def test_a_file_past_its_size_is_refused(name):
    with pytest.raises(InputError, match=rf"{name}: larger than the limit"):
        read(name, "\n" * (2**13 + 1))


def test_the_size_is_that_of_the_unpacked_file():
    Path("results.json.gz").write_bytes(gzip.compress(b" " * 2**14))
    with pytest.raises(InputError, match="larger than the limit"):
        load_results(["results.json.gz"])


# Where a file goes on past its limit, its end is broken, and would be named if it were read.
@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("transcripts.jsonl", transcript() * 4 + "[" * 200, "more conversations than the limit of 3"),
        ("transcripts.jsonl", transcript() + transcript(LONG), "line 2: a text is longer than the limit"),
        ("transcripts.jsonl", transcript(opening="a" * 21), "line 1: an id or name is longer"),
        ("sheet.csv", "row_id,stage\n" + "t1,engaging\n" * 4 + '"', "more rows than the limit of 3"),
        ("sheet.csv", "row_id,a,b\n" + "t1,engaging,engaging\n" * 2, "more labels than the limit of 3"),
        ("sheet.csv", "row_id" + ",stage" * 9, "more columns than the limit of 9"),
        ("sheet.csv", "row_id,stage\nt1," + "a" * 2**12, "line 2: longer than the limit"),
        ("results.json", json.dumps([run(n) for n in range(5)])[:-9], "more runs than the limit of 3"),
        (
            "results.json",
            TAU2[:-1],
            "more runs than the limit of 3",
        ),
        ("results.json", json.dumps([run(1, LONG)]), "run 1: a text is longer than the limit of 200"),
        ("people.csv", "task,success\n" + "a,1\n" * 4 + ",1\n", "more rows than the limit of 3"),
        ("people.csv", f"task,success\n{LONG},1\n", "line 2: an id or name is longer"),
        ("tasks.toml", TASK.format("a", LONG, ""), "goal: a text is longer than the limit of 200"),
        ("tasks.toml", TASK.format("a" * 21, "Buy", ""), "an id or name is longer than the limit of 20"),
        ("tasks.toml", TASK.format("a", "Buy", "a" * 50), "a profile is past the limit of 50"),
        ("suite.toml", f'[[cases]]\ninput = "{LONG}"', "input: a text is longer"),
        *(
            ("walkaway.toml", nested, "deeper than the limit of 100")
            for nested in ("a = " + "[" * 101 + "1" + "]" * 101, "a = " + "[" * 4000, "a." * 200 + "a = 1\n!")
        ),
    ],
    ids=lambda value: value[:30],
)
def test_what_a_file_holds_is_refused_at_its_limit(name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(name, text)


def test_a_file_at_its_limits_is_read_and_several_transcript_files_share_one():
    assert len(read("transcripts.jsonl", transcript(LONG[1:]) * 3)) == 3
    assert len(read("sheet.csv", "row_id,stage\nt1,engaging\nt2,engaging\nt3,engaging\n" + ",\n" * 9)) == 3
    with pytest.raises(InputError, match="--transcripts: more conversations than the limit of 3"):
        transcripts.read_transcripts(["transcripts.jsonl"] * 2)
