"""Each result file's score and faults, as tables and a plot. No score stands without its simulator."""

from matplotlib.ticker import PercentFormatter

from walkaway.report.drawing import as_image, draw_intervals, drawing
from walkaway.report.tables import Rows
from walkaway.stats.formatting import share_interval
from walkaway.workflows.scores.scores_result import Measured, Run

_FAULTS = {"early_stop": "Early stop", "empty_turn": "Empty turn", "agent_voice": "Agent's voice"}


def simulator_of(run: Run) -> str:
    if run.is_people:
        return "none (people)"
    if run.is_simulator_named:
        return f"{run.simulator} ({run.simulator_model or 'model not recorded in the file'})"
    return run.simulator_model or "not recorded in the file"


def headline(result: Measured) -> Rows:
    return ["File", "Agent", "Simulator", "Tasks × trials", "pass^1, 95% interval"], [
        [run.title, run.agent, simulator_of(run), _size(run), share_interval(run.pass_hat_k["1"])]
        for run in result.runs
    ]


def higher_k(result: Measured) -> Rows:
    return ["File", "Simulator", "k", "pass^k, 95% interval"], [
        [run.title, simulator_of(run), k, share_interval(figure)]
        for run in result.runs
        if len(run.pass_hat_k) > 1 and not run.is_people
        for k, figure in run.pass_hat_k.items()
    ]


def faults(result: Measured) -> Rows:
    return ["Faults in", "Simulator", "Runs", *_FAULTS.values(), "pass^1", "Without them"], [
        [
            run.title,
            simulator_of(run),
            f"{run.faults.transcripts:,}",
            *(f"{run.faults.counts[kind]:,}" for kind in _FAULTS),
            f"{run.pass_hat_k['1'].estimate:.1%}",
            f"{share_interval(run.faults.pass_hat_1_without)} on {run.faults.tasks_without:,} tasks",
        ]
        for run in result.runs
        if run.faults
    ]


def faulty_runs(result: Measured) -> Rows:
    return ["File", "Task", "Trial", "Outcome", "Faults"], [
        [
            run.title,
            found.task,
            found.trial or "",
            "success" if found.is_success else "failure",
            ", ".join(_FAULTS[kind] for kind in found.kinds),
        ]
        for run in result.runs
        if run.faults
        for found in run.faults.runs
    ]


def score_plot(result: Measured) -> str:
    with drawing(9, 0.9 + 0.5 * len(result.runs)) as figure:
        axes = figure.subplots()
        names = [f"{run.title[-60:]}\nsimulator: {simulator_of(run)[:60]}" for run in result.runs]
        draw_intervals(axes, names, {"pass^1": [run.pass_hat_k["1"] for run in result.runs]})
        axes.set(xlim=(-0.02, 1.02), xlabel="pass^1, with 95% intervals over tasks")
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        return as_image(figure)


def _size(run: Run) -> str:
    most = f" to {run.most_trials}" if run.most_trials > run.fewest_trials else ""
    return f"{run.tasks:,} × {run.fewest_trials}{most}"
