"""Sides in a chat that names its speakers."""

from collections.abc import Iterable

from walkaway.ingestion.messages import MessageReader


def with_other_side(names: Iterable[str], reader: MessageReader) -> dict[str, str]:
    """Each name's role. Customers have all sorts of names, so the only one left is the side that is missing."""
    roles = {name: name for name in names}
    unplaced = [name for name in roles if reader.side_of(name) is None]
    missing = {"agent", "customer"} - set(map(reader.side_of, roles))
    if len(unplaced) == len(missing) == 1:
        side = missing.pop()
        roles[unplaced[0]] = next(role for role, placed in reader.sides.items() if placed == side)
    return roles
