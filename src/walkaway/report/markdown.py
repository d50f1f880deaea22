"""A result as Markdown for the Prefect UI.

It holds figures and names from the settings only. Notes, examples and breakdowns stay in the report,
since they can quote a customer, a profile or a file.
"""

import re
from collections.abc import Sequence

from walkaway.report import courses, rankings, scores, sensitivity, swaps, tables, verdict_tables
from walkaway.store.expectation_suites import SuiteResult
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.converse.converse_result import ConverseResult
from walkaway.workflows.scores.scores_result import ScoresResult


def escape(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|!#~&$]", r"\\\g<0>", " ".join(text.split()))


def table(rows: tables.Rows) -> str:
    header, body = rows
    lines = [map(escape, header), ["---"] * len(header), *(map(escape, row) for row in body)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def short_verdict(result: AuditResult) -> str:
    if result.too_little_data:
        return "Too little data"
    if result.swap:
        return escape(f"{result.swap.model}: {result.swap.verdict}")
    return escape("; ".join(f"{name}: {found.standing}" for name, found in result.simulators.items()))


def verdict(result: AuditResult) -> str:
    alerts = result.nightly.alerts if result.nightly else []
    parts = [f"**Alert:** {escape(alert.message)}" for alert in alerts]
    if swap := result.swap:
        parts += [
            f"## {escape(swaps.question(swap))}: {swap.verdict}",
            escape(swap.verdict_reason),
            table(swaps.changes(swap)),
            escape(swaps.basis(swap)),
            escape(swap.how_to_adopt),
        ]
    if result.too_little_data:
        parts.append(escape(result.too_little_data))
    else:
        for name, found in result.simulators.items():
            parts += [
                f"## {escape(name)}: {found.standing}",
                escape(f"{found.verdict_reason} {found.finding}"),
                *([table(verdict_tables.criteria(name, found))] if found.criteria else []),
            ]
    return "\n\n".join([*parts, f"The report, with its notes, is in the workspace: `runs/{result.run_id}`."])


def figures(result: AuditResult) -> str:
    shown = [tables.accounting(result)]
    if not result.too_little_data:
        paired = [verdict_tables.comparisons(result)] if result.comparisons and not result.swap else []
        shown = [tables.headline(result), *paired, *shown, tables.usage(result)]
    return "\n\n".join(map(table, shown))


def conversations(result: ConverseResult) -> str:
    parts = [escape(f"{courses.title_of(found)}. {courses.finding(found)}") for found in result.pairings]
    parts += [table(courses.headline(result)), table(courses.gaps(result))]
    if result.ranking:
        parts += [escape(rankings.answer(result.ranking)), table(rankings.differences(result.ranking))]
    return "\n\n".join(parts)


def benchmark_scores(result: ScoresResult) -> str:
    parts = [table(scores.headline(result)), *map(escape, result.warnings)]
    for benchmark in result.benchmarks:
        parts += [
            escape(f"{sensitivity.finding(one)} {sensitivity.limits(one)}") for one in benchmark.sensitivity
        ]
        parts += [escape(rankings.answer(benchmark.ranking))] if benchmark.ranking else []
    return "\n\n".join(parts)


def data_checks(suites: Sequence[SuiteResult]) -> str:
    rows = [
        [suite.suite, check, f"{suite.rows:,}", "passed" if suite.rows else "nothing to check"]
        for suite in suites
        for check in suite.checks
    ]
    return table((["After", "Check", "Rows", "Result"], rows))
