"""Find what plugins offer, without importing any of it until it is used."""

import logging
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any, Literal, get_args

import pluggy

from inpaintkit.errors import InpaintError, suggestion

Kind = Literal["model", "recipe", "generator", "discriminator", "loss", "dataset", "format", "labels"]
KINDS: tuple[Kind, ...] = get_args(Kind)

hookimpl = pluggy.HookimplMarker("inpaintkit")
logger = logging.getLogger(__name__)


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
        from inspect import signature

        cls = self.load()
        try:
            signature(cls).bind(*arguments, **options)
        except TypeError as error:
            known = ", ".join(list(signature(cls).parameters)[len(arguments) :]) or "none"
            raise InpaintError(f"The {self.kind} '{self.name}' {error}. Its options: {known}.") from error
        return cls(*arguments, **options)


@dataclass
class Register:
    """What a plugin's hook is handed. Call it once for each thing that the plugin offers."""

    package: str
    entries: list[Entry] = field(default_factory=list)

    def __call__(self, kind: Kind, name: str, summary: str, target: str, **details: Any) -> None:
        """`target` is "module:Class"; for a recipe, its file; for a model, its folder or Hub repository.

        Details: `weightless=True` makes a generator a model too; `suffixes` lists the file endings of a format, of
        labels, or of a generator that runs such a file; `revision` pins a Hub model; `default=True` marks the
        model or dataset that is used when none is named.
        """
        if kind not in KINDS:
            raise InpaintError(f"There is no kind '{kind}'. {suggestion(kind, KINDS)}")
        self.entries.append(Entry(kind, name, summary, target, self.package, details))
        if kind == "generator" and details.get("weightless"):
            self.entries.append(Entry("model", name, summary, target, self.package, details))


class _Hooks:
    @pluggy.HookspecMarker("inpaintkit")
    def inpaintkit_register(self, register: Register) -> None:
        """Offer models, recipes, generators, discriminators, losses, datasets, formats or label readers."""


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


def default(kind: Kind) -> Entry:
    """The entry that is used when none is named."""
    marked = [entry for entry in entries(kind) if entry.details.get("default")]
    if len(marked) != 1:
        rivals = " and ".join(f"'{entry.name}' from {entry.package}" for entry in marked) or "none"
        raise InpaintError(f"Exactly one {kind} should be the default, but found {rivals}. Name the {kind} to use.")
    return marked[0]
