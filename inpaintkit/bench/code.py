"""A fingerprint of a plugin's code, so that work done by other code is never taken for its own."""

import ast
from collections.abc import Iterable
from importlib.machinery import PathFinder
from importlib.util import decode_source, resolve_name
from pathlib import Path
from sys import modules

from inpaintkit.files.journal import digest
from inpaintkit.registry import Entry


def code_of(entries: Iterable[Entry]) -> str:
    """It covers each target's module and all that this imports from its own package, but not comments or layout."""
    sources: dict[str, str] = {}
    waiting = [entry.target.partition(":")[0] for entry in entries if entry.load()]
    while waiting:
        name = waiting.pop()
        if name in sources or (path := _file_of(name)) is None:
            continue
        tree, wanted = ast.parse(decode_source(path.read_bytes())), list[str]()
        package = name if path.stem == "__init__" else name.rpartition(".")[0]
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                wanted += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                home = resolve_name("." * node.level + (node.module or ""), package)
                wanted += [home, *(f"{home}.{alias.name}" for alias in node.names)]
        sources[name] = ast.unparse(tree)
        waiting += [each for each in wanted if each.partition(".")[0] == name.partition(".")[0]]
    return digest(*sorted(sources.values()))


def _file_of(module: str) -> Path | None:
    """Without importing it, since it may be one that is imported only on use."""
    top, *parts = module.split(".")
    spec = getattr(modules.get(top), "__spec__", None)
    for part in parts:
        spec = spec and PathFinder.find_spec(part, list(spec.submodule_search_locations or ()))
    return Path(spec.origin) if spec and str(spec.origin).endswith(".py") else None
