"""Train several recipes alike, over several seeds, and benchmark them."""

import json
import logging
import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from inpaintkit import registry
from inpaintkit.bench import bench, outputs
from inpaintkit.bench.measure import failure
from inpaintkit.bench.run import find_suites, split_options
from inpaintkit.bench.summary import Report
from inpaintkit.compare.seeds import over_seeds
from inpaintkit.datasets import Folder, find, items
from inpaintkit.errors import InpaintError
from inpaintkit.files import atomic
from inpaintkit.files.journal import digest
from inpaintkit.fill import Model, from_pretrained
from inpaintkit.hardware.distributed import join
from inpaintkit.hub import checkpoint
from inpaintkit.hub import config as configs
from inpaintkit.train import Recipe, load_recipe, state, train

FORMAT = 1
TEST_SHARE = 0.2
logger = logging.getLogger(__name__)


def compare(
    recipes: Sequence[str | Path] | dict[str, Recipe],
    out: str | Path,
    *,
    data: str | Path,
    steps: int,
    seeds: int | dict[str, int] = 1,
    init: str | Path | Model | None = None,
    overrides: Sequence[str] = (),
    models: Sequence[str | Path | Model] = (),
    datasets: Sequence[str | Path] = (),
    scores: Sequence[str] = (),
    device: str | None = None,
    **options: Any,
) -> Report | None:
    """Train each recipe on `data` for `steps` with each seed, then score the last weights beside any other `models`.

    They are scored on `datasets`, by default on the test split of `data`; `options` are as for `bench`. The same call
    goes on after an interruption, and may add recipes or seeds. `seeds` may also give a count for some recipes by name.
    """
    folder, (chosen, _) = Path(out), split_options(options)
    for name in scores:
        registry.find("metric", name)
    processes, _ = join(device)
    others = [from_pretrained(model, device=device) for model in models]
    with processes.main_process_first():
        data = _with_test_split(data, chosen.data_root, folder / "data")
        find_suites(datasets or [data], chosen, folder)  # a mistake here should not wait for the training to end
    named = _named(recipes)
    if both := named.keys() & {model.name for model in others}:
        raise InpaintError(f"'{min(both)}' is both a recipe and one of `models`. Copy the recipe to another name.")
    planned = {name: each.changed(overrides, data, steps, warm=init is not None) for name, each in named.items()}
    runs, failures = train_each(planned, folder, seeds=seeds, init=init, data_root=chosen.data_root, device=device)
    trained = [model for models in runs.values() for model in models]
    recipe_of = {model.name: name for name, models in runs.items() for model in models}
    options |= {"out": folder / "bench", "overwrite": True, "scores": scores, "device": device}
    regroup = partial(over_seeds, recipe_of=recipe_of, failures=failures)
    if report := bench([*trained, *others], datasets or [data], regroup=regroup, **options):
        outputs.write_report(folder / "compare.json", report)
    return report


def train_each(
    recipes: dict[str, Recipe],
    folder: Path,
    *,
    seeds: int | dict[str, int] = 1,
    init: str | Path | Model | None = None,
    data_root: str | Path | None = None,
    device: str | None = None,
) -> tuple[dict[str, list[Model]], list[Report]]:
    """The training half of `compare`: each recipe's models, one for each seed, and the runs that failed."""
    processes, _ = join(device)
    with processes.main_process_first():
        _keep_to_plan(folder / "plan.json", recipes, init)
    runs: dict[str, list[Model]] = {}
    failures = []
    for name, recipe in recipes.items():
        for seed in range(seeds if isinstance(seeds, int) else seeds.get(name, 1)):
            label = f"{name}/seed-{seed}"
            run, seeded = folder / "runs" / label, recipe.model_copy(update={"seed": seed})
            logger.info("Training %s", label)
            try:
                resume = (run / state.FILE).is_file()
                if not resume and run.is_dir() and processes.is_main_process:
                    shutil.rmtree(run)  # it was killed during its first save
                processes.wait_for_everyone()
                train(seeded, run, data_root=data_root, init=init, resume=resume, device=device)
            except Exception as error:  # one recipe that diverges should not cost the others their night
                failures.append(failure(error, model=label))
                continue
            # The last weights, because the best would have had different numbers of steps.
            runs.setdefault(name, []).append(replace(from_pretrained(run / "last", device=device), name=label))
    if not runs:
        raise InpaintError("No recipe could be trained, for the reasons above.")
    return runs, failures


def _named(recipes: Sequence[str | Path] | dict[str, Recipe]) -> dict[str, Recipe]:
    if isinstance(recipes, dict):
        return recipes
    # A zoo folder or a training run keeps its recipe under one fixed name.
    paths = [Path(each).absolute() for each in recipes]
    names = [path.parent.name if path.name == configs.RECIPE else path.name.removesuffix(".toml") for path in paths]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InpaintError(f"Two recipes are named '{twice[0]}'. Rename one.")
    return dict(zip(names, map(load_recipe, recipes), strict=True))


def _with_test_split(data: str | Path, data_root: str | Path | None, links: Path) -> str | Path:
    """A plain folder would be tested on what it trained on, so it is split, by links to its files."""
    dataset, names = find(data, data_root), [item.name for item in items(data, "train", data_root)]
    if not isinstance(dataset, Folder):
        return data
    dataset.keep_out(links.parent)
    if dataset.is_split:
        return dataset.root.resolve()
    if len(names) < 2:
        raise InpaintError(f"{data} needs at least two files: one to train on and one to test on.")
    tested = set(sorted(names, key=digest)[: max(1, round(TEST_SHARE * len(names)))])
    wanted = {links / ("test" if name in tested else "train") / name: dataset.root.resolve() / name for name in names}
    if any(wanted.get(link) != link.readlink() for link in links.rglob("*") if link.is_symlink()):
        raise InpaintError(f"{links.parent} was started on other files than {data} holds. Choose another `out`.")
    for link, target in wanted.items():
        link.parent.mkdir(parents=True, exist_ok=True)
        if not link.is_symlink():
            link.symlink_to(target)
    logger.info("Holding out %d of the %d files in %s to test on.", len(tested), len(names), data)
    return links.resolve()


def _plan(start: Any, recipe: Recipe) -> dict[str, Any]:
    return {"init": start, "recipe": recipe.model_dump(mode="json", exclude={"seed"})}


def _keep_to_plan(path: Path, planned: dict[str, Recipe], init: str | Path | Model | None) -> None:
    """Runs that were trained under other terms must not end up in one table."""
    start = init and checkpoint.checksum(from_pretrained(init, device="cpu").weights)
    earlier: dict[str, Any] = json.loads(path.read_bytes()) if path.is_file() else {"format": FORMAT, "recipes": {}}
    configs.check_format(earlier.get("format"), FORMAT, path)
    for name, recipe in planned.items():
        plan, before = _plan(start, recipe), earlier["recipes"].get(name)
        # Parsed again, so that it has the defaults of keys that were added since.
        same = before and plan == _plan(before["init"], Recipe.parse(before["recipe"], str(path)))
        if not same and any((path.parent / "runs" / name).glob(f"*/{state.FILE}")):
            raise InpaintError(
                f"{path.parent} trained '{name}' with another recipe, data, `steps` or `init`. Choose another `out`."
            )
        earlier["recipes"][name] = plan
    atomic.write_text(path, json.dumps(earlier, indent=2) + "\n")
