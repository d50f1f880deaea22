"""One simulator against the people who met the same agent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from walkaway.ingestion.language import detect_language
from walkaway.stats.calibration import Calibration, calibrate, difficulty_bins
from walkaway.stats.group_gaps import GroupGap, compare_groups
from walkaway.stats.pass_rates import Trials, shared_tasks
from walkaway.stats.style import Features, Style, score_style
from walkaway.stats.style_features import conversation_features
from walkaway.stats.usi import SurveyItem, Usi, compare_surveys, survey_score, user_sim_index
from walkaway.workflows.scores.attempts import END_TOKEN, Attempt, trials_of


@dataclass(frozen=True)
class AgainstPeople:
    agent: str
    simulator: str
    calibration: Calibration
    unmatched_human_runs: int  # on tasks that the simulator did not play
    tasks_binned_by_own_runs: int  # for want of other runs
    groups: dict[str, Calibration]
    group_test: GroupGap
    usi: Usi
    style: Style
    survey: list[SurveyItem]


def compare_with_people(
    agent: str,
    simulator: str,
    simulated: Sequence[Attempt],
    human: Sequence[Attempt],
    others: Sequence[Trials],
) -> AgainstPeople | None:
    """`others` are the benchmark's other simulated runs. None if the two sides share no task."""
    own, theirs = trials_of(simulated), trials_of(human)
    if not (tasks := shared_tasks(theirs, own)):
        return None
    bins = difficulty_bins(tasks, others, [own, theirs])
    calibration = calibrate(own, theirs, bins)
    matched, simulated = ([found for found in side if found.task in bins] for side in (human, simulated))
    names = sorted({found.group for found in matched if found.group})
    runs = pd.DataFrame(
        {
            "task": found.task,
            "bin": bins[found.task],
            "group": found.group,
            "person": found.person,
            "error": np.mean(own[found.task]) - found.is_success,
        }
        for found in matched
    )
    style = score_style(list(_features(matched)), list(_features(simulated)))
    survey = compare_surveys(_surveys(matched), _surveys(simulated))
    dimensions = {dimension.name: dimension.score for dimension in style.dimensions}
    return AgainstPeople(
        agent=agent,
        simulator=simulator,
        calibration=calibration,
        unmatched_human_runs=len(human) - len(matched),
        tasks_binned_by_own_runs=sum(all(task not in other for other in others) for task in tasks),
        groups={
            name: calibrate(own, trials_of(a for a in matched if a.group == name), bins) for name in names
        },
        group_test=compare_groups(runs),
        usi=user_sim_index(dimensions, survey_score(survey), calibration.error),
        style=style,
        survey=survey,
    )


def _features(attempts: Sequence[Attempt]) -> Iterator[Features]:
    for found in attempts:
        texts = [END_TOKEN.sub("", turn.text).strip() for turn in found.turns if turn.speaker == "customer"]
        if any(texts):
            # With the agent's words, since a terse person alone is too little to tell the language by.
            language = detect_language(" ".join([*texts, *(turn.text for turn in found.turns)]))
            yield conversation_features([text for text in texts if text], language, is_whole=True)


def _surveys(attempts: Sequence[Attempt]) -> pd.DataFrame:
    return pd.DataFrame([dict(found.survey) for found in attempts], index=[found.task for found in attempts])
