"""Result files of tau-bench and tau2-bench."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from walkaway.core import limits
from walkaway.core.digest import digest
from walkaway.core.errors import InputError
from walkaway.core.settings.models import SECRET_NAME
from walkaway.ingestion.document import Document
from walkaway.ingestion.json_records import whole_json
from walkaway.ingestion.results.attempts import Attempt, Participant, ResultFile, is_success
from walkaway.ingestion.results.schemas import (
    Expected,
    Tau2File,
    Tau2Participant,
    Tau2Run,
    TauRun,
    as_turns,
    checked,
    spoken_turns,
)

SIMULATIONS_FOLDER = "simulations"
# The arguments that make a model another agent or simulator. Any other may be a key.
_BEHAVIOUR = ("temperature", "top_p", "reasoning_effort", "reasoning", "thinking", "verbosity")


def read_tau(document: Document, records: Sequence[tuple[int, Any]]) -> ResultFile:
    attempts, definitions, crashes = [], {}, 0
    for number, (line, record) in enumerate(records, 1):
        place = f"{document}, line {line}, run {number}"
        run = checked(TauRun, record, place)
        attempts.append(Attempt(run.task_id, run.trial, is_success(run.reward), place, as_turns(run.traj)))
        if isinstance(run.task, dict):
            definitions[run.task_id] = _definition(checked(Expected, run.task, f"{place}, info.task"))
        crashes += run.error is not None
    results = ResultFile(
        document.name, "tau-bench", len(records), attempts, Counter(), definitions=definitions
    )
    if crashes:
        results.notes.append(
            f"Runs that ended in an exception count as failures, as in tau-bench: {crashes:,}."
        )
    return results


def read_tau2(document: Document, record: dict[str, Any]) -> ResultFile:
    file = checked(Tau2File, record, document.name)
    attempts, ids = [], []
    left_out: Counter[str] = Counter()
    for place, simulation in _simulations(document, file):
        run = checked(Tau2Run, simulation, place)
        ids.append(run.id)
        if run.termination_reason == "infrastructure_error":
            left_out["infrastructure error"] += 1
        elif run.reward_info is None or run.reward_info.reward is None:
            left_out["no reward"] += 1
        else:
            turns = as_turns(run.messages) or spoken_turns(run.ticks)
            attempts.append(Attempt(run.task_id, run.trial, is_success(run.reward_info.reward), place, turns))
    if missing := {entry.id for entry in file.simulation_index or ()} - set(ids):
        raise InputError(
            f"{document}: its index lists {len(missing):,} runs that are not in the {SIMULATIONS_FOLDER} "
            "folder beside it."
        )
    results = ResultFile(
        name=document.name,
        form="tau2-bench",
        records=len(ids),
        attempts=attempts,
        left_out=left_out,
        agent=_participant(file.agent, file.policy),
        simulator=_participant(file.simulator),
        domain=file.domain,
        definitions={task.id: _definition(task.evaluation_criteria or Expected()) for task in file.tasks},
    )
    if unscored := set(results.definitions) - {attempt.task for attempt in attempts}:
        results.notes.append(
            f"{len(unscored):,} of its {len(results.definitions):,} tasks have no run to score."
        )
    return results


def _simulations(document: Document, file: Tau2File) -> Iterator[tuple[str, Any]]:
    if file.simulations:
        yield from ((f"{document}, run {number}", run) for number, run in enumerate(file.simulations, 1))
        return
    paths = (document.local.parent / SIMULATIONS_FOLDER).glob("[!.]*.json")
    for path in sorted(limits.at_most(paths, limits.RECORDS, document, "runs")):
        part = Document(str(path), path)
        yield part.name, whole_json(part)


def _participant(participant: Tau2Participant, policy: str | None = None) -> Participant:
    arguments = participant.llm_args or {}
    behaviour = [arguments.get(name) for name in _BEHAVIOUR]
    prompts = [
        participant.implementation,
        participant.global_simulation_guidelines,
        participant.persona_config,
        policy,
    ]
    address = str(arguments.get("api_base") or arguments.get("base_url") or "")
    # Behind one name, another server or another field of the request can mean another model.
    served = [
        re.sub(r"(?<=//)[^/]*@|[?#].*", "", address).rstrip("/"),
        _without_secrets(arguments.get("extra_body")),
    ]
    return Participant(participant.llm or None, digest(behaviour, prompts, *[served] * any(served)))


def _without_secrets(fields: Any) -> Any:
    if not isinstance(fields, dict):
        return fields
    return {
        name: _without_secrets(value) for name, value in fields.items() if not SECRET_NAME.search(name)
    } or None


def _definition(expected: Expected) -> str:
    """Not the user's instructions, which a change of simulator may reword."""
    actions = [(action.name, action.arguments or {}) for action in expected.actions or ()]
    return digest(expected.user_id, actions)
