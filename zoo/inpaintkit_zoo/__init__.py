"""The bundled checkpoints and recipes. A new folder or recipe file needs no new code."""

import tomllib
from pathlib import Path

from inpaintkit import InpaintError, Register, hookimpl

HERE = Path(__file__).parent
PINS, PINS_FORMAT = "hub.toml", 1


def _summary(recipe: Path) -> str:
    return tomllib.loads(recipe.read_text(encoding="utf-8"))["summary"]


def read_pins() -> dict[str, dict[str, str]]:
    """The repository and revision of each model that has been published."""
    if not (HERE / PINS).exists():
        return {}
    pins = tomllib.loads((HERE / PINS).read_text(encoding="utf-8"))
    if pins.get("format") != PINS_FORMAT:
        raise InpaintError(f"{HERE / PINS} has format {pins.get('format')}, not {PINS_FORMAT}. Upgrade inpaintkit.")
    return pins["models"]


@hookimpl
def inpaintkit_register(register: Register) -> None:
    pins = read_pins()
    for recipe in sorted(HERE.glob("*/recipe.toml")):
        name, summary = recipe.parent.name, _summary(recipe)
        register("recipe", name, summary, str(recipe))
        if pin := pins.get(name):
            register("model", name, summary, pin["repository"], revision=pin["revision"])
        elif recipe.with_name("config.json").exists():
            register("model", name, summary, str(recipe.parent))
    for recipe in sorted(HERE.glob("recipes/*.toml")):
        register("recipe", recipe.stem, _summary(recipe), str(recipe))
