"""Commands on stored runs. They read published files, so they work while another run holds the store."""

from pathlib import Path

from walkaway.cli import options
from walkaway.cli.output import gate_audit, print_json, say, show
from walkaway.core.defaults import DEFAULT_WORKSPACE
from walkaway.core.errors import InputError
from walkaway.report.blocks import Table
from walkaway.report.terminal import print_blocks
from walkaway.store.run_files import find_run, published_runs, run_folder


def runs(workspace: options.Workspace = DEFAULT_WORKSPACE, is_json: options.Json = False) -> None:
    """List the workspace's runs."""
    listed = []
    for run in published_runs(Path(workspace).expanduser()):
        result = run.pop("result") or {}
        verdicts = {name: figures["verdict"] for name, figures in result.get("simulators", {}).items()}
        if swap := result.get("swap"):
            verdicts[f"swap to {swap['model']}"] = swap["verdict"]
        listed.append({**run, "verdicts": verdicts})
    if is_json:
        print_json({"runs": listed})
    elif not listed:
        say(f"{workspace} holds no run yet.", stderr=False)
    else:
        rows = [(run["run_id"], run["kind"], run["status"], _in_a_line(run["verdicts"])) for run in listed]
        print_blocks([Table(["Run", "Kind", "Status", "Verdicts"], rows, range(4))])


def _in_a_line(verdicts: dict[str, str | None]) -> str:
    return ", ".join(f"{name}: {verdict or 'outcome-informed'}" for name, verdict in verdicts.items())


def report(
    run: options.Run = None,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    is_json: options.Json = False,
    gate: options.Gate = False,
) -> None:
    """Write a run's report again, and show its result."""
    from walkaway.commands.backtest.backtest_result import BacktestResult
    from walkaway.commands.converse.converse_result import ConverseResult
    from walkaway.commands.converse.graded.tasks_result import TasksResult
    from walkaway.commands.pressure.pressure_result import PressureResult
    from walkaway.commands.scores.scores_result import ScoresResult
    from walkaway.core.serialization import from_json
    from walkaway.engine.audit.audit_result import AuditResult
    from walkaway.engine.audit.later_labels import with_later_labels
    from walkaway.report.page import write_report
    from walkaway.store.run_files import REPORT_FILE

    home = Path(workspace).expanduser().resolve()
    record = find_run(home, run)
    folder = run_folder(home, record["run_id"])
    kind = {
        "backtest": BacktestResult,
        "converse": ConverseResult,
        "pressure": PressureResult,
        "scores": ScoresResult,
        "tasks": TasksResult,
        "transcripts": ConverseResult,
    }.get(record["kind"], AuditResult)
    if gate and kind is not AuditResult:
        raise InputError(
            f"--gate: run {record['run_id']} has no verdict, since its kind is {record['kind']}."
        )
    result: object = from_json(kind, {**record["result"], "report": str(folder / REPORT_FILE)})
    if isinstance(result, AuditResult):
        result = with_later_labels(result, home, lambda text: say(text, stderr=True))
    write_report(folder, result)
    show(result, is_json)
    if isinstance(result, AuditResult):
        gate_audit(result, gate)
