"""How `walkaway init` understood the files."""

from walkaway.commands.init.preview import Preview
from walkaway.report.blocks import Blocks, Notes, Table, Text
from walkaway.report.layout import Layout, Section
from walkaway.report.sections.accounting_sections import loaded

_MESSAGES_SHOWN = 40


def conversation(preview: Preview) -> Blocks:
    kept = sum(not message.is_cut for message in preview.messages)
    rows = [
        (message.sent_at or "", message.speaker or "(dropped)", " ".join(message.text.split())[:200])
        for message in preview.messages
    ]
    if kept < len(rows):
        rows.insert(kept, ("", "CUT", "The customer paid. No model sees what follows."))
    start = max(0, kept - _MESSAGES_SHOWN + 10)
    yield Text(lead=f"Conversation {preview.conversation_id}, as it was understood:")
    yield Table(["Time (UTC)", "Speaker", "Text"], rows[start : start + _MESSAGES_SHOWN], range(3))
    yield from loaded(preview.counts)
    yield Notes(
        [f"The profile field {name!r} is not listed, since {why}." for name, why in preview.withheld.items()]
    )


LAYOUT = Layout(Preview, [Section(conversation, terminal=1)])
