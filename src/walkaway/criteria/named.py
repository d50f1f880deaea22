"""The way from a figure, which may be a stored one, back to its criterion."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from traceback import format_exc
from typing import Annotated

from pydantic import Field

from walkaway.core.errors import InputError
from walkaway.core.settings.bounds import CRITERIA
from walkaway.criteria.criterion import Criterion, Unit
from walkaway.stats.bootstrap import Estimate
from walkaway.stats.formatting import interval

_UNINSTALLED = Criterion(description="", measure=lambda probes: probes.untestable("its plug-in is gone"))


@dataclass(frozen=True)
class PlugIn:
    """It is stored with a figure, which then reads the same once the plug-in is gone."""

    name: str
    unit: Unit


@dataclass(frozen=True)
class NamedFigure:
    name: str
    plug_in: Annotated[PlugIn | None, Field(exclude_if=lambda plug_in: plug_in is None)] = field(
        default=None, kw_only=True
    )

    @property
    def criterion_name(self) -> str:
        owners = (name for name in CRITERIA.built_in if self.name in CRITERIA[name].titles)
        return self.plug_in.name if self.plug_in else next(owners, self.name)

    @property
    def criterion(self) -> Criterion:
        with suppress(KeyError, InputError):
            if isinstance(criterion := CRITERIA[self.criterion_name], Criterion):
                return criterion
        return _UNINSTALLED

    @property
    def unit(self) -> Unit:
        return self.plug_in.unit if self.plug_in else self.criterion.unit

    @property
    def scale(self) -> int:
        return 100 if self.unit == "points" else 1

    @property
    def digits(self) -> int:
        return 1 if self.unit == "points" else 2

    @property
    def title(self) -> str:
        return self.criterion.titles.get(self.name, self.name.replace("_", " "))

    @property
    def heading(self) -> str:
        return self.title[0].upper() + self.title[1:] + ("" if self.unit == "plain" else f", {self.unit}")

    @property
    def use(self) -> str:
        return self.criterion.use or self.title

    def written(self, value: Estimate | None) -> str:
        return interval(value, self.scale, self.digits)


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """A plug-in's error is the user's to fix. Its own words may quote a customer, so they stay out of the message."""
    try:
        yield
    except Exception as error:
        if name in CRITERIA.built_in:
            raise
        raise InputError(f"The criterion {name} raised {type(error).__name__}.", format_exc()) from None
