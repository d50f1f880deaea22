"""Score the words of both sides of each probe, as columns for the criteria to read."""

import json

import pandas as pd

from walkaway.stats.bootstrap import clusters_of
from walkaway.stats.predictor import assign_folds
from walkaway.stats.words.detection import detection_scores
from walkaway.stats.words.relevance import relevance_scores
from walkaway.stats.words.variety import variety_scores
from walkaway.stats.words.voice import Voices
from walkaway.text.language import UNDETERMINED, detect_language
from walkaway.text.terms import Embed


class WordScorer:
    """It learns from the real side, which all simulators share."""

    def __init__(self, frame: pd.DataFrame, embed: Embed | None, seed: int) -> None:
        self._embed = embed
        real = frame.dropna(subset="real_text")
        real = real.assign(
            cluster=clusters_of(real),
            fold=assign_folds(real, seed),
            turns=[[turn["text"] for turn in json.loads(prefix)] for prefix in real["prefix"]],
        )
        real["agent_turn"] = [turns[-1] for turns in real["turns"]]
        self._real = real.sample(frac=1, random_state=seed % 2**32).set_index("probe_id")
        self._voices = Voices(self._real) if len(real) else None

    def scored(self, frame: pd.DataFrame) -> pd.DataFrame:
        """With `real_NAME` and `simulated_NAME` for each criterion, from 0 for a bad reply to 1 for a good one."""
        said = frame[frame["is_paired"]].set_index("probe_id")["simulated_text"]
        replies = self._real.assign(simulated_text=said).dropna(subset="simulated_text")
        if replies.empty or not self._voices:
            return frame
        scores = {"is_detected": detection_scores(replies)}
        for side in ("real", "simulated"):
            texts = replies[f"{side}_text"].astype(object)
            scores[f"{side}_variety"] = variety_scores(replies, texts)
            scores[f"{side}_language"] = _language_scores(replies, texts)
            # Any sentence in another language would pass for word salad.
            scores[f"{side}_fault"] = self._voices.faults(replies, texts).mask(
                scores[f"{side}_language"] == 0, ""
            )
            scores[f"{side}_voice"] = 1.0 * (scores[f"{side}_fault"] == "")
            if self._embed:
                scores[f"{side}_relevance"] = relevance_scores(replies, texts, self._embed)
        return frame.join(pd.DataFrame(scores), on="probe_id")


def _language_scores(replies: pd.DataFrame, texts: pd.Series) -> pd.Series:
    """A reply too short to tell counts as right."""
    spoken = texts.map(detect_language)
    is_right = (spoken == replies["language"]) | (spoken == UNDETERMINED)
    return (1.0 * is_right).mask(replies["language"] == UNDETERMINED)
