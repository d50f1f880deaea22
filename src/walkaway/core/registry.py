"""The hook through which walkaway's own parts, and those in a user's package, are found by name."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from typing import TypeVar

from walkaway.core.errors import InputError

Part = TypeVar("Part")


class Registry(Mapping[str, Part]):
    """Each part is an entry point, `"module:name"`, which is imported on first use.

    The built-in ones come first, in the order given. Installed packages add theirs under `group`.
    """

    def __init__(self, group: str, built_in: Mapping[str, str]) -> None:
        self.group = group
        self.built_in = built_in

    def __getitem__(self, name: str) -> Part:
        entry = self._entries[name]
        try:
            part: Part = entry.load()
        except Exception as error:
            if name in self.built_in:
                raise
            raise InputError(
                f"The plug-in {name} in {self.group} cannot be loaded from {entry.value}.", repr(error)
            ) from None
        return part

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    @cached_property
    def _entries(self) -> dict[str, EntryPoint]:
        entries = {name: EntryPoint(name, value, self.group) for name, value in self.built_in.items()}
        for entry in sorted(entry_points(group=self.group), key=lambda entry: entry.name):
            if entries.setdefault(entry.name, entry).value != entry.value:
                raise InputError(
                    f"{entry.value} and {entries[entry.name].value} both register {entry.name} in {self.group}."
                )
        return entries
