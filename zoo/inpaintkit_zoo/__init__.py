"""The bundled checkpoints and recipes. A new folder or recipe file needs no new code."""

import tomllib
from pathlib import Path

from inpaintkit.registry import Register, hookimpl

HERE = Path(__file__).parent
DEFAULT_MODEL = "weave"


def _summary(recipe: Path) -> str:
    return tomllib.loads(recipe.read_text(encoding="utf-8"))["summary"]


@hookimpl
def inpaintkit_register(register: Register) -> None:
    for recipe in sorted(HERE.glob("*/recipe.toml")):
        folder, summary = recipe.parent, _summary(recipe)
        register("recipe", folder.name, summary, str(recipe))
        if (folder / "config.json").exists():
            register("model", folder.name, summary, str(folder), default=folder.name == DEFAULT_MODEL)
    for recipe in sorted(HERE.glob("recipes/*.toml")):
        register("recipe", recipe.stem, _summary(recipe), str(recipe))
