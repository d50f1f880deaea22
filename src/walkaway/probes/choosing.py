"""Draw the sample and its probes, and record them with the run."""

import json
from collections import Counter
from collections.abc import Sequence

from walkaway.dialogue import Situation
from walkaway.errors import InputError
from walkaway.job import Job
from walkaway.logs.accounting import set_clock
from walkaway.probes.dialogues import Dialogue, language_of, read_dialogues
from walkaway.probes.probe import Probe
from walkaway.probes.sampled import Sampled
from walkaway.stats.leakage import leaking_fields
from walkaway.store.database import Store


def choose_probes(store: Store, job: Job, run_id: str) -> Sampled:
    settings = job.settings
    size = settings.sample.conversations
    draw = {"seed": settings.sample.seed, "spot": settings.probes.spot}
    set_clock(store, job)
    store.run("probes/sample", per_outcome=2**62 if size == "all" else size // 2, **draw)
    dialogues = {dialogue.conversation_id: dialogue for dialogue in read_dialogues(store, settings)}
    notes = _profile_notes(list(dialogues.values()), settings.profile.fields)

    chosen = store.records("probes/chosen", positions=settings.probes.positions, **draw)
    probes = [
        _probe(dialogues[row["conversation_id"]], row["customer_turn"], settings.profile.fields)
        for row in chosen
    ]
    with store.transaction():
        store.insert("probes", [probe.as_row() for probe in probes], on_conflict="or replace")
        store.insert("run_conversations", [_conversation_row(run_id, found) for found in dialogues.values()])
        store.insert(
            "run_probes",
            [
                {
                    "run_id": run_id,
                    "probe_id": probe.probe_id,
                    **{k: row[k] for k in ("positions", "spot_weight")},
                }
                for probe, row in zip(probes, chosen, strict=True)
            ],
        )
    groups = Counter(None if dialogue.is_short else dialogue.is_buyer for dialogue in dialogues.values())
    languages = Counter(dialogue.language for dialogue in dialogues.values())
    fewest = settings.nightly.min_conversations if job.is_nightly else 1
    return Sampled(groups[True], groups[False], groups[None], len(probes), dict(languages), notes, fewest)


def _probe(dialogue: Dialogue, customer_turn: int, fields: Sequence[str]) -> Probe:
    place = dialogue.place_of(customer_turn)
    prefix = dialogue.turns[:place]
    situation = Situation(prefix, {name: dialogue.profile.get(name) for name in fields}, language_of(prefix))
    real_text = dialogue.turns[place].text if place < len(dialogue.turns) else None
    return Probe(dialogue.conversation_id, customer_turn, situation, real_text)


def _conversation_row(run_id: str, dialogue: Dialogue) -> dict[str, object]:
    copied = ("conversation_id", "customer_key", "is_buyer", "is_short", "weight", "language")
    slices = json.dumps({**dialogue.profile, **dialogue.attributes}, ensure_ascii=False)
    return {"run_id": run_id, **{name: getattr(dialogue, name) for name in copied}, "slices": slices}


def _profile_notes(dialogues: Sequence[Dialogue], fields: Sequence[str]) -> list[str]:
    present = sorted({name for dialogue in dialogues for name in dialogue.profile})
    missing = [name for name in fields if name not in present]
    if dialogues and missing:
        raise InputError(
            f"[profile] fields lists {', '.join(missing)}, which no sampled conversation has.",
            f"Their profiles have: {', '.join(present) or 'no fields'}",
        )
    if present and not fields:
        return [
            f"The profiles hold {len(present)} fields, but simulators see none: "
            "list those that they may see under [profile] fields."
        ]
    listed = [{name: dialogue.profile.get(name) for name in fields} for dialogue in dialogues]
    return [
        f"The profile field {name!r} predicts the outcome suspiciously well. If it is written after a purchase, "
        "it tells the simulator the outcome and voids this audit: remove it from [profile] fields."
        for name in leaking_fields(listed, [dialogue.is_buyer for dialogue in dialogues])
    ]
