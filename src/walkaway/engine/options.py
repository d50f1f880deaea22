"""Arguments that several commands share."""

from typing import Annotated

import typer

from walkaway.core.defaults import DEFAULT_CONFIG, DEFAULT_WORKSPACE

Logs = Annotated[
    list[str] | None,
    typer.Argument(help="Log files, folders or globs, in place of [[logs]].", show_default=False),
]
Payments = Annotated[
    list[str] | None, typer.Option("--payments", metavar="FILE", help="Payments, in place of [[payments]].")
]
Profiles = Annotated[
    list[str] | None, typer.Option("--profiles", metavar="FILE", help="Profiles, in place of [[profiles]].")
]
Config = Annotated[
    str | None,
    typer.Option("--config", metavar="FILE", help=f"Settings. [default: {DEFAULT_CONFIG}, if it exists]"),
]
Workspace = Annotated[
    str, typer.Option("--workspace", metavar="DIR", help="The folder that holds all state.")
]
AsOf = Annotated[
    str | None,
    typer.Option("--as-of", metavar="TIME", help="Judge what is pending as of this time. [default: now]"),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, and all else on standard error.")]
RetryLost = Annotated[
    bool, typer.Option("--retry-lost", help="Ask again for replies that were cached but could not be used.")
]
Run = Annotated[
    str | None, typer.Argument(help="A run's id, or its start. [default: the latest]", show_default=False)
]
Gate = Annotated[
    bool, typer.Option("--gate", help="Exit 3 if a verdict is fail or worse, else 4 if one is inconclusive.")
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Estimate calls, tokens, cost and precision. No model is called.")
]
Conversations = Annotated[int, typer.Option(metavar="N", min=2, help="The most real conversations to use.")]

SETTINGS = ("config", "as_of")
INPUTS = ("logs", "payments", "profiles", *SETTINGS)
AUDITING = ("retry_lost", "dry_run")


def shared(
    logs: Logs = None,
    payments: Payments = None,
    profiles: Profiles = None,
    config: Config = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_of: AsOf = None,
    is_json: Json = False,
    gate: Gate = False,
    retry_lost: RetryLost = False,
    dry_run: DryRun = False,
) -> None:
    """Only its signature is used: a command's record picks from these parameters by name."""
