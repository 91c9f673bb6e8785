"""Put the claims of SAAD and TMGAN to `compare`.

    python benchmarks/reproduce.py EXPERIMENT --data-root data --out runs/papers [--full]

saad-table-1    One generator against five discriminators and none, on DTD and on boreholes.
saad-coverage   SAAD and GLPG, retrained with 80, 60 and 40% of the borehole wall measured.
tmgan-tables    Tables 2 to 4: CE, HR, CAM and TMGAN by hole size on Places2 and veneer, and their cost.
tmgan-table-5   No LBP; LBP of radius 1, 3 and 7; no region normalisation in the last discriminator.

The recipes in recipes/ are sized for two CPU cores; --full takes the zoo's *-paper recipes, for a GPU. Variants get
equal steps, and the paper's own method runs with a second seed to show the noise. The same command resumes.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from inpaintkit.bench.render import show
from inpaintkit.bench.seeds import tables
from inpaintkit.compare import compare
from inpaintkit.device import pick_device
from inpaintkit.errors import InpaintError
from inpaintkit.hub import Model, checkpoint
from inpaintkit.train import Recipe, load_recipe, state, train

DISCRIMINATORS = {
    "ce": "global",
    "glcic": "global-local",
    "glpg": "global-local-patch",
    "patchgan": "patchgan",
    "saad": "segmentor",
}
BASELINES = ("mean", "push-pull")  # the small generators start from push-pull, so they earn only what they add to it


@dataclass
class Study:
    out: Path
    data_root: Path
    full: bool
    steps: int | None
    seeds: int | None
    limit: int | None
    device: str | None

    def recipe(self, paper: str) -> Recipe:
        return load_recipe(f"{paper}-paper" if self.full else Path(__file__).parent / "recipes" / f"{paper}.toml")

    def warm_up(self, recipe: Recipe, data: str) -> Path:
        folder, steps = self.out / f"{data}-warm-up", self.steps and self.steps * len(recipe.stages)
        resume = (folder / state.FILE).exists()
        train(recipe, folder, data=data, data_root=self.data_root, steps=steps, resume=resume, device=self.device)
        return folder / "last"

    def compare(self, recipes: dict[str, Recipe], data: str, own: str, **options: Any) -> Any:
        """`own` names the paper's method, which sets the steps."""
        defaults = {"seeds": self.seeds or {own: 2}, "models": BASELINES, "limit": self.limit, "device": self.device}
        options = {"steps": self.steps or recipes[own].steps, "data_root": self.data_root} | defaults | options
        return compare(recipes, self.out / data, data=data, **options)


def with_last_stage(recipe: Recipe, **changes: Any) -> Recipe:
    return recipe.model_copy(update={"stages": [recipe.stages[-1].model_copy(update=changes)]})


def without_discriminator(recipe: Recipe) -> Recipe:
    return with_last_stage(recipe, discriminator=None, losses=recipe.stages[-1].losses[:1])


def against(recipe: Recipe, paper: str) -> Recipe:
    return recipe.changed([f"stages.0.discriminator.name={DISCRIMINATORS[paper]}"])


def with_strips(recipe: Recipe, least: float, most: float) -> Recipe:
    return recipe.changed([f'holes=[{{name="strips", share=[{least}, {most}]}}]'])


def saad_start(study: Study, recipe: Recipe, data: str) -> Path | None:
    """The paper trains from scratch. Short runs first share a warm-up on reconstruction alone."""
    return (
        None
        if study.full
        else study.warm_up(without_discriminator(recipe).changed(["stages.0.optimiser.rate=1e-3"]), data)
    )


def saad_table_1(study: Study) -> None:
    for data, recipe in {"dtd": study.recipe("saad"), "borehole": with_strips(study.recipe("saad"), 0.2, 0.4)}.items():
        variants = {"no-discriminator": without_discriminator(recipe)} | {p: against(recipe, p) for p in DISCRIMINATORS}
        show(tables(study.compare(variants, data, "saad", init=saad_start(study, recipe, data))))


