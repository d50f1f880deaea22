"""Turn a job into that of `walkaway simulator converse`."""

from pathlib import Path

from walkaway.core.errors import InputError
from walkaway.core.job import Job


def prepare_converse(job: Job, transcripts: Path | None) -> Job:
    if not job.settings.agents:
        raise InputError(
            "Name your agent in the settings: an [agents.NAME] entry with a model or a callable."
        )
    if transcripts and (transcripts.exists() or not transcripts.parent.is_dir()):
        raise InputError(f"--transcripts: {transcripts} must be a new file in a folder that exists.")
    return job.with_settings(second_perceiver=None)
