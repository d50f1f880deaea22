"""Look at a user's files, and draft settings for them."""

import json
import os
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from walkaway.commands.init.preview import Preview, examine, likeliest_offset, loaded_for_preview
from walkaway.commands.init.proposal import Proposal, propose
from walkaway.commands.init.sides import FILES_LOOKED_AT, guess_sides
from walkaway.core.errors import InputError
from walkaway.core.job import Job
from walkaway.core.settings.root import Settings
from walkaway.core.settings.sources import LogSource
from walkaway.ingestion.document import Document
from walkaway.ingestion.files import find_files
from walkaway.ingestion.inputs import sources_in
from walkaway.ingestion.joins import TimesNeeded, ZoneNeeded


@dataclass(frozen=True)
class Draft:
    text: str
    proposals: list[Proposal]
    preview: Preview | None
    obstacle: InputError | None  # why the files cannot be read under these settings yet
    lacks_times: bool  # of messages, so that the preview has to assume paid_after_chat


def draft_settings(job: Job, folder: Path) -> Draft:
    """`folder` is where the settings will stand; paths are written relative to it."""
    proposals: list[Proposal] = []
    ids: dict[str, set[str]] = {"conversation_id": set(), "customer_id": set()}
    with tempfile.TemporaryDirectory() as scratch:
        for _, source in sources_in(job.settings):
            files = find_files(str(source.path), Path(scratch), source.kind)[:FILES_LOOKED_AT]
            documents = [Document(file.name, file.local) for file in files]
            proposals.append(proposal := propose(documents[0], source, ids))
            if isinstance(source, LogSource):
                proposal.sides = guess_sides(documents, LogSource.model_validate(proposal.entry()))
            for name, values in ids.items():
                values |= proposal.values(name)

    preview, obstacle, lacks_times = None, None, False
    try:
        try:
            preview = _try(job, proposals) if job.settings.logs else None
        except TimesNeeded:
            lacks_times, settings = True, Settings.model_validate({"outcomes": {"paid_after_chat": True}})
            preview = _try(replace(job, settings=settings), proposals)
    except InputError as error:
        obstacle = error
    pages = Environment(
        loader=PackageLoader("walkaway.commands.init", "."), undefined=StrictUndefined, trim_blocks=True
    )
    pages.filters |= {"toml": _toml, "relative": lambda path: _relative(path, folder)}
    text = pages.get_template("walkaway.toml.jinja").render(
        proposals=proposals, preview=preview, lacks_times=lacks_times
    )
    return Draft(text, proposals, preview, obstacle, lacks_times)


def _try(job: Job, proposals: list[Proposal]) -> Preview:
    """Times that turn out to need a zone are tried as UTC, and then in the zone that fits the payments best."""
    tried = _with(job, proposals)
    try:
        with loaded_for_preview(tried) as store:
            unsure = [entry for entry in proposals if entry.needs_timezone and entry.timezone == "UTC"]
            if not unsure or not (hours := likeliest_offset(store, unsure[0].kind)):
                return examine(store, tried)
        zone = f"Etc/GMT{-hours:+d}"  # these names have the sign reversed
    except ZoneNeeded as needed:
        unsure, zone = (
            [entry for entry in proposals if entry.kind == needed.kind and not entry.timezone],
            "UTC",
        )
        if not unsure:
            raise
    for proposal in unsure:
        proposal.timezone, proposal.needs_timezone = zone, True
    return _try(job, proposals)


def _with(job: Job, proposals: list[Proposal]) -> Job:
    kinds = ("logs", "payments", "profiles")
    entries = {kind: [proposal.entry() for proposal in proposals if proposal.kind == kind] for kind in kinds}
    return replace(job, settings=Settings.model_validate({**entries, "outcomes": job.settings.outcomes}))


def _toml(value: Any) -> str:
    """Names from the user's files stay text: JSON's escapes are TOML's too."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _relative(path: str, folder: Path) -> str:
    return path if "://" in path or not Path(path).is_relative_to(folder) else os.path.relpath(path, folder)
