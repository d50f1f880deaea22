"""Commands that build a simulator and put it to use."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from walkaway.cli import options
from walkaway.cli.audit import show_dry_run
from walkaway.cli.output import close_gate, gate_audit, run_and_show, say
from walkaway.core.defaults import DEFAULT_WORKSPACE, PRESSURE_CONVERSATIONS, SIMULATOR_KEY_VARIABLE
from walkaway.core.errors import InputError

Conversations = Annotated[int, typer.Option(metavar="N", min=2, help="The most real conversations to use.")]

app = typer.Typer(
    help="Build a calibrated simulator; offer it as an endpoint; test it; run it against your agent.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command()
def fit(
    logs: options.Logs = None,
    payments: options.Payments = None,
    profiles: options.Profiles = None,
    simulator: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="A fitted [simulators.NAME] entry. [default: the only one, else gated]"
        ),
    ] = None,
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="The simulator file. [default: NAME.simulator.json]")
    ] = None,
    config: options.Config = None,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    as_of: options.AsOf = None,
    is_json: options.Json = False,
    gate: options.Gate = False,
    retry_lost: options.RetryLost = False,
    is_dry_run: options.DryRun = False,
) -> None:
    """Fit a simulator on your logs, audit it, and write both to a file."""
    from walkaway.commands.fit.file_writer import prepare_fit
    from walkaway.core.job import prepare_job

    job, path = prepare_fit(
        prepare_job(logs, payments, profiles, config, workspace, as_of, retry_lost), simulator, out
    )
    if is_dry_run:
        show_dry_run(job, is_json)
        return

    from walkaway.runtime.launch import launch_fit

    result = run_and_show(partial(launch_fit, job, path), is_json, simulator_file=str(path))
    say(f"Simulator: {path}\nIt holds real customers' masked turns, so guard it as you do the logs.", is_json)
    gate_audit(result, gate)


@app.command()
def serve(
    file: Annotated[
        Path | None,
        typer.Argument(
            help="A simulator file. [default: the only *.simulator.json here]", show_default=False
        ),
    ] = None,
    config: options.Config = None,
    workspace: Annotated[
        str,
        typer.Option(metavar="DIR", help="Not read: the file holds all that is needed.", show_default=False),
    ] = DEFAULT_WORKSPACE,
    host: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help=f"Any but loopback needs a key in {SIMULATOR_KEY_VARIABLE}."),
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option("--port", metavar="PORT", min=0, max=65535, help="0 takes a free one.")
    ] = 8400,
    stop_token: Annotated[
        str, typer.Option(metavar="TEXT", help="The token on which your harness ends a conversation.")
    ] = "###STOP###",
    max_bytes: Annotated[int, typer.Option(metavar="N", min=1, help="The largest request.")] = 2**18,
) -> None:
    """Offer a simulator file as an OpenAI-compatible chat endpoint."""
    import asyncio

    from walkaway.core.settings.settings_file import load_settings
    from walkaway.simulators.serving.chat_server import build_app, key_for, serve_until_stopped
    from walkaway.simulators.serving.customer import Customer

    if not stop_token.strip():
        raise InputError("--stop-token may not be empty.")
    key = key_for(host)
    customer = Customer(file.expanduser() if file else _only_file(), load_settings(config), stop_token)
    say(f"The audit of {customer.file.name}: {customer.file.audit.get('verdict') or 'outcome-informed'}.")
    for change in customer.changes():
        say(f"Note: {change}")
    asyncio.run(serve_until_stopped(build_app(customer, key, stop_token, max_bytes, say), host, port, say))
    say("Stopped.")


def _only_file() -> Path:
    files = list(Path().glob("*.simulator.json"))
    if len(files) != 1:
        raise InputError("Name the simulator file to serve. `walkaway simulator fit` writes one.")
    return files[0]


@app.command()
def converse(
    logs: options.Logs = None,
    payments: options.Payments = None,
    profiles: options.Profiles = None,
    transcripts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the conversations here, as JSON Lines.")
    ] = None,
    tasks: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Play these tasks, and grade the state that they end in."),
    ] = None,
    config: options.Config = None,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    as_of: options.AsOf = None,
    is_json: options.Json = False,
) -> None:
    """Run each simulator against each of your agents, and compare whole conversations with the real ones."""
    from walkaway.core.job import prepare_job
    from walkaway.runtime.launch import launch_converse, launch_tasks

    job = prepare_job(logs, payments, profiles, config, workspace, as_of)
    path = transcripts.expanduser().resolve() if transcripts else None
    if tasks:
        run_and_show(partial(launch_tasks, job, tasks.expanduser(), path), is_json)
    else:
        run_and_show(partial(launch_converse, job, path), is_json)


@app.command()
def pressure(
    logs: options.Logs = None,
    payments: options.Payments = None,
    profiles: options.Profiles = None,
    simulator: Annotated[
        str | None, typer.Option(metavar="NAME", help="A [simulators.NAME] entry. [default: all of them]")
    ] = None,
    conversations: Conversations = PRESSURE_CONVERSATIONS,
    config: options.Config = None,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    as_of: options.AsOf = None,
    is_json: options.Json = False,
    gate: options.Gate = False,
) -> None:
    """Check that a worse turn of the agent's makes a simulator less willing to buy."""
    from walkaway.core.job import prepare_job
    from walkaway.runtime.launch import launch_pressure

    job = prepare_job(logs, payments, profiles, config, workspace, as_of)
    if simulator is not None:
        if simulator not in (known := job.settings.simulators):
            raise InputError(
                f"--simulator: the settings have no [simulators.{simulator}], only {', '.join(known)}."
            )
        job = job.with_settings(simulators={simulator: known[simulator]})
    result = run_and_show(partial(launch_pressure, job, conversations), is_json)
    close_gate([test.verdict for test in result.tests if gate])


@app.command()
def backtest(
    by: Annotated[str, typer.Option(metavar="ATTRIBUTE", help="The attribute that names each chat's agent.")],
    logs: options.Logs = None,
    payments: options.Payments = None,
    profiles: options.Profiles = None,
    simulator: Annotated[
        str | None, typer.Option(metavar="NAME", help="A [simulators.NAME] entry. [default: the gated one]")
    ] = None,
    conversations: Conversations = 3000,
    config: options.Config = None,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    as_of: options.AsOf = None,
    is_json: options.Json = False,
    gate: options.Gate = False,
) -> None:
    """Check that a simulator ranks your past agents as real customers did."""
    from walkaway.core.job import prepare_job
    from walkaway.runtime.launch import launch_backtest

    job = prepare_job(logs, payments, profiles, config, workspace, as_of)
    result = run_and_show(partial(launch_backtest, job, simulator, by, conversations), is_json)
    close_gate([result.verdict] if gate else [])
