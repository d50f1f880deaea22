"""Put a suite's cases to each of its targets, and grade what comes back."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from walkaway.commands.check.check_result import CaseResult, Score, SuiteRun, worst_verdict
from walkaway.commands.check.rubric import grade_by_rubric, measure_agreement
from walkaway.commands.check.suite import Case, Expectation, Suite
from walkaway.commands.check.targets import NoAnswer, Output, Target, build_targets, named_model
from walkaway.core.settings.root import Settings
from walkaway.engine.context import RunContext
from walkaway.llm.dispatcher import Batch
from walkaway.llm.pool import ModelPool

_FENCE = re.compile(r"\A\s*```\w*\s*(.*?)\s*```\s*\Z", re.DOTALL)


class SuiteRunner:
    """Making one calls nothing, so a mistake in any suite is found before the first call is paid for."""

    def __init__(self, name: str, suite: Suite, settings: Settings, models: ModelPool) -> None:
        self._name = name
        self._suite = suite
        self._targets = build_targets(suite, settings, models)
        self.models = [model for target in self._targets for model in target.models]
        self.is_for_every_simulator = suite.target.kind == "simulator" and not suite.target.simulator
        self._grader = named_model(suite.grader, settings, models) if suite.grader else None

    def run(self, context: RunContext) -> list[SuiteRun]:
        suite, dispatcher = self._suite, context.dispatcher
        agreement = None
        if self._grader:
            dispatcher.register(self._grader)
            (agreement,), _ = dispatcher.run_batch([partial(measure_agreement, self._grader, suite.labels)])
        runs = []
        for target in self._targets:
            context.progress.say(f"Putting {len(suite.cases)} cases to {target.name}.")
            for model in target.models:
                dispatcher.register(model)
            cases, _ = dispatcher.run_batch([partial(self._run_case, target, case) for case in suite.cases])
            ordinary = Score.of([case for case in cases if not case.boundary], suite.criterion.ordinary)
            boundary = Score.of([case for case in cases if case.boundary], suite.criterion.boundary)
            runs.append(
                SuiteRun(
                    suite=self._name,
                    target=target.name,
                    model=target.models[0].description,
                    verdict=worst_verdict([ordinary.verdict, boundary.verdict]),
                    ordinary=ordinary,
                    boundary=boundary,
                    grader=agreement,
                    note=suite.note,
                    cases=cases,
                )
            )
        return runs

    async def _run_case(self, target: Target, case: Case, batch: Batch) -> CaseResult:
        result = partial(CaseResult, case.name, case.boundary)
        if not target.can_take(case):
            return result("skipped", [f"the perceiver does not know the language {case.language}"])
        output = None
        try:
            output = await target.answer(case, batch)
            faults = await self._faults(case, output, batch)
        except NoAnswer as why:
            return result("error", [f"no answer ({why})"], output.text if output else None)
        stage = (output.fields or {}).get("stage")
        return result("failed" if faults else "passed", faults, output.text, stage)

    async def _faults(self, case: Case, output: Output, batch: Batch) -> list[str]:
        faults = []
        for expectation in case.expect:
            text = graded_text(output, expectation.field)
            if text is None:
                faults.append(f"the output has no field {expectation.field}")
                continue
            faults += faults_by_code(expectation, text)
            if (rubric := expectation.rubric) and self._grader:
                verdict = await grade_by_rubric(self._grader, rubric, case.text, text, batch)
                faults += [f"the grader does not find that: {rubric}"] if verdict == "fail" else []
        return faults


def graded_text(output: Output, field: str | None) -> str | None:
    """The output's text, or one of its fields as text. None if that field is missing or null."""
    if field is None:
        return output.text
    value: Any = output.fields if output.fields is not None else _parsed(output.text)
    for key in field.split("."):
        if isinstance(value, list):
            value = {str(place): item for place, item in enumerate(value)}
        value = value.get(key) if isinstance(value, dict) else None
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def faults_by_code(expectation: Expectation, text: str) -> Iterator[str]:
    subject = expectation.field or "the text"
    value, folded = text.strip(), text.casefold()
    if expectation.equals and value not in expectation.equals:
        yield f"{subject} should be {' or '.join(expectation.equals)}"
    if value in expectation.not_equals:
        yield f"{subject} should not be {value or 'empty'}"
    for part in expectation.contains:
        if part.casefold() not in folded:
            yield f"{subject} should contain {part!r}"
    for part in expectation.not_contains:
        if part.casefold() in folded:
            yield f"{subject} should not contain {part!r}"
    if expectation.pattern and not re.search(expectation.pattern, text):
        yield f"{subject} should match {expectation.pattern}"
    if expectation.not_pattern and re.search(expectation.not_pattern, text):
        yield f"{subject} should not match {expectation.not_pattern}"


def _parsed(text: str) -> Any:
    try:
        return json.loads(_FENCE.sub(r"\1", text))
    except (ValueError, RecursionError):
        return None
