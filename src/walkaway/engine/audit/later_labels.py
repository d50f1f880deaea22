"""Correct a finished run by labels that people gave after it. No model is called, and the stored run stays."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from walkaway.engine.audit.audit_result import AuditResult
from walkaway.engine.audit.perceiver_checks import measure_instrument
from walkaway.engine.audit.perceiver_notes import describe_people
from walkaway.store.scrub import open_scrubbed_store
from walkaway.store.workspace import STORE_FILE, hold_workspace, is_held

_MOST_ERASED = 0.1  # of a run's probes; past that, the rest cannot stand beside its plain figures


def with_later_labels(result: AuditResult, workspace: Path, say: Callable[[str], None]) -> AuditResult:
    was_scored = (workspace / "perceivers").exists() and (workspace / STORE_FILE).exists()
    if result.too_little_data or not was_scored:
        return result
    if is_held(workspace):
        say("Another run is using this workspace, so labels scored since this run are left out.")
        return result
    with hold_workspace(workspace, "report", say), open_scrubbed_store(workspace / STORE_FILE) as store:
        query = "select count(*) from run_probes where run_id = ? and len(positions) > 0"
        probes = max(simulator.probes for simulator in result.simulators.values())
        if store.value(query, result.run_id) < (1 - _MOST_ERASED) * probes:
            say("Too much of this run was erased for labels scored since to correct it.")
            return result
        seed = result.provenance["settings"]["sample"]["seed"]
        now = measure_instrument(store, result.run_id, result.provenance, result.buyer_share, seed)
    then = result.instrument
    if not now.corrected:
        reason = None if then.corrected else now.uncorrected_reason
        return replace(result, instrument=replace(then, uncorrected_reason=reason))
    stale = describe_people(then.people)
    return replace(
        result,
        instrument=replace(then, people=now.people, corrected=now.corrected, uncorrected_reason=None),
        notes=[describe_people(now.people) if note == stale else note for note in result.notes],
    )
