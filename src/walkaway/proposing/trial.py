"""Load the files under proposed settings, in a throwaway store, to show how they would be understood."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from walkaway.job import Job
from walkaway.logs.accounting import IngestResult, account
from walkaway.logs.loading import load_inputs
from walkaway.logs.masking import mask
from walkaway.logs.truncation import truncate
from walkaway.probes.dialogues import read_dialogues
from walkaway.stats.leakage import leaking_fields
from walkaway.store.database import Store, open_store

_PER_OUTCOME = 1000
_FEWEST_TO_CLEAR = 10  # of each outcome, before a field can be called harmless
_AFTER_THE_SALE = re.compile(
    "plan|spen[dt]|paid|pay|ltv|revenue|order|purchas|bought|subscri|tier|convert|mrr|churn", re.I
)
_PERSONAL = re.compile(r"name|mail|phone|address|(^|[\s_.-])id$", re.I)


@dataclass(frozen=True)
class Shown:
    speaker: str | None
    sent_at: str | None
    text: str
    is_cut: bool


@dataclass
class Trial:
    counts: IngestResult
    conversation_id: str | None = None
    messages: list[Shown] = field(default_factory=list)
    fields: list[str] = field(default_factory=list)
    withheld: dict[str, str] = field(default_factory=dict)  # a field, and why it is not listed


@contextmanager
def loaded_on_trial(job: Job) -> Iterator[Store]:
    with tempfile.TemporaryDirectory() as folder, open_store(Path(folder) / "trial.duckdb") as store:
        job = replace(job, workspace=Path(folder))
        load_inputs(store, job, "named")
        truncate(store, job)
        yield store


def examine(store: Store, job: Job) -> Trial:
    trial = Trial(account(store, job))
    for row in store.records("truncate/preview"):
        trial.conversation_id = row["conversation_id"]
        trial.messages.append(
            Shown(row["speaker"], row["sent_at"], mask(row["content"] or ""), row["is_cut"])
        )

    # Pending conversations count here: any outcome will do to find a field that gives it away.
    store.execute("update statuses set status = 'eligible'")
    store.run("probes/sample", seed=0, spot=0, per_outcome=_PER_OUTCOME)
    store.execute(
        "insert into sampled by name select *, false as is_short, 1 as weight "
        "from statuses where is_buyer is null limit 1000"
    )
    dialogues = read_dialogues(store, job.settings)
    known = [dialogue for dialogue in dialogues if dialogue.is_buyer is not None]
    outcomes = [dialogue.is_buyer for dialogue in known]
    leaking = leaking_fields([dialogue.profile for dialogue in known], outcomes)
    for name in dict.fromkeys(name for dialogue in dialogues for name in dialogue.profile):
        if name in leaking:
            trial.withheld[name] = "it predicts the outcome suspiciously well"
        elif _AFTER_THE_SALE.search(name):
            trial.withheld[name] = "its name suggests that it is written after a purchase"
        elif _PERSONAL.search(name):
            trial.withheld[name] = "it may identify the customer"
        elif min(outcomes.count(True), outcomes.count(False)) < _FEWEST_TO_CLEAR:
            trial.withheld[name] = "there are too few outcomes to check it against"
        else:
            trial.fields.append(name)
    return trial


def likeliest_offset(store: Store, kind: str) -> int:
    """Hours east of UTC, for `kind`'s times without a zone, that put most payments near their chat's end."""
    sign = -1 if kind == "payments" else 1
    gaps = [sign * gap for (gap,) in store.run("truncate/payment_gaps").fetchall()]
    return max(sorted(range(-12, 15), key=abs), key=lambda hours: sum(abs(gap + hours) < 0.5 for gap in gaps))
