"""Whole conversations as the terminal shows them."""

from walkaway.cli.summary import show_notes
from walkaway.cli.terminal import console, plain, print_json, table
from walkaway.core.serialization import as_json
from walkaway.report import courses, rankings, tables
from walkaway.workflows.converse.converse_result import ConverseResult


def show_conversations(result: ConverseResult, is_json: bool) -> None:
    out = console(stderr=is_json)
    out.print(table(*courses.headline(result)))
    out.print(table(*courses.gaps(result)))
    for found in result.pairings:
        out.print(plain(f"{courses.title_of(found)}. ", "bold") + plain(courses.finding(found)))
    if result.ranking:
        out.print(table(*rankings.differences(result.ranking)))
        out.print(plain(rankings.answer(result.ranking), "bold"))
    show_notes(out, result.notes)
    out.print(plain(tables.calls_line(result)))
    out.print(plain(f"Report: {result.report}"), soft_wrap=True)
    if is_json:
        print_json(as_json(result))
