"""Find and read a model's files, in a folder or on the Hugging Face hub, and tell one set from another."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from walkaway.core.errors import InputError, RunError

# A publisher can replace the files behind a name. Raise HEAD_VERSION with any change to an encoder's commit.
_PINNED = {
    "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}


def fetch(weights: str, patterns: Sequence[str], optional: Sequence[str] = ()) -> Path:
    """The folder that holds a file for each glob in `patterns`. `weights` is that folder, or a hub name.

    A hub name may end in `@` and a revision. Files already in the hub's cache are used without any network request.
    """
    folder = Path(weights).expanduser()
    if not folder.is_dir():
        if folder.exists() or folder.is_absolute() or weights.startswith("."):
            raise InputError(f"{weights}: there is no such folder of weights.")
        folder = _from_hub(weights, patterns, optional)
    if missing := _missing(folder, patterns):
        raise InputError(f"{weights} lacks {', '.join(missing)}.")
    return folder


def shown_name(weights: str) -> str:
    """A hub name in full, or the last part of a path, so that no report holds a local folder."""
    path = Path(weights)
    return path.name if path.is_absolute() or path.exists() or weights.startswith((".", "~")) else weights


def fingerprint(file: Path) -> str:
    """The file's SHA-256, read in full only when the file is new or has changed."""
    memo = derived_folder([file]) / "sha256"
    if not memo.exists():
        with file.open("rb") as stream, written_whole(memo) as draft:
            draft.write_text(hashlib.file_digest(stream, "sha256").hexdigest())
    return memo.read_text()


def converted(sources: Iterable[Path], name: str, write: Callable[[Path], None]) -> Path:
    """The file that `write` makes from these sources. Only one process makes it, and only once."""
    target = derived_folder(sources) / name
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            with written_whole(target) as draft:
                write(draft)
    return target


def derived_folder(sources: Iterable[Path]) -> Path:
    """A folder in the user's Hugging Face assets cache for what is made from these files as they are now."""
    from huggingface_hub import cached_assets_path
    from huggingface_hub.constants import HF_ASSETS_CACHE

    stamps = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in sorted(sources)]
    name = hashlib.sha256(repr(stamps).encode()).hexdigest()[:24]
    try:
        return cached_assets_path("walkaway", "weights", name, assets_dir=HF_ASSETS_CACHE)
    except OSError as error:
        raise RunError("The Hugging Face cache cannot be written; set HF_HOME.", str(error)) from None


@contextmanager
def written_whole(target: Path) -> Iterator[Path]:
    """Yield a path to write to. It becomes `target` only if the block finishes."""
    draft = target.with_name(f"{target.name}.{os.urandom(4).hex()}.partial")
    try:
        yield draft
        draft.replace(target)
    except OSError as error:
        raise RunError(f"{target} could not be written: {error.strerror or error}.") from None
    finally:
        draft.unlink(missing_ok=True)


def read_safetensors(file: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """One tensor at a time, in the order of their names."""
    import ml_dtypes  # noqa: F401  (gives NumPy its bfloat16)
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(file, framework="numpy") as tensors:
            for name in sorted(tensors.keys()):
                yield name, tensors.get_tensor(name).astype(np.float32, copy=False)
    except SafetensorError:
        raise ValueError(f"{file.name} is not a safetensors file") from None


def _missing(folder: Path, patterns: Sequence[str]) -> list[str]:
    return [pattern for pattern in patterns if not any(file.is_file() for file in folder.glob(pattern))]


def _from_hub(name: str, patterns: Sequence[str], optional: Sequence[str]) -> Path:
    import httpx2
    from huggingface_hub import errors, snapshot_download

    repository, _, revision = name.partition("@")
    download = partial(
        snapshot_download,
        repository,
        revision=revision or _PINNED.get(repository),
        allow_patterns=[*patterns, *optional],
    )
    try:
        with suppress(errors.LocalEntryNotFoundError):
            cached = Path(download(local_files_only=True))
            if not _missing(cached, patterns):
                return cached
        return Path(download())
    except (errors.HFValidationError, errors.RepositoryNotFoundError, errors.RevisionNotFoundError) as error:
        message = f"{name} is neither a folder nor a model on the hub that you have access to."
        raise InputError(message, str(error)) from None
    except (OSError, httpx2.HTTPError) as error:
        message = f"{name} could not be downloaded. Check the network, or set weights to a local copy."
        raise RunError(message, str(error)) from None
