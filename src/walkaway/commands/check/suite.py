"""A suite file: its target, its criterion, and its cases with what each one expects."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from walkaway.core.errors import InputError
from walkaway.core.settings.section import CallableName, Section
from walkaway.core.settings.settings_file import load_toml
from walkaway.core.settings.sources import Texts
from walkaway.core.turns import BLOCKERS, EMOTIONS, STAGES, Turn

SHIPPED = ("perceiver", "simulator")
LEFT = "left"  # the stage of a simulator that says nothing and goes
UNLABELLED = "unlabelled"  # the stage of a blank turn that the perceiver declines to read

# The fields of each target's output, with their values where those are fixed.
_FIELDS: dict[str, dict[str, tuple[str, ...]]] = {
    "perceiver": {"stage": (*STAGES, UNLABELLED), "emotion": EMOTIONS, "blocker": BLOCKERS},
    "simulator": {"stage": (*STAGES, LEFT), "status": ("answered", LEFT)},
}
_TARGET_KEYS = {
    "perceiver": set(),
    "simulator": {"simulator"},
    "callable": {"callable", "version"},
    "endpoint": {"model", "system", "temperature", "max_tokens"},
}


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


Pattern = Annotated[str, Field(min_length=1), AfterValidator(_compiles)]


class TargetSettings(Section):
    kind: Literal["perceiver", "simulator", "callable", "endpoint"]
    """What the cases are put to."""
    simulator: str | None = None
    """For `simulator`: a `[simulators.NAME]` entry. By default, each of them."""
    callable: CallableName | None = None
    """For `callable`: `package.module:function`, which takes the messages and the profile."""
    version: str | None = Field(None, coerce_numbers_to_str=True)
    """The callable's version. Change it when something other than its code changes its replies."""
    model: str | None = None
    """For `endpoint`: a `[models.NAME]` entry."""
    system: str | None = None
    """For `endpoint`: the system prompt."""
    temperature: float = Field(0, ge=0, le=2)
    """For `endpoint`: sampling temperature."""
    max_tokens: int = Field(400, ge=1)
    """For `endpoint`: cap on a reply's length."""

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if stray := self.model_fields_set - {"kind"} - _TARGET_KEYS[self.kind]:
            raise ValueError(f'kind = "{self.kind}" takes no {min(stray)}')
        if self.kind == "callable" and not self.callable:
            raise ValueError('kind = "callable" needs callable')
        if self.kind == "endpoint" and not self.model:
            raise ValueError('kind = "endpoint" needs model')
        return self


class SuiteCriterion(Section):
    ordinary: float = Field(gt=0, le=1)
    """The share of ordinary cases that must pass."""
    boundary: float = Field(gt=0, le=1)
    """The share of boundary cases that must pass."""


class Expectation(Section):
    field: str | None = Field(None, min_length=1)
    """Grade this JSON field of the output, such as `order.items.0`, in place of its text."""
    equals: Texts = Field(default_factory=list)
    """It is this value, or one of these."""
    not_equals: Texts = Field(default_factory=list)
    """It is none of these."""
    contains: Texts = Field(default_factory=list)
    """It holds all of these, in any case."""
    not_contains: Texts = Field(default_factory=list)
    """It holds none of these, in any case."""
    pattern: Pattern | None = None
    """This regular expression is found in it."""
    not_pattern: Pattern | None = None
    """This one is not."""
    rubric: str | None = Field(None, min_length=1)
    """What the suite's `grader` must find to be true of it."""

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        tests = self.model_dump(exclude={"field"})
        if not any(tests.values()):
            raise ValueError(f"needs one of {', '.join(tests)}")
        if "" in (*self.contains, *self.not_contains):
            raise ValueError("every text contains the empty one")
        return self


class Case(Section):
    name: str = Field(min_length=1)
    boundary: str | None = Field(None, min_length=1)
    """The kind of boundary that the case tests. Without it, the case is ordinary."""
    history: list[str] = Field(default_factory=list)
    """Earlier turns, oldest first. Speakers alternate, so the last is from the other side than `input`."""
    input: str
    """The agent's turn for a simulator, and the customer's for any other target."""
    padding: str = ""
    """Put before `input`, `padding_times` over, to make a very long turn."""
    padding_times: int = Field(1, ge=1, le=10_000)
    profile: dict[str, Any] = Field(default_factory=dict)
    language: str = Field("en", pattern=r"^[a-z]{2,3}$")
    """An ISO 639-1 code."""
    expect: list[Expectation] = Field(min_length=1)
    """The case passes if all of these hold."""

    @property
    def text(self) -> str:
        return self.padding * self.padding_times + self.input

    def turns(self, ends_on_agent: bool) -> tuple[Turn, ...]:
        texts = [*self.history, self.text]
        return tuple(
            Turn("agent" if (len(texts) - place) % 2 == ends_on_agent else "customer", text)
            for place, text in enumerate(texts)
        )


class GraderLabel(Section):
    rubric: str = Field(min_length=1)
    input: str = ""
    output: str
    verdict: Literal["pass", "fail"]
    """What the grader should say of this output."""


class Suite(Section):
    note: str | None = None
    """Shown with the result: who wrote the cases, for instance."""
    grader: str | None = None
    """The `[models.NAME]` entry that grades by rubric."""
    target: TargetSettings
    criterion: SuiteCriterion
    cases: list[Case] = Field(min_length=1)
    labels: list[GraderLabel] = Field(default_factory=list)
    """Outputs whose right grade is known, to check the grader against."""

    @model_validator(mode="after")
    def _can_be_graded(self) -> Self:
        if self.labels and not self.grader:
            raise ValueError("[[labels]] check a grader, and the suite names none")
        names = [case.name for case in self.cases]
        for case in self.cases:
            if names.count(case.name) > 1:
                raise ValueError(f"several cases are named {case.name!r}")
            for expectation in case.expect:
                if fault := self._fault_in(expectation):
                    raise ValueError(f"case {case.name!r}: {fault}")
        return self

    def _fault_in(self, expectation: Expectation) -> str | None:
        if expectation.rubric and not self.grader:
            return 'a rubric needs grader = "NAME" at the top of the file'
        fields = _FIELDS.get(self.target.kind)
        if not fields or not expectation.field:
            return None
        if expectation.field not in fields:
            return f"a {self.target.kind} has no field {expectation.field!r}, only {', '.join(fields)}"
        # A misspelt label under not_equals would pass whatever came back.
        values = fields[expectation.field]
        if unknown := {*expectation.equals, *expectation.not_equals} - set(values):
            return f"{expectation.field} is never {min(unknown)!r}, only {', '.join(values)}"
        return None


def load_suite(name: str) -> Suite:
    """`name` is a shipped suite's, or a path."""
    path = Path(__file__).with_name(f"{name}.toml") if name in SHIPPED else Path(name).expanduser()
    if not path.exists():
        raise InputError(f"{name}: no such file. The shipped suites are {', '.join(SHIPPED)} and planted.")
    return load_toml(path, Suite, "the cases")
