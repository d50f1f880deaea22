"""Score the configured perceiver against people's labels, and keep the outcome for later audits."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from walkaway.core.errors import RunError
from walkaway.engine.context import RunContext
from walkaway.engine.labels.labelled_turns import LabelledTurn, describe_cut_labels, find_turns
from walkaway.engine.labels.sheets import GivenLabel
from walkaway.engine.labels.stored_labels import (
    describe_earlier_labels,
    label_rows,
    perceiver_key,
    read_stored_labels,
    store_labels,
    stored_agreement,
)
from walkaway.engine.probes.labeller import Labeller
from walkaway.engine.probes.sample_counts import require_known_languages
from walkaway.llm.dispatcher import Batch
from walkaway.llm.pool import ModelPool
from walkaway.llm.usage import CallCounts
from walkaway.perceivers.factory import build_perceiver
from walkaway.perceivers.perceiver import Perceiver
from walkaway.perceivers.taught_perceiver import TaughtModel, load_teaching
from walkaway.stats.labellers import PeopleAgreement
from walkaway.store.database import Store
from walkaway.store.run_records import read_provenance


@dataclass(frozen=True, kw_only=True)
class ScoreResult(PeopleAgreement):
    perceiver: str
    report: str
    calls: CallCounts
    notes: list[str]


def score_perceiver(context: RunContext, labels: Sequence[GivenLabel], replace: bool) -> ScoreResult:
    store = context.store
    perceiver = build_perceiver(context.settings.perceiver, ModelPool(context.settings))
    load_teaching(store, [perceiver.model])
    named = find_turns(store, context.settings, labels)
    turns = {turn.turn_id: turn for turn in named.values()}
    languages = {turn.conversation_id: turn.language for turn in turns.values()}
    require_known_languages(Counter(languages.values()), perceiver.languages)
    perceived = _perceive(context, perceiver, turns)
    if not any(perceived.values()):
        raise RunError("The perceiver gave no stage for any of the labelled turns, so nothing was stored.")

    key = perceiver_key(perceiver.model.identity, perceiver.prompts)
    earlier, given = {} if replace else read_stored_labels(store, key), label_rows(labels, named)
    rows = earlier | given
    for (turn_id, _), row in rows.items():
        row["perceived_stage"] = perceived[turn_id] if turn_id in perceived else row["perceived_stage"]
    store_labels(store, key, rows)

    notes = [
        *_about_other_perceivers(store, key, turns),
        *context.dispatcher.notes(),
        *describe_cut_labels(labels, named),
        *describe_earlier_labels(earlier, given),
    ]
    if isinstance(perceiver.model, TaughtModel):
        notes.append("Each turn was read by a fit that was taught with no label of its customer.")
    page = context.job.workspace / "perceivers" / f"{key[:12]}.html"
    return ScoreResult(
        **vars(stored_agreement(store, key)),
        perceiver=perceiver.model.description,
        report=str(page),
        calls=CallCounts.of(list(context.dispatcher.usages.values())),
        notes=notes,
    )


def _perceive(
    context: RunContext, perceiver: Perceiver, turns: Mapping[str, LabelledTurn]
) -> dict[str, str | None]:
    async def stage_of(turn: LabelledTurn, batch: Batch) -> str | None:
        labeller = Labeller(
            perceiver, batch, [turn.conversation_id], context.job.retry_lost, turn.customer_key
        )
        label = await labeller.label(turn.prefix, turn.text)
        context.progress.advance("perceive")
        return label.stage

    context.dispatcher.register(perceiver.model)
    context.progress.begin("perceive", len(turns))
    stages, _ = context.dispatcher.run_batch([partial(stage_of, turn) for turn in turns.values()])
    return dict(zip(turns, stages, strict=True))


def _about_other_perceivers(store: Store, key: str, turns: Mapping[str, LabelledTurn]) -> Iterator[str]:
    for run_id in sorted({turn.run_id for turn in turns.values() if turn.run_id}):
        used = read_provenance(store, run_id)["perceiver"]
        if perceiver_key(used["identity"], used["prompts"]) != key:
            yield (
                f"The sheet comes from run {run_id}, whose perceiver ({used['model']}) is not the one "
                "scored here. To score that one, give its settings with --config."
            )
