"""What each release was given, and which commands it ran."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tests.released import haggling, scenario
from tests.released.scenario import AS_OF, COMMANDS
from tests.released.toy_encoder import write_encoder

FIXTURES = Path(__file__).parent / "fixtures"


@dataclass(frozen=True, eq=False)
class Release:
    commit: str
    write_inputs: Callable
    conversations: tuple  # their numbers
    commands: dict
    nights: tuple  # their times
    built_with: tuple  # the commands that filled the workspace after those nights, in order
    repeated: tuple  # the commands that it then ran on a copy of that workspace
    simulator_files: dict  # each one's name, and the settings that it is fitted and loaded with
    draw_turns: Callable
    # Each stored run's kind, and its status under `report --gate`: 3 for a fail, 4 if inconclusive, 0 if not gated.
    runs: tuple

    @property
    def fixtures(self):
        return FIXTURES / self.commit

    @property
    def dry_runs(self):
        return {name: self.commands.get(name, arguments) for name, arguments in scenario.DRY_RUNS.items()}

    def __str__(self):
        return self.commit


def _write_inputs_with_haggling():
    scenario.write_inputs()
    shared = Path("shared.toml").read_text().replace('"contact"]', '"contact", "budget"]')
    shutil.copytree(scenario.INPUTS / "f68de0e", ".", dirs_exist_ok=True)
    for name in ("walkaway", "nightly", "converse", "meaning", "taught"):
        path = Path(f"{name}.toml")
        path.write_text(shared + path.read_text())
    logs = Path("logs-1.jsonl")  # the toy encoder knows only English
    logs.write_text(logs.read_text().replace(json.dumps(scenario.CONTACTS[3])[1:-1], "or 090-1234-5678"))
    haggling.write_inputs()
    write_encoder(Path("encoder"))


DFD7C80 = Release(
    "dfd7c80",
    scenario.write_inputs,
    tuple(range(25)),
    COMMANDS,
    nights=(scenario.FIRST_NIGHT,),
    built_with=("scores", "fit", "converse", "audit", "swap", "check"),
    repeated=("scores", "converse", "audit", "swap", "fit"),
    simulator_files=dict.fromkeys(scenario.FITTED, "walkaway.toml"),
    draw_turns=scenario.draw_turns,
    runs=(("nightly", 3), ("scores", 0), ("fit", 3), ("converse", 0), ("audit", 3), ("swap", 4)),
)

_CONVERSE, _TAUGHT = ("--config", "converse.toml", *AS_OF), ("--config", "taught.toml")
_LATER_COMMANDS = {
    "teach": ("perceiver", "teach", "taught.csv", "labelled.csv", *_TAUGHT),
    "taught score": ("perceiver", "score", "scored.csv", *_TAUGHT),
    "embedded score": ("perceiver", "score", "labelled.csv", "--config", "shared.toml"),
    "taught audit": ("audit", *_TAUGHT, *AS_OF),
    "swap": (*COMMANDS["swap"], *_TAUGHT),
    "embedded fit": ("simulator", "fit", "--config", "meaning.toml", *AS_OF),
    "tasks": ("simulator", "converse", "--tasks", "tasks.toml", *_CONVERSE),
    "transcripts": ("audit", "--transcripts", "played.jsonl", *_CONVERSE),
    "backtest": ("simulator", "backtest", "--by", "team", *_CONVERSE),
    "pressure": ("simulator", "pressure", "--simulator", "gated", *_CONVERSE),
}
STORING_A_RUN = (
    *("scores", "embedded fit", "fit", "converse", "tasks", "transcripts", "backtest", "pressure"),
    *("audit", "taught audit", "swap"),
)
F68DE0E = Release(
    "f68de0e",
    _write_inputs_with_haggling,
    (*range(25), *haggling.NUMBERS),
    COMMANDS | _LATER_COMMANDS,
    nights=(haggling.EARLIER_NIGHT, scenario.FIRST_NIGHT),
    built_with=("teach", "taught score", "embedded score", *STORING_A_RUN, "check"),
    repeated=(*STORING_A_RUN, "teach", "taught score", "embedded score"),
    simulator_files={"gated": "converse.toml", "meaning": "meaning.toml"},
    draw_turns=haggling.draw_turns,
    runs=(
        *(
            ("nightly", 4),
            ("nightly", 4),
            ("scores", 0),
            ("fit", 3),
            ("fit", 4),
            ("converse", 0),
            ("tasks", 0),
        ),
        *(("transcripts", 0), ("backtest", 0), ("pressure", 0), ("audit", 4), ("audit", 4), ("swap", 4)),
    ),
)

RELEASES = (DFD7C80, F68DE0E)
