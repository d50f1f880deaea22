"""The files and query results that the settings name."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from walkaway.core.settings.root import Settings
from walkaway.core.settings.sources import AnySource
from walkaway.ingestion.files import InputFile, find_files
from walkaway.ingestion.query import pull, query_name
from walkaway.store.database import Store

_MISSING = "missing_sources"


@dataclass(frozen=True)
class NamedFile:
    precedence: int
    source: AnySource
    file: InputFile


def sources_in(settings: Settings) -> Iterator[tuple[int, AnySource]]:
    """Each with its precedence. Payments come last, since how they join depends on the logs and profiles."""
    kinds: tuple[Sequence[AnySource], ...] = (settings.logs, settings.profiles, settings.payments)
    for entries in kinds:
        for place, source in enumerate(entries):
            yield 0 if source.is_from_caller else place, source


def require_files(settings: Settings) -> None:
    """Fail early on a mistyped local path."""
    for _, source in sources_in(settings):
        if source.path and "://" not in source.path:
            find_files(source.path, Path(), source.kind)


@contextmanager
def scratch_folder(workspace: Path) -> Iterator[Path]:
    """For downloads and query results. It is inside the workspace, since they hold customers' text."""
    folder = workspace / "incoming"
    folder.mkdir(mode=0o700, exist_ok=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def named_files(
    store: Store, settings: Settings, scratch: Path, is_gathering: bool, passed_over: list[str]
) -> Iterator[NamedFile]:
    """Use it inside the load's transaction, so that a cursor moves only with the rows that it stands for."""
    # Files may have been rotated away since an earlier night. That raises an alert, and stops nothing.
    may_be_missing = is_gathering and bool(store.value("select count(*) from sources where is_history"))
    missing = []
    for precedence, source in sources_in(settings):
        if source.path:
            files = find_files(source.path, scratch, source.kind, may_be_missing, passed_over)
            missing += [] if files else [f"[[{source.kind}]] {source.path}"]
            yield from (NamedFile(precedence, source, file) for file in files)
        elif is_gathering and source.cursor:
            # A new mapping sets the history aside, so it starts from the beginning.
            fact = f"cursor {query_name(source)} {source.mapping_hash(settings.outcomes.paid_after_chat)}"
            file, next_since = pull(source, scratch, json.loads(store.fact(fact) or "null"))
            store.set_fact(fact, json.dumps(next_since))
            yield NamedFile(precedence, source, file)
        else:
            file, _ = pull(source, scratch)
            yield NamedFile(precedence, source, file)
    if is_gathering:
        store.set_fact(_MISSING, json.dumps(missing))


def missing_sources(store: Store) -> list[str]:
    """The entries whose path matched nothing on the latest night."""
    return list(json.loads(store.fact(_MISSING) or "[]"))
