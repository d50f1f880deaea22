"""The synthetic sample that `walkaway demo` audits."""

from pathlib import Path


def is_sample(path: str) -> bool:
    return Path(path).parent == Path(__file__).resolve().parent
