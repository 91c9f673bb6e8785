"""What a comparison's folder was started with. Runs that were trained under other terms must not share a table."""

import json
import logging
from pathlib import Path
from typing import Any

from inpaintkit import registry
from inpaintkit.bench.code import code_of
from inpaintkit.datasets import Folder, find, items
from inpaintkit.datasets.sources import SPLIT
from inpaintkit.errors import InpaintError
from inpaintkit.files import atomic
from inpaintkit.files.journal import digest
from inpaintkit.hub import config as configs
from inpaintkit.train import Recipe, state

FORMAT = 2
TEST_SHARE = 0.2
logger = logging.getLogger(__name__)


def with_test_split(data: str | Path, data_root: str | Path | None, listing: Path) -> str | Path:
    """A plain folder would be tested on what it trained on, so it is split, by a list of its files."""
    dataset, names = find(data, data_root), [item.name for item in items(data, "train", data_root)]
    if not isinstance(dataset, Folder):
        return data
    dataset.keep_out(listing.parent)
    if dataset.is_split:
        return dataset.root.resolve()
    if len(names) < 2:
        raise InpaintError(f"{data} needs at least two files: one to train on and one to test on.")
    tested, root = set(sorted(names, key=digest)[: max(1, round(TEST_SHARE * len(names)))]), dataset.root.resolve()
    split = {"format": 1, "root": str(root), "train": sorted(set(names) - tested), "test": sorted(tested)}
    links = {link.readlink() for link in listing.rglob("*") if link.is_symlink()}  # as the first release listed them
    earlier = json.loads((listing / SPLIT).read_bytes()) if (listing / SPLIT).exists() else split
    if earlier != split or (links and links != {root / name for name in names}):
        raise InpaintError(f"{listing.parent} was started on other files than {data} holds. Choose another `out`.")
    atomic.write_text(listing / SPLIT, json.dumps(split, indent=2) + "\n")
    logger.info("Holding out %d of the %d files in %s to test on.", len(tested), len(names), data)
    return listing.resolve()


def keep_to_plan(folder: Path, planned: dict[str, Recipe], start: str | None) -> None:
    """`start` is the checksum of the weights that all runs begin with."""
    path = folder / "plan.json"
    earlier: dict[str, Any] = json.loads(path.read_bytes()) if path.is_file() else {"format": FORMAT, "recipes": {}}
    configs.check_format(earlier.get("format"), FORMAT, path)
    for name, recipe in planned.items():
        before, runs, code = earlier["recipes"].get(name), folder / "runs" / name, _code(recipe)
        if any(runs.glob(f"*/{state.FILE}")):
            # Parsed again, so that it has the defaults of keys that were added since.
            theirs = before and Recipe.parse(before["recipe"] | {"seed": recipe.seed}, str(path))
            if theirs != recipe or before["init"] != start:
                raise InpaintError(
                    f"{folder} trained '{name}' with another recipe, data, `steps` or `init`. Choose another `out`."
                )
            if "code" not in before:
                logger.warning("Keeping the runs in %s, which are older than the check that code is unchanged.", runs)
            elif before["code"] != code:
                raise InpaintError(
                    f"The code of a part of '{name}' has changed since it was trained. Delete {runs} to train it again,"
                    " or choose another `out`."
                )
        stored = recipe.model_dump(mode="json", exclude={"seed"})
        earlier["recipes"][name] = {"init": start, "code": code, "recipe": stored}
    atomic.write_text(path, json.dumps(earlier | {"format": FORMAT}, indent=2) + "\n")


def _code(recipe: Recipe) -> str | None:
    used = {("generator", recipe.generator.name), *(("dataset", source.name) for source in recipe.data)}
    used |= {("holes", holes.name) for holes in recipe.holes}
    for stage in (stage for stage in recipe.stages if stage.steps):
        used |= {("loss", term.name) for term in stage.losses}
        used |= {("optimiser", stage.optimiser.name), ("optimiser", stage.discriminator_optimiser.name)}
        used |= {("discriminator", stage.discriminator.name)} if stage.discriminator else set()
    try:
        return code_of(each for kind in registry.KINDS for each in registry.entries(kind) if (kind, each.name) in used)
    except InpaintError:  # its own training will report the part that does not load
        return None
