"""Train several recipes alike, over several seeds, and benchmark them."""

import logging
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
from inpaintkit.compare.plan import keep_to_plan, with_test_split
from inpaintkit.compare.seeds import over_seeds
from inpaintkit.errors import InpaintError
from inpaintkit.fill import Model, from_pretrained
from inpaintkit.hardware.distributed import join
from inpaintkit.hub import checkpoint
from inpaintkit.hub import config as configs
from inpaintkit.train import Recipe, load_recipe, state, train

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
        data = with_test_split(data, chosen.data_root, folder / "data")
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
        start = None if init is None else checkpoint.checksum(from_pretrained(init, device="cpu").weights)
        keep_to_plan(folder, recipes, start)
    runs: dict[str, list[Model]] = {}
    failures = []
    for name, recipe in recipes.items():
        for seed in range(seeds if isinstance(seeds, int) else seeds.get(name, 1)):
            label = f"{name}/seed-{seed}"
            run, seeded = folder / "runs" / label, recipe.model_copy(update={"seed": seed})
            logger.info("Training %s", label)
            try:
                resume = (run / state.FILE).is_file()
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
