"""Find what plugins offer, without importing any of it until it is used."""

import logging
from annotationlib import Format
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points
from inspect import Signature
from pkgutil import resolve_name
from typing import Any, Literal, get_args

import pluggy

from inpaintkit.errors import InpaintError, suggestion

Kind = Literal[
    "model",
    "recipe",
    "method",
    "generator",
    "discriminator",
    "loss",
    "optimiser",
    "domain",
    "finder",
    "dataset",
    "holes",
    "metric",
    "format",
    "labels",
    "command",
]
KINDS: tuple[Kind, ...] = get_args(Kind)
DETAILS: dict[Kind, set[str]] = {
    "model": {"default", "revision"},
    "method": {"default", "note", "trained_on", "suffixes"},
    "generator": {"note", "suffixes", "weightless"},
    "domain": {"default", "options"},
    "dataset": {"default"},
    "holes": {"default"},
    "metric": {"default", "switch", "validates"},
    "format": {"suffixes", "shares", "writes"},
    "labels": {"suffixes"},
}

hookimpl = pluggy.HookimplMarker("inpaintkit")
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Option:
    """A domain's own option: a keyword of `fill_file` and `inpaint`, and a flag of `inpaintkit fill`."""

    name: str
    help: str
    type: type | tuple[str, ...] = str
    """`bool` for a switch, or the words to choose from."""
    metavar: str | None = None


@dataclass(frozen=True)
class Entry:
    kind: Kind
    name: str
    summary: str
    target: str
    package: str
    details: dict[str, Any] = field(default_factory=dict)

    def load(self) -> Any:
        """Import the class that `target` names."""
        try:
            return resolve_name(self.target)
        except (ImportError, AttributeError, SyntaxError) as error:
            raise InpaintError(f"The {self.kind} '{self.name}' from {self.package} does not load: {error}") from error

    def create(self, *arguments: Any, **options: Any) -> Any:
        cls = self.load()
        try:
            signature(cls).bind(*arguments, **options)
        except TypeError as error:
            known = ", ".join(list(signature(cls).parameters)[len(arguments) :]) or "none"
            raise InpaintError(f"The {self.kind} '{self.name}' {error}. Its options: {known}.") from error
        return cls(*arguments, **options)


def signature(function: Callable[..., Any]) -> Signature:
    """A plugin's annotations may name types that only a type checker imports."""
    return Signature.from_callable(function, annotation_format=Format.FORWARDREF)


@dataclass
class Register:
    """What a plugin's hook is handed. Call it once for each thing that the plugin offers."""

    package: str
    entries: list[Entry] = field(default_factory=list)

    def __call__(self, kind: Kind, name: str, summary: str, target: str, **details: Any) -> None:
        """`target` is "module:Class"; for a recipe, its file; for a model, its folder or Hub repository.

        Details: `weightless=True` makes a generator a model too, as every method is; `suffixes` lists the file endings
        of a format, of labels, or of the files that a generator or method runs; a format `shares` the endings that
        labels use too, and `writes` lists its outputs' endings if they differ; `revision` pins a Hub model; `options`
        are a domain's `Option`s; `note` and `trained_on` are printed beside a model's scores; `default=True` marks the
        one that is used when none is named, or a metric that every benchmark has; a metric with a `switch` has a flag
        of its own, and one that `validates` also scores training.
        """
        if kind not in KINDS:
            raise InpaintError(f"There is no kind '{kind}'. {suggestion(kind, KINDS)}")
        if unknown := sorted(details.keys() - (allowed := DETAILS.get(kind, set()))):
            raise InpaintError(
                f"A {kind} has no detail '{unknown[0]}'. It takes: {', '.join(sorted(allowed)) or 'none'}."
            )
        self.entries.append(Entry(kind, name, summary, target, self.package, details))
        if details.get("weightless") or (kind == "method" and "suffixes" not in details):
            self.entries.append(Entry("model", name, summary, target, self.package, details | {"weightless": True}))


class _Hooks:
    @pluggy.HookspecMarker("inpaintkit")
    def inpaintkit_register(self, register: Register) -> None:
        """Offer things of any `Kind`."""


@cache
def _all_entries() -> tuple[Entry, ...]:
    found: list[Entry] = []
    for point in entry_points(group="inpaintkit"):
        register = Register(point.dist.name if point.dist else point.module)
        # A manager each, so that a plugin that fails takes no other with it.
        manager = pluggy.PluginManager("inpaintkit")
        manager.add_hookspecs(_Hooks)
        try:
            manager.register(point.load())
            manager.check_pending()
            manager.hook.inpaintkit_register(register=register)
        except Exception as error:
            logger.warning("Skipped the broken plugin '%s' from %s: %r", point.name, register.package, error)
        else:
            found += register.entries
    return tuple(found)


def entries(kind: Kind) -> list[Entry]:
    return [entry for entry in _all_entries() if entry.kind == kind]


def names(kind: Kind) -> list[str]:
    return [entry.name for entry in entries(kind)]


def find(kind: Kind, name: str) -> Entry:
    matches = [entry for entry in entries(kind) if entry.name == name]
    if not matches:
        raise InpaintError(f"No installed plugin has a {kind} named '{name}'. {suggestion(name, names(kind))}")
    if len(matches) > 1:
        packages = " and ".join(entry.package for entry in matches)
        raise InpaintError(f"The {kind} '{name}' is registered by both {packages}. Uninstall or rename one.")
    return matches[0]


def find_filler(name: str) -> Entry:
    """The method or the generator that a checkpoint names."""
    return find("method" if name in names("method") else "generator", name)


def default(kind: Kind) -> Entry:
    """The entry that is used when none is named."""
    marked = [entry for entry in entries(kind) if entry.details.get("default")]
    if len(marked) != 1:
        rivals = " and ".join(f"'{entry.name}' from {entry.package}" for entry in marked) or "none"
        raise InpaintError(f"Exactly one {kind} should be the default, but found {rivals}. Name the {kind} to use.")
    return marked[0]
