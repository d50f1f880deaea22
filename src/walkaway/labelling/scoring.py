"""Score the configured perceiver against people's labels, and keep the outcome for later audits."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from walkaway.cast import Models
from walkaway.errors import RunError
from walkaway.labelling.sheets import GivenLabel
from walkaway.labelling.stored import perceiver_key, replace_labels, stored_agreement
from walkaway.labelling.turns import LabelledTurn, find_turns
from walkaway.models.dispatch import Batch
from walkaway.models.usage import CallCounts
from walkaway.perceivers.perceiver import Perceiver
from walkaway.probes.perceiving import Reader
from walkaway.probes.sampled import require_known_languages
from walkaway.report import instrument
from walkaway.report.page import render
from walkaway.session import Session
from walkaway.stats.labellers import PeopleAgreement
from walkaway.store.database import Store
from walkaway.store.runs import read_provenance
from walkaway.store.workspace import write_whole


@dataclass(frozen=True, kw_only=True)
class ScoreResult(PeopleAgreement):
    perceiver: str
    report: str
    calls: CallCounts
    notes: list[str]


def score_perceiver(session: Session, labels: Sequence[GivenLabel]) -> ScoreResult:
    store = session.store
    perceiver = Models(session.settings).perceiver(session.settings.perceiver)
    named = find_turns(store, session.settings, labels)
    turns = {turn.turn_id: turn for turn in named.values()}
    languages = {turn.conversation_id: turn.language for turn in turns.values()}
    require_known_languages(Counter(languages.values()), perceiver.languages)
    perceived = _perceive(session, perceiver, turns)
    if not any(perceived.values()):
        raise RunError("The perceiver gave no stage for any of the labelled turns, so nothing was stored.")

    rows = {
        (turn.turn_id, label.labeller): {
            **{
                name: getattr(turn, name)
                for name in ("turn_id", "conversation_id", "customer_key", "is_simulated")
            },
            "labeller": label.labeller,
            "stage": label.stage,
            "perceived_stage": perceived[turn.turn_id],
        }
        for label in labels
        if (turn := named.get(label.turn))
    }
    key = perceiver_key(perceiver.model.identity, perceiver.prompts)
    replace_labels(store, key, list(rows.values()))

    notes = [*_about_other_perceivers(store, key, turns), *session.dispatcher.notes()]
    if cut := [label for label in labels if label.turn not in named]:
        notes.append(
            f"Labels left out because their turn lies past the cut: {len(cut):,}, first in {cut[0].place}."
        )
    page = session.job.workspace / "perceivers" / f"{key[:12]}.html"
    result = ScoreResult(
        **vars(stored_agreement(store, key)),
        perceiver=perceiver.model.description,
        report=str(page),
        calls=CallCounts.of(list(session.dispatcher.usages.values())),
        notes=notes,
    )
    write_whole(page, render("perceiver", result=result, instrument=instrument))
    return result


def _perceive(
    session: Session, perceiver: Perceiver, turns: Mapping[str, LabelledTurn]
) -> dict[str, str | None]:
    async def stage_of(turn: LabelledTurn, batch: Batch) -> str | None:
        reader = Reader(perceiver, batch, turn.conversation_id, session.job.retry_lost)
        (label,), _ = await reader.label_alike(turn.prefix, [turn.text])
        session.progress.advance("perceive")
        return label.stage

    session.dispatcher.register(perceiver.model)
    session.progress.begin("perceive", len(turns))
    stages, _ = session.dispatcher.run_batch([partial(stage_of, turn) for turn in turns.values()])
    return dict(zip(turns, stages, strict=True))


def _about_other_perceivers(store: Store, key: str, turns: Mapping[str, LabelledTurn]) -> Iterator[str]:
    for run_id in sorted({turn.run_id for turn in turns.values() if turn.run_id}):
        used = read_provenance(store, run_id)["perceiver"]
        if perceiver_key(used["identity"], used["prompts"]) != key:
            yield (
                f"The sheet comes from run {run_id}, whose perceiver ({used['model']}) is not the one "
                "scored here. To score that one, give its settings with --config."
            )
