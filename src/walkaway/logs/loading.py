"""Decide which files make up a command's input, and load those that are new or changed."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Literal

from walkaway.clock import now
from walkaway.digest import digest
from walkaway.errors import InputError
from walkaway.job import Job
from walkaway.logs.columns import AnySource
from walkaway.logs.customer_keys import install_macros
from walkaway.logs.files import InputFile, find_files
from walkaway.logs.joins import verify_joins
from walkaway.logs.staging import load_file
from walkaway.settings.root import Settings
from walkaway.store.database import Store

# "named": exactly the files given, as an audit wants. "add": those and all that were added before.
Scope = Literal["named", "add"]


def input_files(settings: Settings) -> Iterator[tuple[str, int, AnySource, InputFile]]:
    """Each file with its kind, its entry's place in the settings, and that entry."""
    for kind in ("logs", "payments", "profiles"):
        for precedence, source in enumerate(getattr(settings, kind)):
            for file in find_files(source.path):
                yield kind, precedence, source, file


def load_inputs(store: Store, job: Job, scope: Scope) -> int:
    """Store all of the input or none of it. Returns how many files had to be read."""
    install_macros(store, job.workspace)
    with store.transaction():
        known = store.value("select count(*) from sources")
        example_ids: dict[str, str] = {}
        named = [_load_if_changed(store, job, *found, example_ids) for found in input_files(job.settings)]
        store.run(
            "ingest/choose_sources", named=named, adds=scope == "add", names_logs=bool(job.settings.logs)
        )
        if not store.value("select count(*) from sources where is_active and kind = 'logs'"):
            raise InputError(
                "No logs to read. Name a file on the command line, or under [[logs]] in the settings."
            )
        verify_joins(store, example_ids)
        return int(store.value("select count(*) from sources") - known)


def _load_if_changed(
    store: Store,
    job: Job,
    kind: str,
    precedence: int,
    source: AnySource,
    file: InputFile,
    example_ids: dict[str, str],
) -> int:
    outcomes = job.settings.outcomes
    mapping_hash = digest(
        source.model_dump(exclude={"path"}, exclude_defaults=True), outcomes.paid_after_chat
    )
    same_file = "select max(source_id) from sources where kind = ? and path = ? and mapping_hash = ?"
    identity = (kind, str(file.path), mapping_hash)
    try:
        source_id: int | None = store.value(f"{same_file} and file_stamp = ?", *identity, file.stamp)
        if source_id is None:
            content_hash = file.content_hash()
            source_id = store.value(f"{same_file} and content_hash = ?", *identity, content_hash)
        if source_id is None:
            source_id = int(store.fact("last_source_id") or 0) + 1
            store.set_fact("last_source_id", str(source_id))
            loaded = asdict(load_file(store, source_id, file.path, source, outcomes))
            if example := loaded.pop("example_customer_id"):
                example_ids[kind] = example
            row = dict(zip(("kind", "path", "mapping_hash"), identity, strict=True))
            flags = dict.fromkeys(("is_kept", "is_active", "is_derived", "is_checked"), False)
            stamps = {"file_stamp": file.stamp, "written_at": file.written_at, "loaded_at": now()}
            entry = {"source_id": source_id, "precedence": precedence}
            store.insert(
                "sources", [{**row, **entry, "content_hash": content_hash, **stamps, **loaded, **flags}]
            )
    except OSError as error:
        raise InputError(f"{file.path}: cannot be read: {error.strerror}") from None
    store.run(
        "ingest/touch_source",
        source_id=source_id,
        precedence=precedence,
        file_stamp=file.stamp,
        written_at=file.written_at,
    )
    return source_id
