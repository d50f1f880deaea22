"""Customer ids are often e-mail addresses, so the store holds only keyed hashes of them."""

import secrets
from collections.abc import Sequence
from pathlib import Path

from walkaway.core.digest import digest
from walkaway.core.errors import InputError
from walkaway.store.database import Store
from walkaway.store.workspace import write_whole


def install_macros(store: Store, workspace: Path) -> None:
    """Define `customer_key_of` and the other conversions on this cursor."""
    # The secret stays outside the database, so that a copy of the tables cannot be matched to addresses.
    path = workspace / "customer.secret"
    expected = store.fact("secret_hash")
    if not path.exists() and expected is None:
        write_whole(path, secrets.token_hex(32))
    secret = path.read_text(encoding="utf-8").strip() if path.exists() else ""
    if expected is None:
        store.set_fact("secret_hash", digest(secret))
    elif expected != digest(secret):
        raise InputError(
            f"{path} is missing or changed, so customers cannot be matched. Restore it from a backup."
        )
    store.execute("set variable customer_secret = ?", secret)
    store.run("ingest/macros")


def customer_keys(store: Store, customer_ids: Sequence[str]) -> list[str]:
    query = "select distinct customer_key_of(id) as key from unnest(?::varchar[]) as ids(id) order by key nulls last"
    return [key for (key,) in store.execute(query, list(customer_ids)).fetchall() if key]
