"""Turn a job into that of `walkaway simulator converse`, or of `walkaway audit --transcripts`."""

from dataclasses import dataclass
from pathlib import Path

from walkaway.commands.converse.episodes import Episode
from walkaway.commands.converse.transcripts import read_transcripts
from walkaway.core.errors import InputError
from walkaway.core.job import Job


@dataclass(frozen=True, kw_only=True)
class TranscriptsJob(Job):
    episodes: list[Episode]


def prepare_transcripts(job: Job, paths: list[str]) -> TranscriptsJob:
    """No simulator of the settings plays, so none needs its key or its weights."""
    return TranscriptsJob(
        **vars(job.with_settings(simulators={}, second_perceiver=None)), episodes=read_transcripts(paths)
    )


def prepare_converse(job: Job, transcripts: Path | None) -> Job:
    if not job.settings.agents:
        raise InputError(
            "Name your agent in the settings: an [agents.NAME] entry with a model or a callable."
        )
    if transcripts and (transcripts.exists() or not transcripts.parent.is_dir()):
        raise InputError(f"--transcripts: {transcripts} must be a new file in a folder that exists.")
    return job.with_settings(second_perceiver=None)
