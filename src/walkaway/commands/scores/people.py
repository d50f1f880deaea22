"""One simulator against the people who met the same agent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from walkaway.ingestion.results.attempts import END_TOKEN, Attempt, trials_of
from walkaway.stats.calibration import Calibration, calibrate, difficulty_bins
from walkaway.stats.group_gaps import GroupGap, compare_groups
from walkaway.stats.pass_rates import Trials, shared_tasks
from walkaway.stats.style import Features, Style, score_style
from walkaway.stats.style_features import conversation_features
from walkaway.stats.usi import SurveyItem, Usi, compare_surveys, survey_score, user_sim_index
from walkaway.text.language import detect_language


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
    simulated_trials, human_trials = trials_of(simulated), trials_of(human)
    if not (tasks := shared_tasks(human_trials, simulated_trials)):
        return None
    bins = difficulty_bins(tasks, others, [simulated_trials, human_trials])
    calibration = calibrate(simulated_trials, human_trials, bins)
    matched, simulated = (
        [attempt for attempt in side if attempt.task in bins] for side in (human, simulated)
    )
    names = sorted({attempt.group for attempt in matched if attempt.group})
    runs = pd.DataFrame(
        {
            "task": attempt.task,
            "bin": bins[attempt.task],
            "group": attempt.group,
            "person": attempt.person,
            "error": np.mean(simulated_trials[attempt.task]) - attempt.is_success,
        }
        for attempt in matched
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
            name: calibrate(simulated_trials, trials_of(run for run in matched if run.group == name), bins)
            for name in names
        },
        group_test=compare_groups(runs),
        usi=user_sim_index(dimensions, survey_score(survey), calibration.error),
        style=style,
        survey=survey,
    )


def _features(attempts: Sequence[Attempt]) -> Iterator[Features]:
    for attempt in attempts:
        texts = [END_TOKEN.sub("", turn.text).strip() for turn in attempt.turns if turn.speaker == "customer"]
        if any(texts):
            # With the agent's words, since a terse person alone is too little to tell the language by.
            language = detect_language(" ".join([*texts, *(turn.text for turn in attempt.turns)]))
            yield conversation_features([text for text in texts if text], language, is_whole=True)


def _surveys(attempts: Sequence[Attempt]) -> pd.DataFrame:
    return pd.DataFrame(
        [dict(attempt.survey) for attempt in attempts], index=[attempt.task for attempt in attempts]
    )
