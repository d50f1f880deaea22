"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import os
import sys

import typer

from walkaway.cli import (
    audit,
    check,
    forget,
    ingest,
    init,
    perceiver_commands,
    runs,
    scores,
    serve,
    simulator_commands,
)
from walkaway.cli.output import say
from walkaway.core.defaults import GARBAGE_THRESHOLD
from walkaway.core.errors import InputError, WalkawayError

app = typer.Typer(
    help="Audit a simulated customer against real conversations and real payments.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, which hold customers' text
    rich_markup_mode=None,
)
for command in (
    audit.demo,
    init.init,
    audit.audit,
    ingest.ingest,
    audit.nightly,
    audit.swap,
    runs.runs,
    runs.report,
    check.check,
    scores.scores,
    serve.serve,
    forget.forget,
):
    app.command()(command)
app.add_typer(perceiver_commands.app, name="perceiver")
app.add_typer(simulator_commands.app, name="simulator")


def main() -> None:
    os.umask(0o077)  # all that walkaway writes is about customers
    gc.set_threshold(GARBAGE_THRESHOLD)
    atexit.register(gc.freeze)  # or Python would search all those modules for garbage as it exits
    try:
        app(prog_name="walkaway")
    except WalkawayError as error:
        say(f"Error: {error}\n{error.detail}".strip(), style="red")
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        say(f"Error: A file could not be read or written: {error}", style="red")
        sys.exit(1)
