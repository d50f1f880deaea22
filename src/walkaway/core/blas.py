"""Linear algebra on one thread: the products are small, and on a busy machine threads slow them tenfold."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


@cache
def _controller() -> Any:
    import scipy.linalg  # noqa: F401  (it brings a library of its own, which must be loaded to be found)

    return ThreadpoolController()


@contextmanager
def _limited() -> Iterator[None]:
    with _controller().limit(limits=1, user_api="blas"):
        yield


one_thread = _limited()  # a decorator, which sets the limit anew for each call
