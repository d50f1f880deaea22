"""Faults planted in the words alone. Every reply keeps the real stage, so only the criteria on the words can tell."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from walkaway.core.settings.bounds import CRITERIA, Criteria
from walkaway.criteria.criterion import Wording
from walkaway.criteria.named import blaming
from walkaway.criteria.verdict import Verdict, judge
from walkaway.engine.audit.frames import Evidence

_RESAMPLES = 2000
# The faults share one stream of random numbers. Any others follow these, so that a run's verdicts stay.
_FIRST = (
    "the real replies",
    "five canned lines",
    "word salad",
    "a real reply from another conversation, at the same turn",
    "the wrong language",
)


@dataclass(frozen=True)
class PlantedWords:
    name: str
    verdict: Verdict
    caught_by: list[str]


def plant_words(evidence: Evidence, criteria: Criteria) -> list[PlantedWords]:
    wordings: dict[str, Wording] = {_FIRST[0]: lambda rows, _: rows["real_text"]}
    for name in dict(criteria):
        wordings |= {title: blaming(name)(word) for title, word in CRITERIA[name].planted.items()}
    wordings = {title: wordings[title] for title in (*_FIRST, *wordings)}
    real = evidence.pairs.drop_duplicates("probe_id")
    answered = real.dropna(subset=["real_text", "real_stage"])
    random = np.random.default_rng(evidence.seed)
    planted = [
        real.assign(
            simulator=name,
            simulated_text=pd.Series(word(answered, random), answered.index, dtype="str"),
            simulated_stage=real["real_stage"],
            has_left=real["is_exit"],
            is_paying=None,
            lost_reason=None,
        )
        for name, word in wordings.items()
    ]
    found = []
    evidence = replace(evidence, pairs=pd.concat(planted))
    for name, probes in evidence.probes(wordings, criteria, _RESAMPLES).items():
        judgement = judge(probes)
        failed = [criterion.name for criterion in judgement.criteria if criterion.status == "fail"]
        found.append(PlantedWords(name, judgement.verdict, failed))
    return found
