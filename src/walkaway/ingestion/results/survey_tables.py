"""Plain tables: runs with people, and survey answers."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from walkaway.core import limits
from walkaway.core.errors import InputError
from walkaway.core.turns import Turn
from walkaway.ingestion.column_names import bare, plain
from walkaway.ingestion.document import Document
from walkaway.ingestion.results.attempts import (
    PEOPLE,
    Attempt,
    Participant,
    ResultFile,
    as_id,
    as_name,
    is_success,
)
from walkaway.ingestion.results.schemas import Transcript, as_turns, checked
from walkaway.ingestion.rows import Table, as_records
from walkaway.ingestion.vocabulary import FALSE, TRUE

_NAMES = {
    "task": "task taskid",
    "trial": "trial trialid",
    "success": "success succeeded issuccess passed",
    "reward": "reward",
    "group": "group",
    "person": "person personid participant participantid",
    "messages": "messages",
}
_COLUMNS = {name: standard for standard, names in _NAMES.items() for name in names.split()}
_SURVEY = "survey"
_ANSWERS = {
    **dict.fromkeys([*TRUE, "pass", "passed", "success"], True),
    **dict.fromkeys([*FALSE, "fail", "failed", "failure"], False),
}
_UNANSWERED = ("na", "n/a", "#n/a", "nan", "null")
_SCALE = re.compile(r"\(\s*(\d+)\s*(?:-|–|\.\.|to)\s*(\d+)\s*\)$")

Row = tuple[str, dict[str, str], dict[str, float]]  # its place, its standard cells and its survey


def is_column(title: str) -> bool:
    return bare(title) in _COLUMNS or bare(title).startswith(_SURVEY)


def read_runs(document: Document, table: Table) -> ResultFile:
    if not {"success", "reward"} & {_COLUMNS.get(bare(title)) for title in table.header}:
        raise InputError(
            f"{document}, line {table.header_line}: neither a tau-bench or tau2-bench result, nor a table "
            "with the columns task, trial, success and group."
        )
    attempts = []
    left_out: Counter[str] = Counter()
    rows = list(_rows(document, table))
    # "Kenya" and "kenya" are one group.
    groups = {
        as_name(group).casefold(): as_name(group)
        for _, cells, _ in rows[::-1]
        if (group := cells.get("group"))
    }
    for place, cells, survey in rows:
        if (has_won := _outcome(cells, place)) is None:
            left_out["no outcome"] += 1
            continue
        task, trial, person = (as_id(cells.get(name, "")) for name in ("task", "trial", "person"))
        group = groups.get(as_name(cells.get("group", "")).casefold())
        turns = _turns(cells.get("messages"), place)
        attempts.append(Attempt(task, trial or None, has_won, place, turns, group, person or None, survey))
    return ResultFile(
        document.name, "table", len(rows), attempts, left_out, simulator=Participant(given_name=PEOPLE)
    )


def add_surveys(file: ResultFile, document: Document, table: Table) -> None:
    """Each row is about one of the file's runs."""
    places: dict[tuple[str, str | None], list[int]] = {}
    for number, attempt in enumerate(file.attempts):
        for key in {(attempt.task, attempt.trial), (attempt.task, None)}:
            places.setdefault(key, []).append(number)
    unmatched, rows = 0, list(_rows(document, table))
    if not any(survey for *_, survey in rows):
        raise InputError(f"{document}: no answer in any column named survey_ITEM.")
    for place, cells, survey in rows:
        numbers = places.get((as_id(cells["task"]), as_id(cells.get("trial", "")) or None), [])
        if len(numbers) > 1:
            raise InputError(
                f"{place}: {file.name} has {len(numbers)} such runs. Say which, in a trial column."
            )
        if not numbers:
            unmatched += 1
        elif file.attempts[numbers[0]].survey:
            raise InputError(f"{place}: this run already has a survey.")
        else:
            file.attempts[numbers[0]] = replace(file.attempts[numbers[0]], survey=survey)
    if unmatched:
        file.notes.append(
            f"{unmatched:,} of the {len(rows):,} surveys in {document} are about no run scored here."
        )


def _rows(document: Document, table: Table) -> Iterator[Row]:
    header = f"{document}, line {table.header_line}"
    names = [_COLUMNS.get(bare(title), bare(title)) for title in table.header if is_column(title)]
    if "task" not in names:
        raise InputError(f"{header}: no column is named task.")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{header}: two columns stand for {repeated[0]}. Rename one.")
    for line, record in limits.at_most(as_records(document, table), limits.RECORDS, document, "rows"):
        place = f"{document}, line {line}"
        filled = {title: cell.strip() for title, cell in record.items() if cell and cell.strip()}
        cells = {_COLUMNS[bare(title)]: cell for title, cell in filled.items() if bare(title) in _COLUMNS}
        if "task" not in cells:
            raise InputError(f"{place}: the task is empty.")
        survey = {
            bare(title).removeprefix(_SURVEY): _scaled(title, cell, place)
            for title, cell in filled.items()
            if bare(title).startswith(_SURVEY) and cell.lower() not in _UNANSWERED
        }
        yield place, cells, survey


def _outcome(cells: dict[str, str], place: str) -> bool | None:
    if "success" in cells:
        if (answer := _ANSWERS.get(as_id(cells["success"]).casefold())) is None:
            raise InputError(f"{place}: success must be 1 or 0, true or false, or yes or no.")
        return answer
    return is_success(_number(cells["reward"], f"{place}: reward")) if "reward" in cells else None


def _scaled(title: str, cell: str, place: str) -> float:
    scale = _SCALE.search(plain(title.replace("-", "–")))
    low, high = map(int, scale.groups()) if scale else (0, 1)
    answer = _number(cell, f"{place}: {title}")
    if not low <= answer <= high or low == high:
        raise InputError(
            f"{place}: {title} must be from {low} to {high}. State another scale in its name: survey_ITEM (1-5)."
        )
    return (answer - low) / (high - low)


def _number(cell: str, what: str) -> float:
    text = as_name(cell).replace(",", ".")
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", text):
        raise InputError(f"{what} must be a number.")
    return float(text)


def _turns(cell: str | None, place: str) -> tuple[Turn, ...]:
    try:
        messages = json.loads(cell or "[]")
    except (ValueError, RecursionError):
        raise InputError(f"{place}: messages must be a JSON list of objects with role and content.") from None
    return as_turns(checked(Transcript, {"messages": messages}, place).messages)