def saad_coverage(study: Study) -> None:
    """Every run is scored at every coverage. The paper's figure is each run at the coverage that it trained on."""
    recipe = study.recipe("saad")
    variants = {
        f"{paper}-{coverage}": with_strips(against(recipe, paper), (98 - coverage) / 100, (102 - coverage) / 100)
        for coverage in ((80, 70, 60, 50, 40) if study.full else (80, 60, 40))
        for paper in (("ce", "glcic", "glpg", "saad") if study.full else ("glpg", "saad"))
    }
    start = saad_start(study, with_strips(recipe, 0.18, 0.62), "borehole")
    show(tables(study.compare(variants, "borehole", "saad-40", init=start, protocol="coverage")))


def tmgan_tables(study: Study) -> None:
    """Different generators can share no warm-up. All get TMGAN's holes, augmentation and steps."""
    tmgan = study.recipe("tmgan")
    shared = {"holes": tmgan.holes, "augment": tmgan.augment}
    recipes = {"ce": study.recipe("ce").model_copy(update=shared), "cam": study.recipe("cam").model_copy(update=shared)}
    for data in ("places2", "veneer"):
        # HR refines a context encoder's fill, so that one is trained first.
        steps = study.steps or tmgan.steps
        study.compare({"ce": recipes["ce"]}, data, "ce", steps=steps, seeds=1, models=(), limit=1, lpips=False)
        draft = study.out / data / "runs" / "ce" / "seed-0" / "last"
        iterations = 100 if study.full else min(steps, 20)
        generator, spec = checkpoint.create_generator({"name": "hr", "draft": str(draft), "iterations": iterations})
        hr = Model("hr", generator.eval(), {"generator": spec}, pick_device(study.device))
        limit = study.limit or (None if study.full else 16)  # HR takes many seconds a fill
        show(tables(study.compare(recipes | {"tmgan": tmgan}, data, "tmgan", models=(*BASELINES, hr), limit=limit)))


def tmgan_table_5(study: Study) -> None:
    """The LBP loss acts on the last stage alone, and earlier stages are frozen, so all variants share those."""
    recipe = study.recipe("tmgan")
    last = with_last_stage(recipe).changed(steps=None if study.full else 2400)
    variants = {
        "no-lbp": with_last_stage(last, losses=[term for term in last.stages[0].losses if term.name != "lbp"]),
        **{f"lbp-{radius}": last.changed([f"stages.0.losses.2.radius={radius}"]) for radius in (1, 3, 7)},
        "no-region-norm": last.changed(["stages.0.discriminator.norm=plain"]),
    }
    start = study.warm_up(recipe.model_copy(update={"stages": recipe.stages[:-1]}), "veneer")
    show(tables(study.compare(variants, "veneer", "lbp-3", init=start)))


EXPERIMENTS: dict[str, Callable[[Study], None]] = {
    "saad-table-1": saad_table_1,
    "saad-coverage": saad_coverage,
    "tmgan-tables": tmgan_tables,
    "tmgan-table-5": tmgan_table_5,
}


@click.command(help=__doc__.replace("\n\n", "\n\n\b\n"))
@click.argument("experiment", type=click.Choice(list(EXPERIMENTS)))
@click.option("--data-root", required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path))
@click.option("--full", is_flag=True, help="The papers' networks, batches and steps.")
@click.option("--steps", type=click.IntRange(1), help="Steps of each variant, in place of the recipe's.")
@click.option("--seeds", type=click.IntRange(1), help="Runs of every variant. SAAD's paper has 5.")
@click.option("--limit", type=click.IntRange(1), help="Score at most this many pictures.")
@click.option("--device")
def main(experiment: str, out: Path, **options: Any) -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("inpaintkit").setLevel(logging.INFO)
    try:
        EXPERIMENTS[experiment](Study(out / experiment, **options))
    except InpaintError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
