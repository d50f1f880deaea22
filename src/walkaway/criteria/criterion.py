"""What a criterion is. The built-in ones and those in a user's package are alike."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from walkaway.core.settings.bounds import Bound
from walkaway.stats.bootstrap import Draws
from walkaway.stats.figure import Figure
from walkaway.stats.formatting import is_in_points
from walkaway.stats.labelled_probes import LabelledProbes

_LIMITS = {
    "within": "The figure must lie within plus or minus this.",
    "at_most": "The figure must be at most this.",
    "between": "The figure must lie between these two.",
}


@dataclass(frozen=True, kw_only=True)
class Criterion:
    """A figure that must keep a bound. It is named where it is registered, and `[criteria]` uses that name."""

    description: str  # one plain sentence that says what it asks
    # Several figures under one bound are returned by name.
    measure: Callable[[LabelledProbes], Draws | Figure | Mapping[str, Draws | Figure]]
    limit: Literal["within", "at_most", "between"] = "within"
    ideal: float = 0  # what a perfect simulator scores; `within` and `at_most` count from here
    default_bound: Bound | None = None  # None: off unless set, as a plug-in always is

    def __post_init__(self) -> None:
        if self.limit not in _LIMITS:
            raise ValueError(f"limit must be one of {', '.join(_LIMITS)}")

    def setting(self, name: str) -> tuple[Any, Any]:
        """The type and field of its key in `[criteria]`."""
        bound: Any = Annotated[float, Field(gt=0, lt=1 if is_in_points(name) else None)]
        if self.limit == "between":
            bound = Annotated[tuple[float, float], AfterValidator(self._holds_the_ideal)]
        field = Field(self.default_bound, description=f"{self.description} {_LIMITS[self.limit]}")
        return (bound | None if self.default_bound is None else bound), field

    def ends(self, bound: Bound) -> tuple[float | None, float]:
        """The lowest and the highest figure that `bound` allows."""
        if isinstance(bound, tuple):
            return bound
        return (self.ideal - bound if self.limit == "within" else None), self.ideal + bound

    def _holds_the_ideal(self, bounds: tuple[float, float]) -> tuple[float, float]:
        if not bounds[0] < self.ideal < bounds[1]:
            raise ValueError(
                f"must be a lower bound below {self.ideal:g} and an upper bound above {self.ideal:g}"
            )
        return bounds
