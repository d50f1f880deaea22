"""Look at a user's files, and draft settings for them."""

import json
import os
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from walkaway.errors import InputError
from walkaway.job import Job
from walkaway.logs.inputs import sources_in
from walkaway.logs.joins import ZoneNeeded
from walkaway.proposing.mapping import Proposal, propose
from walkaway.proposing.trial import Trial, examine, likeliest_offset, loaded_on_trial
from walkaway.reading.document import Document
from walkaway.reading.files import find_files
from walkaway.settings.root import Settings


@dataclass(frozen=True)
class Draft:
    text: str
    proposals: list[Proposal]
    trial: Trial | None
    obstacle: InputError | None  # why the files cannot be read under these settings yet


def draft_settings(job: Job, folder: Path) -> Draft:
    """`folder` is where the settings will stand; paths are written relative to it."""
    proposals: list[Proposal] = []
    ids: dict[str, set[str]] = {"conversation_id": set(), "customer_id": set()}
    with tempfile.TemporaryDirectory() as scratch:
        for _, source in sources_in(job.settings):
            first = find_files(str(source.path), Path(scratch))[0]
            proposals.append(propose(Document(first.name, first.local), source, ids))
            for name, values in ids.items():
                values |= proposals[-1].values(name)

    trial = obstacle = None
    try:
        trial = _try(job, proposals) if job.settings.logs else None
    except InputError as error:
        obstacle = error
    pages = Environment(
        loader=PackageLoader("walkaway.proposing", "."), undefined=StrictUndefined, trim_blocks=True
    )
    pages.filters |= {"toml": _toml, "relative": lambda path: _relative(path, folder)}
    text = pages.get_template("walkaway.toml.jinja").render(proposals=proposals, trial=trial)
    return Draft(text, proposals, trial, obstacle)


def _try(job: Job, proposals: list[Proposal]) -> Trial:
    while True:
        try:
            with loaded_on_trial(_with(job, proposals)) as store:
                unsure = [proposal for proposal in proposals if proposal.needs_timezone]
                if not unsure or not (hours := likeliest_offset(store, unsure[0].kind)):
                    return examine(store, _with(job, proposals))
            break
        except ZoneNeeded as needed:
            bare = [found for found in proposals if found.kind == needed.kind and not found.timezone]
            if not bare:
                raise
            for proposal in bare:
                proposal.timezone, proposal.needs_timezone = "UTC", True
    for proposal in unsure:
        proposal.timezone = f"Etc/GMT{-hours:+d}"  # these names have the sign reversed
    with loaded_on_trial(_with(job, proposals)) as store:
        return examine(store, _with(job, proposals))


def _with(job: Job, proposals: list[Proposal]) -> Job:
    kinds = ("logs", "payments", "profiles")
    entries = {kind: [found.entry() for found in proposals if found.kind == kind] for kind in kinds}
    return replace(job, settings=Settings.model_validate(entries))


def _toml(value: Any) -> str:
    """Names from the user's files stay text: JSON's escapes are TOML's too."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _relative(path: str, folder: Path) -> str:
    return path if "://" in path or not Path(path).is_relative_to(folder) else os.path.relpath(path, folder)
