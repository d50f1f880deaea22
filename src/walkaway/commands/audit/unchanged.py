"""An audit whose inputs are all those of the last one takes that one's labels and figures, and works out nothing."""

import json
from dataclasses import astuple, replace
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

from walkaway.core.digest import digest
from walkaway.core.serialization import as_json, from_json
from walkaway.core.settings.bounds import CRITERIA
from walkaway.core.settings.kinds import KINDS
from walkaway.engine.audit.audit_result import AuditResult
from walkaway.engine.audit.examples import load_examples, save_examples
from walkaway.engine.audit.plan import audit_loaded
from walkaway.engine.audit.summary import sum_up
from walkaway.engine.context import RunContext
from walkaway.engine.ingest_plan import logs_with_outcomes
from walkaway.engine.provenance import describe_run, prepare_models
from walkaway.engine.runner import Runner
from walkaway.ingestion.counts import IngestResult
from walkaway.llm.usage import CallCounts, Tally, Usage
from walkaway.store.run_files import report_path, run_folder
from walkaway.store.run_records import record_provenance

_FACT = "last_whole_audit"


def audit_unless_unchanged(run: Runner) -> AuditResult:
    logs, checks = logs_with_outcomes(run)
    if earlier := run.step("look for an audit of the same inputs", _same_audit, logs):
        run.say(f"Nothing has changed since run {earlier.run_id}, so its figures stand.")
        return run.step("take its labels and figures", _take, earlier)
    result = sum_up(run, audit_loaded(run, logs, checks))
    run.step("note the inputs", _note, logs, result)
    return result


def _note(context: RunContext, logs: IngestResult, result: AuditResult) -> None:
    """Unless another try could get further, or code of the user's that we cannot see had a part in it."""
    settings = context.settings
    is_cut_short = result.calls.failed or (result.growth and result.growth.ran_out == "budget")
    has_plug_in = dict(settings.criteria).keys() - CRITERIA.built_in or any(
        simulator.kind not in KINDS.built_in for simulator in settings.simulators.values()
    )
    if not (is_cut_short or has_plug_in or result.too_little_data or context.participants.embeddings.failure):
        context.store.set_fact(_FACT, json.dumps([context.run_id, _inputs(context, logs)]))


def _same_audit(context: RunContext, logs: IngestResult) -> AuditResult | None:
    run_id, inputs = json.loads(context.store.fact(_FACT) or "[null, null]")
    result = context.store.value("select result from runs where run_id = ?", run_id)
    if not result or context.job.retry_lost:
        return None
    prepare_models(context)
    return from_json(AuditResult, json.loads(result)) if _inputs(context, logs) == inputs else None


def _inputs(context: RunContext, logs: IngestResult) -> str:
    """The time counts through what it leaves pending, which is among the counts of `logs`."""
    described = describe_run(context.job, context.participants) | {"as_of": None}
    code = sha256()
    for package in ("walkaway", "walkaway.sql", "walkaway.expectations"):
        for path in sorted(Path(str(files(package))).rglob("*")):
            if path.is_file() and path.suffix != ".pyc":
                code.update(path.read_bytes())
    return digest(described, as_json(logs), context.store.records("audit/inputs"), code.hexdigest())


def _take(context: RunContext, earlier: AuditResult) -> AuditResult:
    store, workspace, run_id = context.store, context.job.workspace, context.run_id
    provenance = earlier.provenance | describe_run(context.job, context.participants)
    with store.transaction():
        store.run("audit/copy", run_id=run_id, earlier=earlier.run_id)
        record_provenance(store, run_id, provenance)
    if examples := load_examples(run_folder(workspace, earlier.run_id)):
        save_examples(run_folder(workspace, run_id), examples)
    usage = list(map(_from_the_cache, earlier.usage))
    return replace(
        earlier,
        run_id=run_id,
        report=report_path(workspace, run_id),
        provenance=provenance,
        usage=usage,
        calls=CallCounts.of(usage),
    )


def _from_the_cache(usage: Usage) -> Usage:
    pairs = list(zip(astuple(usage.made), astuple(usage.cached), strict=True))
    both: list[Any] = [None if pair == (None, None) else sum(filter(None, pair)) for pair in pairs]
    return replace(usage, made=Tally(cost=usage.made.cost and 0.0), cached=Tally(*both))
