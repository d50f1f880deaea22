from pathlib import Path
from typing import Annotated

import typer

from walkaway.core.defaults import SIMULATOR_KEY_VARIABLE
from walkaway.core.errors import InputError
from walkaway.engine import options
from walkaway.engine.command import Command
from walkaway.report.output import say


def serve(
    file: Annotated[
        Path | None,
        typer.Argument(
            help="A simulator file. [default: the only *.simulator.json here]", show_default=False
        ),
    ] = None,
    config: options.Config = None,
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

    from walkaway.conversations.serving.chat_server import build_app, key_for, serve_until_stopped
    from walkaway.conversations.serving.file_customer import FileCustomer
    from walkaway.core.settings.settings_file import load_settings

    if not stop_token.strip():
        raise InputError("--stop-token may not be empty.")
    key = key_for(host)
    customer = FileCustomer(file.expanduser() if file else _only_file(), load_settings(config), stop_token)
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


COMMANDS = [Command("simulator serve", serve)]
