"""The simulator's own faults in a transcript. The signs are narrow, and mostly English."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from walkaway.core.turns import Turn
from walkaway.ingestion.results.attempts import END_TOKEN, Attempt, trials_of
from walkaway.simulators.voice import is_agent_voice
from walkaway.stats.bootstrap import Estimate
from walkaway.stats.pass_rates import pass_hat_k

KINDS = ("early_stop", "empty_turn", "agent_voice")

_ACTS = (
    "book|rebook|cancel|change|update|modify|upgrade|downgrade|exchange|return|refund|charge|issue|process"
    "|complete|finali[sz]e|apply|add|remove|switch|submit|place"
)
_GO_AHEAD = re.compile(
    rf"""(?:^|\b(?:please|yes|sure|fine|ok|okay|alright|then|let's
              |you\ (?:can|may)|i(?:'d|\ would)\ like(?:\ you)?\ to)\W+)
            (?:go\ ahead|proceed|do\ (?:it|that|so))\b
      | \b(?:please|yes,)\ (?:confirm\ and\ )?(?:{_ACTS})\b
      | ^yes\W+please\ (?!keep|leave|note|let\ me)\w
      | \bi\ (?:authori[sz]e|approve)\b""",
    re.VERBOSE,
)
_YES = re.compile(
    r"(?:yes|yeah|yep|sure|confirmed|i confirm)\b(?!\W+(?:that(?:'s| is| will be) (?:all|it)|i'm all))"
)
# A transfer changes nothing that is graded, and tau2-bench's own rules have the user stop on it.
_NOTHING_TO_DO = re.compile(
    r"\b(?:transfer(?:s|red|ring)?|human agents?|supervisors?)\b"
    r"|\b(?:if|once|later)\b|(?:n't|\bnot|\bcannot)\b[^,;]*(?:proceed|go ahead)"
)
_ASKS_TO_ACT = re.compile(
    rf"\b(?:confirm|proceed|go ahead|(?:shall i|should i|me to) (?:{_ACTS}))\b[^.!]*\?|\(yes/no\)|please confirm"
)
_SERVING = re.compile(
    r"""\b(?:provide|give\ me|share|tell\ me|may\ i\ have)\ (?:me\ with\ )?your
            \ (?:user|order|reservation|booking)\ (?:id|number)
      | \bhow\ (?:can|may)\ i\ help\ you\b
      | \bi(?:'d\ be|\ would\ be|'m|\ am)\ (?:happy|glad)\ to\ (?:help|assist)\ you\ with\ (?:that|your)\b""",
    re.VERBOSE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+|, and (?=i\b)")


@dataclass(frozen=True)
class FaultyRun:
    task: str
    trial: str | None
    is_success: bool
    kinds: list[str]


@dataclass(frozen=True)
class Faults:
    transcripts: int  # runs in which the user's turns are recorded
    counts: dict[str, int]  # of runs, by kind
    runs: list[FaultyRun]
    tasks_without: int  # those that have a run with no fault
    pass_hat_1_without: Estimate | None


def count_faults(attempts: Sequence[Attempt]) -> Faults | None:
    """None if no transcript is recorded."""
    transcripts = sum(any(turn.speaker == "customer" for turn in attempt.turns) for attempt in attempts)
    if not transcripts:
        return None
    judged = [(attempt, faults_in(attempt.turns)) for attempt in attempts]
    faulty = [FaultyRun(run.task, run.trial, run.is_success, kinds) for run, kinds in judged if kinds]
    sound = trials_of(attempt for attempt, kinds in judged if not kinds)
    counts = {kind: sum(kind in run.kinds for run in faulty) for kind in KINDS}
    return Faults(transcripts, counts, faulty, len(sound), pass_hat_k(sound).get(1))


def faults_in(turns: Sequence[Turn]) -> list[str]:
    said = {place: turn.text for place, turn in enumerate(turns) if turn.speaker == "customer"}
    serves = (is_agent_voice(text, turns[:at]) or _SERVING.search(_folded(text)) for at, text in said.items())
    signs = _stops_early(turns), not all(map(str.strip, said.values())), any(serves)
    return [kind for kind, is_seen in zip(KINDS, signs, strict=True) if is_seen]


def _stops_early(turns: Sequence[Turn]) -> bool:
    """The harness ends on the token, so the agent never reads the words beside it."""
    if not turns or turns[-1].speaker != "customer" or not END_TOKEN.search(turns[-1].text):
        return False
    said = _sentences(END_TOKEN.sub("\n", turns[-1].text))
    if any(_GO_AHEAD.search(sentence) and not _NOTHING_TO_DO.search(sentence) for sentence in said):
        return True
    asked = _sentences(turns[-2].text)[-3:] if len(turns) > 1 else []
    is_awaited = any(_ASKS_TO_ACT.search(sentence) for sentence in asked)
    is_a_transfer = any("transfer" in sentence for sentence in (*asked, *said))
    return is_awaited and not is_a_transfer and any(map(_YES.match, said[:2]))


def _sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(_folded(text)) if (sentence := part.strip(" -*•"))]


def _folded(text: str) -> str:
    return text.lower().replace("’", "'")
