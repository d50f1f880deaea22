"""The user's own code behind a callable, so that cached replies are reused only while it stays the same."""

import ast
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec, resolve_name
from pathlib import Path

from walkaway.core.digest import digest

_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
_imported: dict[str, str] = {}  # each module's code, as this process last imported it


def code_digest(module: str) -> str | None:
    """None for code that has no file, as in a notebook."""
    sources = _own_sources(module)
    return digest(sorted(sources.items()))[:12] if module in sources else None


def unload_if_changed(module: str) -> None:
    """A process that outlives an edit would otherwise store the old code's replies under the new code's key."""
    sources = _own_sources(module)
    if any(_imported.get(name, source) != source for name, source in sources.items()):
        for name in sources.keys() - {"__main__"}:
            sys.modules.pop(name, None)
    _imported.update(sources)


def _own_sources(module: str) -> dict[str, str]:
    """The module, and those of the user's that it imports at any depth, without comments or layout."""
    sources: dict[str, str] = {}
    waiting, seen = [module], {""}
    while waiting:
        if (name := waiting.pop()) in seen:
            continue
        seen.add(name)
        package = name.rpartition(".")[0]
        waiting.append(package)
        path = _find(name)
        if path is None or (name.partition(".")[0] != module.partition(".")[0] and _is_library(name, path)):
            continue
        content = path.read_bytes() if path.is_file() else b""
        sources[name] = content.hex()  # as it stays if it is compiled, or does not parse
        with suppress(SyntaxError, ValueError, RecursionError):
            tree = ast.parse(content)
            waiting += _imports(tree, name if path.stem == "__init__" else package)
            sources[name] = ast.unparse(tree)
    return sources


def _find(name: str) -> Path | None:
    """Imports nothing, as `find_spec` would for a dotted name. A package may have no `__init__.py`."""
    top, *below = name.split(".")
    with suppress(ValueError):  # a loaded module with no spec, such as a script
        if spec := find_spec(top):
            places = [Path(folder, *below) for folder in spec.submodule_search_locations or ()]
            files = [file for place in places for file in (place / "__init__.py", Path(f"{place}.py"), place)]
            if spec.has_location and not below:
                return Path(str(spec.origin))
            return next((file for file in files if file.exists()), None)
    file = getattr(sys.modules.get(name), "__file__", None)
    return Path(file) if file and Path(file).is_file() else None


def _is_library(name: str, path: Path) -> bool:
    is_standard = path.is_relative_to(sysconfig.get_path("stdlib"))
    return is_standard or name.partition(".")[0] == "walkaway" or not _LIBRARY_FOLDERS.isdisjoint(path.parts)


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    """Also those inside functions. In `from a import b`, b may be a module."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):  # a relative import that leads nowhere
                base = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{base}.{alias.name}" for alias in node.names)
