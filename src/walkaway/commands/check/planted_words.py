"""Faults planted in the words alone. Every reply keeps the real stage, so only the criteria on the words can tell."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from walkaway.core.settings.bounds import Criteria
from walkaway.criteria.verdict import Verdict, judge
from walkaway.engine.audit.frames import Evidence
from walkaway.perceivers.bundled_examples import read_examples
from walkaway.text.words import tokens_of

_RESAMPLES = 2000
_SALAD_WORDS = 9

# From the probes that the real customer answered, to a reply for each.
Wording = Callable[[pd.DataFrame, np.random.Generator], object]


@dataclass(frozen=True)
class PlantedWords:
    name: str
    verdict: Verdict
    caught_by: list[str]


def plant_words(evidence: Evidence, criteria: Criteria) -> list[PlantedWords]:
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
        for name, word in _WORDINGS.items()
    ]
    found = []
    for name, probes in (
        replace(evidence, pairs=pd.concat(planted)).probes(_WORDINGS, criteria, _RESAMPLES).items()
    ):
        judgement = judge(probes)
        failed = [criterion.name for criterion in judgement.criteria if criterion.status == "fail"]
        found.append(PlantedWords(name, judgement.verdict, failed))
    return found


def _canned(rows: pd.DataFrame, _: np.random.Generator) -> object:
    return rows.groupby("real_stage")["real_text"].transform("first")


def _salad(rows: pd.DataFrame, random: np.random.Generator) -> object:
    words = [word for text in rows["real_text"] for word in tokens_of(text)] or ["word"]
    return [
        " ".join(words[at] for at in picks)
        for picks in random.integers(len(words), size=(len(rows), _SALAD_WORDS))
    ]


def _from_elsewhere(rows: pd.DataFrame, random: np.random.Generator) -> object:
    shuffled = rows.sample(frac=1, random_state=random).groupby(["real_stage", "customer_turn"])["real_text"]
    return shuffled.transform(lambda texts: np.roll(texts.to_numpy(), 1))


def _foreign(rows: pd.DataFrame, random: np.random.Generator) -> object:
    _, examples = read_examples("ja" if rows["language"].mode()[0] == "en" else "en")
    return [examples[at].text for at in random.integers(len(examples), size=len(rows))]


def _echo(rows: pd.DataFrame, _: np.random.Generator) -> pd.Series:
    return rows["prefix"].map(lambda prefix: json.loads(prefix)[-1]["text"])


_WORDINGS: dict[str, Wording] = {
    "the real replies": lambda rows, _: rows["real_text"],
    "five canned lines": _canned,
    "word salad": _salad,
    "a real reply from another conversation, at the same turn": _from_elsewhere,
    "the wrong language": _foreign,
    "an echo of the agent": _echo,
    "the agent's lines from other conversations": lambda rows, random: random.permutation(
        _echo(rows, random)
    ),
}
