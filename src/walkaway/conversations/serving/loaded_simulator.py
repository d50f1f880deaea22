"""A simulator file as a plain callable."""

import asyncio
import threading
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from walkaway.conversations.serving.chat_messages import AS_IN_LOGS, read_chat
from walkaway.conversations.serving.file_customer import CustomerTurn, FileCustomer
from walkaway.core.errors import RunError
from walkaway.core.settings.settings_file import load_settings

Messages = Sequence[Mapping[str, Any]]


class LoadedSimulator:
    """It has an event loop of its own, so it can be called from any thread, and from a notebook."""

    def __init__(self, customer: FileCustomer) -> None:
        self.audit: dict[str, Any] = customer.file.audit
        self._customer = customer
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="walkaway-simulator", daemon=True)
        self._thread.start()

    def __call__(
        self, messages: Messages, profile: Mapping[str, Any] | None = None, **options: Any
    ) -> str | None:
        """The customer's next turn, or None if they say no more. It takes the options of `answer`."""
        return self.answer(messages, profile, **options).text

    def answer(
        self,
        messages: Messages,
        profile: Mapping[str, Any] | None = None,
        *,
        goal: str | None = None,
        seed: int | None = None,
        intent: str | None = None,
        max_turns: int | None = None,
    ) -> CustomerTurn:
        """The customer is `user`, as in logs. A system message is the agent's, and is not read."""
        if self._loop.is_closed():
            raise RunError("This simulator was closed.")
        prefix = read_chat(messages, AS_IN_LOGS).turns
        answering = self._customer.answer(prefix, profile, goal, seed, intent, max_turns)
        return asyncio.run_coroutine_threadsafe(answering, self._loop).result()

    def close(self) -> None:
        if not self._loop.is_closed():
            asyncio.run_coroutine_threadsafe(self._customer.close(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def load_simulator(path: str | Path, *, config: str | Path | None = None) -> LoadedSimulator:
    """Open a file written by `walkaway simulator fit`. Its models come from the settings."""
    customer = FileCustomer(Path(path).expanduser(), load_settings(config))
    for change in customer.changes():
        warnings.warn(change, stacklevel=2)
    return LoadedSimulator(customer)
