"""Settings for how much a run may spend, and where its calls are sent from."""

from typing import Self

from pydantic import Field, model_validator

from walkaway.core.settings.section import Section


class BudgetSettings(Section):
    max_calls: int | None = Field(None, ge=0)
    """The most calls that one run may make to endpoints and callables, retries included."""
    max_cost: float | None = Field(None, ge=0)
    """The most that one run may spend at endpoints, in the currency of their prices."""


class DaskSettings(Section):
    address: str | None = Field(None, min_length=1)
    """A Dask scheduler whose workers send the calls to endpoints, such as `tls://scheduler:8786`."""
    workers: int | None = Field(None, ge=1, le=64)
    """In place of an address, start a cluster of this many processes on this machine."""
    batch_size: int = Field(32, ge=1)
    """The most calls in one Dask task. A model's `concurrency` should be several times this."""

    @model_validator(mode="after")
    def _names_one_cluster(self) -> Self:
        if bool(self.address) == bool(self.workers):
            raise ValueError("needs exactly one of address and workers")
        return self
