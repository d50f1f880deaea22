"""Read a TOML file into its sections, and say where it is wrong."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from walkaway.core.defaults import DEFAULT_CONFIG
from walkaway.core.errors import InputError
from walkaway.core.settings.root import Settings
from walkaway.core.settings.section import Section

Root = TypeVar("Root", bound=Section)


def load_settings(config: str | Path | None) -> Settings:
    """With no file named, read `walkaway.toml` if there is one."""
    path = Path(config or DEFAULT_CONFIG)
    if config is None and not path.exists():
        return Settings()
    return load_toml(path, Settings, "the settings")


def load_toml(path: Path, root: type[Root], contents: str) -> Root:
    """`contents` is a plural, such as "the settings", for error messages."""
    text = _read_text(path, contents)
    try:
        return root.model_validate(tomllib.loads(text), context={"folder": path.parent})
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
    except ValidationError as error:
        raise InputError("\n".join(_describe(path, text, fault) for fault in error.errors())) from None


def _read_text(path: Path, contents: str) -> str:
    try:
        data = path.read_bytes()
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: cannot read {contents}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: {contents} are not UTF-8 text; save them as UTF-8") from None
    return re.sub(r"\r\n?", "\n", text)


def _describe(path: Path, text: str, fault: Mapping[str, Any]) -> str:
    cause = fault["msg"].removeprefix("Value error, ")
    place = [part for part in fault["loc"] if isinstance(part, str)]
    if fault["type"] == "list_type" and len(place) == 1:
        cause = f"write it with double brackets: [[{place[0]}]]"
    unknown = re.match(r"unknown key '(.+?)'", cause)
    line = _find_line(text, [*fault["loc"], *(unknown.groups() if unknown else ())])
    return f"{path}{f', line {line}' if line else ''}: {'.'.join(place) + ': ' if place else ''}{cause}"


def _find_line(text: str, keys: Sequence[str | int]) -> int | None:
    """Follow the keys through the text, since tomllib keeps no positions."""
    text = re.sub(r"(?m)^\s*?#.*$", lambda comment: "\n" * comment[0].count("\n"), text)
    at, pattern = -1, ""
    for key in keys:
        if isinstance(key, int):
            repeats = key if text[:at].endswith("[[") else 0
            pattern = pattern.replace(r"(?=\s*[=.\]])", r"(?=\]\])")
        else:
            repeats, pattern = 1, rf"(?<![\w-]){re.escape(key)}\"?(?=\s*[=.\]])"
        for _ in range(repeats):
            if match := re.compile(pattern).search(text, at + 1):
                at = match.start()
    return text.count("\n", 0, at) + 1 if at >= 0 else None
