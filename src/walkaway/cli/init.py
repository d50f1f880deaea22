from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console

from walkaway.cli import options
from walkaway.cli.terminal import console, plain, print_json, table
from walkaway.core.defaults import DEFAULT_CONFIG, DEFAULT_WORKSPACE
from walkaway.core.errors import InputError

if TYPE_CHECKING:
    from walkaway.workflows.init.preview import Preview

_MESSAGES_SHOWN = 40


def init(
    logs: options.Logs = None,
    payments: options.Payments = None,
    profiles: options.Profiles = None,
    config: options.Config = None,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    is_json: options.Json = False,
) -> None:
    """Look at the files, write commented settings, and show a conversation as it was understood."""
    target = Path(config or DEFAULT_CONFIG)
    if target.exists():
        raise InputError(
            f"{target} exists, and is left as it is. Remove it, or name another file with --config."
        )

    from walkaway.core.job import job_for
    from walkaway.core.settings.root import Settings
    from walkaway.workflows.init.draft import draft_settings

    draft = draft_settings(job_for(Settings(), logs, payments, profiles, workspace), target.resolve().parent)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(draft.text, encoding="utf-8")

    out = console(stderr=is_json)
    if draft.preview:
        _show_preview(out, draft.preview)
    for proposal in draft.proposals:
        if guessed := sorted(proposal.guessed) + ["the roles"] * bool(proposal.roles):
            out.print(plain(f"Check the guesses in [[{proposal.kind}]]: {', '.join(guessed)}.", "yellow"))
        if proposal.needs_timezone:
            line = (
                f"The {proposal.kind} have no zone. This assumes {proposal.timezone}: confirm it in {target}."
            )
            out.print(plain(line, "yellow"))
    if draft.obstacle:
        raise InputError(
            f"Wrote {target}, which needs a change before these files can be read.\n{draft.obstacle}",
            draft.obstacle.detail,
        )
    out.print(
        plain(f"Wrote {target}. Next: walkaway audit{f' --config {target}' if config else ''} --dry-run")
    )
    if is_json:
        counts = (
            {name: vars(getattr(draft.preview.counts, name)) for name in ("conversations", "messages")}
            if draft.preview
            else {}
        )
        print_json({"config": str(target), **counts})


def _show_preview(out: Console, preview: "Preview") -> None:
    from walkaway.cli.summary import show_counts

    kept = sum(not message.is_cut for message in preview.messages)
    rows = [
        (m.sent_at or "", m.speaker or "(dropped)", " ".join(m.text.split())[:200]) for m in preview.messages
    ]
    if kept < len(rows):
        rows.insert(kept, ("", "CUT", "The customer paid. No model sees what follows."))
    start = max(0, min(kept, len(rows)) - _MESSAGES_SHOWN + 10)
    out.print(plain(f"Conversation {preview.conversation_id}, as it was understood:", "bold"))
    out.print(table(("Time (UTC)", "Speaker", "Text"), rows[start : start + _MESSAGES_SHOWN], numeric=False))
    show_counts(out, preview.counts)
    for name, why in preview.withheld.items():
        out.print(plain(f"The profile field {name!r} is not listed, since {why}.", "yellow"))
