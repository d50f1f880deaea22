"""Settings that say where the inputs are and how to read them."""

from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, BeforeValidator, Field

from walkaway.settings.section import LocalPath, Section


def _as_texts(given: Any) -> list[str]:
    values = given if isinstance(given, list) else [given]
    if any(isinstance(value, dict | list) for value in values):
        raise ValueError("takes a value or a list of values")
    return [str(value).lower() if isinstance(value, bool) else str(value) for value in values]


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone; write one like 'UTC' or 'Asia/Tokyo'") from None
    return name


def _as_renames(given: Any) -> Any:
    return {name: name for name in given} if isinstance(given, list) else given


Texts = Annotated[list[str], BeforeValidator(_as_texts)]
Zone = Annotated[str, AfterValidator(_known_zone)]
Renames = Annotated[dict[str, str], BeforeValidator(_as_renames)]


class IdColumns(Section):
    conversation_id: str | None = None
    """Column of the conversation's id."""
    customer_id: str | None = None
    """Column of the customer's id."""


class LogColumns(IdColumns):
    timestamp: str | None = None
    """Column of the message's time."""
    role: str | None = None
    """Column that says who spoke."""
    content: str | None = None
    """Column of the text."""
    order: str | None = None
    """Column of numbers that orders messages with equal or no times. Without it, file order does."""
    paid: str | None = None
    """Column of the outcome, true or false."""
    paid_at: str | None = None
    """Column of the payment's time."""
    language: str | None = None
    """Column of the conversation's language."""


class PaymentColumns(IdColumns):
    paid_at: str | None = None
    """Column of the payment's time."""
    amount: str | None = None
    """Column of the amount. Zero or less is no payment."""
    status: str | None = None
    """Column of the status."""


class Roles(Section):
    agent: Texts = []
    """Role values that mean the agent, beside the usual ones."""
    customer: Texts = []
    """Role values that mean the customer."""
    other: Texts = []
    """Role values of messages that neither side said, such as system notices."""


class Statuses(Section):
    paid: Texts = []
    """Status values that mean a payment, beside the usual ones."""
    refunded: Texts = []
    """Status values that mean a payment which was refunded."""
    unpaid: Texts = []
    """Status values that mean no payment."""


class Source(Section):
    path: LocalPath | None = None
    """A file, folder or glob. It may be left out if the files are named on the command line."""
    where: dict[str, Texts] = {}
    """Keep only rows in which each named column has this value, or one of these values."""
    timezone: Zone | None = None
    """Zone of the times that carry none."""
    when_rewritten: Literal["add", "replace"] = "add"
    """For `nightly`: whether a rewritten file adds to its earlier versions, or is always the whole export."""

    _is_from_caller: bool = False

    @property
    def is_from_caller(self) -> bool:
        return self._is_from_caller

    def for_path(self, path: str) -> Self:
        """This mapping, for a file that the caller named."""
        copy = self.model_copy(update={"path": path})
        copy._is_from_caller = True
        return copy


class LogSource(Source):
    columns: LogColumns = Field(default_factory=LogColumns)
    roles: Roles = Field(default_factory=Roles)
    fields: Renames = {}
    """For a table: columns that hold profile fields, as a list or as `{ name = "column" }`."""
    attributes: Renames = {}
    """For a table: columns to slice results by, in the same form. They never reach a model."""
    language: str | None = None
    """Language of the conversations that state none. By default it is detected."""


class PaymentSource(Source):
    columns: PaymentColumns = Field(default_factory=PaymentColumns)
    statuses: Statuses = Field(default_factory=Statuses)


class ProfileSource(Source):
    columns: IdColumns = Field(default_factory=IdColumns)
    fields: Renames = {}
    """Columns to read, as a list or as `{ name = "column" }`. By default all but the ids."""
