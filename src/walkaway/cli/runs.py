"""Commands on stored runs. They read published files, so they work while another run holds the store."""

from pathlib import Path

from walkaway.cli import options
from walkaway.cli.gate import close_gate, gated_verdicts
from walkaway.cli.terminal import console, plain, print_json, table
from walkaway.core.defaults import DEFAULT_WORKSPACE
from walkaway.core.errors import InputError
from walkaway.store.run_files import find_run, published_runs, run_folder


def runs(workspace: options.Workspace = DEFAULT_WORKSPACE, is_json: options.Json = False) -> None:
    """List the workspace's runs."""
    listed = []
    for run in published_runs(Path(workspace).expanduser()):
        result = run.pop("result") or {}
        verdicts = {name: found["verdict"] for name, found in result.get("simulators", {}).items()}
        if swap := result.get("swap"):
            verdicts[f"swap to {swap['model']}"] = swap["verdict"]
        listed.append({**run, "verdicts": verdicts})
    if is_json:
        print_json({"runs": listed})
    elif not listed:
        console().print(plain(f"{workspace} holds no run yet."))
    else:
        rows = [(run["run_id"], run["kind"], run["status"], _in_a_line(run["verdicts"])) for run in listed]
        console().print(table(("Run", "Kind", "Status", "Verdicts"), rows, numeric=False))


def _in_a_line(verdicts: dict[str, str | None]) -> str:
    return ", ".join(f"{name}: {verdict or 'outcome-informed'}" for name, verdict in verdicts.items())


def report(
    run: options.Run = None,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    is_json: options.Json = False,
    gate: options.Gate = False,
) -> None:
    """Write a run's report again, and show its result."""
    from walkaway.cli.converse_summary import show_conversations
    from walkaway.cli.scores_summary import show_scores
    from walkaway.cli.summary import show_audit
    from walkaway.core.serialization import from_json
    from walkaway.report.page import REPORT_FILE, write_converse_report, write_report, write_scores_report
    from walkaway.workflows.audit.audit_result import AuditResult
    from walkaway.workflows.converse.converse_result import ConverseResult
    from walkaway.workflows.scores.scores_result import ScoresResult

    home = Path(workspace).expanduser().resolve()
    found = find_run(home, run)
    folder = run_folder(home, found["run_id"])
    stored = {**found["result"], "report": str(folder / REPORT_FILE)}
    if gate and "simulators" not in stored:
        raise InputError(f"--gate: run {found['run_id']} has no verdict, since its kind is {found['kind']}.")
    if found["kind"] == "converse":
        conversations = from_json(ConverseResult, stored)
        write_converse_report(folder, conversations)
        show_conversations(conversations, is_json)
    elif found["kind"] == "scores":
        scores = from_json(ScoresResult, stored)
        write_scores_report(folder, scores)
        show_scores(scores, is_json)
    else:
        result = from_json(AuditResult, stored)
        write_report(folder, result)
        show_audit(result, is_json)
        if gate:
            close_gate(gated_verdicts(result))
