"""From the command's arguments to the files that they name, read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from walkaway.core import limits
from walkaway.core.errors import InputError
from walkaway.ingestion.column_names import bare
from walkaway.ingestion.document import Document
from walkaway.ingestion.files import find_files
from walkaway.ingestion.json_records import counted_records, is_json, whole_json
from walkaway.ingestion.reader import read_table
from walkaway.ingestion.results.attempts import ResultFile, as_name
from walkaway.ingestion.results.survey_tables import add_surveys, is_column, read_runs
from walkaway.ingestion.results.tau import SIMULATIONS_FOLDER, read_tau, read_tau2

_INDEX_FILE = "results.json"


def load_results(
    paths: Sequence[str],
    agents: Sequence[str] = (),
    simulators: Sequence[str] = (),
    surveys: Sequence[str] = (),
) -> list[ResultFile]:
    """The last three hold `FILE=VALUE` entries. A name with no file is for each file that records none."""
    documents = {document.local.resolve(): document for path in paths for document in _documents(path)}
    survey_tables = [entry.partition("=")[2] for entry in surveys]
    for table in filter(None, survey_tables):
        documents.pop(Path(table).expanduser().resolve(), None)  # it may lie in a folder that was named
    files = {path: _read(document) for path, document in documents.items()}
    for flag, entries in (("agent", agents), ("simulator", simulators)):
        for entry in entries:
            _give_name(files, flag, entry)
    for entry, table in zip(surveys, survey_tables, strict=True):
        if not table:
            raise InputError("--survey takes FILE=TABLE: a result file, and the table of its runs' surveys.")
        for document in _documents(table):
            document.verify_size()
            add_surveys(_file_named(files, "survey", entry), document, read_table(document, is_column))
    return list(files.values())


def _documents(argument: str) -> Iterator[Document]:
    if "://" in argument:
        raise InputError("Result files are read from this machine. Download them first.")
    named = Path(argument).expanduser()
    if named.name == SIMULATIONS_FOLDER and (named.parent / _INDEX_FILE).is_file():
        named = named.parent
    if (named / _INDEX_FILE).is_file():
        named /= _INDEX_FILE
    if named.is_file():
        yield Document(str(named) if named != Path(argument) else argument, named)
        return
    paths = [file.local for file in find_files(str(named), Path())]
    run_folders = {path.parent for path in paths if path.name == _INDEX_FILE}
    for path in paths:
        # A tau2 run keeps its simulations, logs and audio below its index.
        if run_folders.isdisjoint(path.parents[1:]) or path.name == _INDEX_FILE:
            is_below = named.is_dir() and path.is_relative_to(named.resolve())
            yield Document(str(named / path.relative_to(named.resolve()) if is_below else path), path)


def _read(document: Document) -> ResultFile:
    document.verify_size()
    if is_json(document):
        whole = _whole(document) if document.opening.lstrip().startswith("{") else None
        if isinstance(whole, dict) and {"simulations", "simulation_index", "tasks"} & whole.keys():
            return read_tau2(document, whole)
        records = list(counted_records(document, limits.RECORDS, "runs"))
        if not records or _is_tau(records[0][1]):
            return read_tau(document, records)
    return read_runs(document, read_table(document, is_column))


def _whole(document: Document) -> Any:
    """A tau2 result is one document, so its runs are counted as the parser meets them."""
    runs = limits.at_most(count(), limits.RECORDS, document, "runs")

    def counted(fields: dict[str, Any]) -> dict[str, Any]:
        if "task_id" in fields and fields.keys() & {"messages", "ticks", "reward_info"}:
            next(runs)
        return fields

    return whole_json(document, may_go_on=True, object_hook=counted)


def _is_tau(record: Any) -> bool:
    if not isinstance(record, dict):
        return False
    is_table = {"success", "group"} & set(map(bare, record))
    return "traj" in record or ({"task_id", "reward"} <= record.keys() and not is_table)


def _give_name(files: dict[Path, ResultFile], flag: str, entry: str) -> None:
    name = as_name(entry.partition("=")[2] if "=" in entry else entry)
    if not name:
        raise InputError(f"--{flag} {entry}: the name is empty.")
    if "=" in entry:
        chosen = [_file_named(files, flag, entry)]
    else:
        participants = [(file, getattr(file, flag)) for file in files.values()]
        chosen = [
            file for file, participant in participants if not (participant.model or participant.given_name)
        ]
        if not chosen:
            raise InputError(
                f"--{flag} {entry}: every file has its {flag} already. To rename one, give FILE=NAME."
            )
    for file in chosen:
        setattr(file, flag, replace(getattr(file, flag), given_name=name))


def _file_named(files: dict[Path, ResultFile], flag: str, entry: str) -> ResultFile:
    """By its path or its folder's, else by its name alone."""
    given = entry.partition("=")[0]
    named = Path(given).expanduser().resolve()
    matches = [file for path, file in files.items() if path in (named, named / _INDEX_FILE)] or [
        file for path, file in files.items() if given in (path.name, path.stem, short_name(file.name))
    ]
    if len(matches) != 1:
        raise InputError(
            f"--{flag}: {given} must name exactly one of the result files, and names {len(matches)}."
        )
    return matches[0]


def short_name(name: str) -> str:
    """Every run in the folder format has the same file name."""
    path = Path(name)
    return path.resolve().parent.name if path.name == _INDEX_FILE else path.stem
