"""Find and read a model's files, in a folder or on the Hugging Face hub, and tell one set from another."""

import hashlib
import json
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from walkaway.core.errors import InputError, RunError

_STORED_AS = {"F32": "<f4", "F16": "<f2", "BF16": "<u2", "I64": "<i8"}


def fetch(weights: str, patterns: Sequence[str], optional: Sequence[str] = ()) -> Path:
    """The folder that holds a file for each glob in `patterns`. `weights` is that folder, or a hub name.

    Files already in the hub's cache are used without any network request.
    """
    folder = Path(weights).expanduser()
    if not folder.is_dir():
        if folder.exists() or folder.is_absolute() or weights.startswith("."):
            raise InputError(f"{weights}: there is no such folder of weights.")
        folder = _from_hub(weights, patterns, optional)
    if missing := _missing(folder, patterns):
        raise InputError(f"{weights} lacks {', '.join(missing)}.")
    return folder


def fingerprint(file: Path) -> str:
    """The file's SHA-256, read in full only when the file is new or has changed."""
    memo = derived_folder([file]) / "sha256"
    if not memo.exists():
        with file.open("rb") as stream, written_whole(memo) as draft:
            draft.write_text(hashlib.file_digest(stream, "sha256").hexdigest())
    return memo.read_text()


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
    """Read by hand because NumPy, and so the safetensors package without torch, has no bfloat16."""
    with file.open("rb") as stream:
        start = 8 + int.from_bytes(stream.read(8), "little")
        if start > file.stat().st_size:
            raise ValueError(f"{file.name} is not a safetensors file")
        header = json.loads(stream.read(start - 8))
    header.pop("__metadata__", None)
    for name, entry in sorted(header.items()):
        offset = start + entry["data_offsets"][0]
        values = np.fromfile(file, _STORED_AS[entry["dtype"]], math.prod(entry["shape"]), offset=offset)
        if entry["dtype"] == "BF16":
            values = (values.astype(np.uint32) << 16).view(np.float32)
        yield name, values.astype(np.float32, copy=False).reshape(entry["shape"])


def _missing(folder: Path, patterns: Sequence[str]) -> list[str]:
    return [pattern for pattern in patterns if not any(file.is_file() for file in folder.glob(pattern))]


def _from_hub(name: str, patterns: Sequence[str], optional: Sequence[str]) -> Path:
    import httpx2
    from huggingface_hub import errors, snapshot_download

    wanted = [*patterns, *optional]
    try:
        with suppress(errors.LocalEntryNotFoundError):
            cached = Path(snapshot_download(name, allow_patterns=wanted, local_files_only=True))
            if not _missing(cached, patterns):
                return cached
        return Path(snapshot_download(name, allow_patterns=wanted))
    except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
        message = f"{name} is neither a folder nor a model on the hub that you have access to."
        raise InputError(message, str(error)) from None
    except (OSError, httpx2.HTTPError) as error:
        message = f"{name} could not be downloaded. Check the network, or set weights to a local copy."
        raise RunError(message, str(error)) from None
