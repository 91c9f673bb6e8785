"""Put the claims of SAAD and TMGAN to `compare`. docs/papers.md has the method and the results.

    python benchmarks/reproduce.py EXPERIMENT --data-root data --out runs/papers [--full]

saad-table-1    One generator against five discriminators and none, on DTD and on boreholes.
saad-coverage   SAAD and GLPG, retrained with 80, 60 and 40% of the borehole wall measured.
saad-weights    The segmentor, PatchGAN and GLPG at three adversarial weights, judged by spot and contrast.
tmgan-tables    Tables 2 and 3: CE, HR, CAM and TMGAN by hole size, on Places2 and on veneer.
tmgan-table-4   What one fill costs each of those, at the papers' sizes. It trains nothing.
tmgan-table-5   No LBP; LBP of radius 1, 3 and 7; no region normalisation in the last discriminator.

The recipes in recipes/ are sized for a CPU core; --full takes the zoo's *-paper recipes, for a GPU. Variants get equal
steps, and SAAD in Table 1 and TMGAN on veneer run with a second seed to show the noise. The same command resumes, and
experiments in one --out share the runs that they have in common. The small files in its results/ hold every figure,
and each score's interval.
"""

import csv
import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from inpaintkit import Model
from inpaintkit.bench import bench
from inpaintkit.bench.render import show
from inpaintkit.bench.tables import costs, tables
from inpaintkit.compare import compare, train_each
from inpaintkit.errors import InpaintError
from inpaintkit.fill.model import as_method
from inpaintkit.hub import config as configs
from inpaintkit.interfaces import replacing
from inpaintkit.train import Recipe, load_recipe

DISCRIMINATORS = {
    "ce": "global",
    "glcic": "global-local",
    "glpg": "global-local-patch",
    "patchgan": "patchgan",
    "saad": "segmentor",
}
# The small generators start from push-pull, so they earn only what they add to it.
REFERENCES = ("mean", "push-pull", "weave")
WEIGHTS = (0.003, 0.01, 0.03)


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
        recipe = load_recipe(f"{paper}-paper" if self.full else Path(__file__).parent / "recipes" / f"{paper}.toml")
        return recipe.changed([f"stages.*.steps={self.steps}"] if self.steps else [])

    def train(self, folder: str, name: str, recipe: Recipe, data: str, **options: Any) -> list[Model]:
        planned, place = {name: recipe.changed(data=data)}, self.out / folder / data
        return train_each(planned, place, data_root=self.data_root, device=self.device, **options)[0][name]

    def warm_up(self, paper: str, recipe: Recipe, data: str) -> Model | None:
        """All stages but the last, which is the one that the variants change."""
        earlier = recipe.model_copy(update={"stages": recipe.stages[:-1]})
        return self.train("warm-ups", paper, earlier, data)[0] if earlier.stages else None

    def seeds_with(self, own: str) -> int | dict[str, int]:
        return self.seeds or {own: 2}

    def compare(self, folder: str, recipes: dict[str, Recipe], data: str, own: str, **options: Any) -> None:
        """`own` names the recipe that sets the steps and is repeated."""
        defaults = {"steps": recipes[own].steps, "seeds": self.seeds_with(own), "models": REFERENCES}
        options = defaults | {"size": 256 if self.full else 128, "data_root": self.data_root} | options
        options["limit"] = self.limit or (None if self.full else options.get("limit"))
        if report := compare(recipes, self.out / folder / data, data=data, device=self.device, **options):
            write_results(self.out / "results" / f"{folder}-{data}", report)
            show(tables(report, brief=True))

    def untrained(self, name: str, generator: dict[str, Any]) -> Model:
        network, spec = configs.create(generator)
        return Model(name, as_method(network, self.device), {"generator": spec})


def write_results(stem: Path, report: dict[str, Any]) -> None:
    """Each run's scores, and the gaps between recipes, with 95% intervals. `margin` needs a second seed."""
    scores = [
        [row["model"], row["bin"], row["pictures"], key, row[key], *ends]
        for row in report["runs"]
        for key, ends in row["intervals"].items()
    ]
    gaps = [
        [*test["models"], *(test[key] for key in ("bin", "score", "difference", "picture_margin", "margin", "p"))]
        for test in report["comparisons"]
    ]
    write_csv(Path(f"{stem}-scores.csv"), "run hole pictures score mean low high", scores)
    write_csv(Path(f"{stem}-gaps.csv"), "first second hole score difference picture_margin margin p", gaps)


def write_csv(path: Path, header: str, rows: list[list[Any]]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(), *rows])


def last_stage(recipe: Recipe, **changes: Any) -> Recipe:
    return recipe.model_copy(update={"stages": [recipe.stages[-1].model_copy(update=changes)]})


def keeping(recipe: Recipe, *losses: str, **changes: Any) -> Recipe:
    return last_stage(recipe, losses=[term for term in recipe.stages[-1].losses if term.name in losses], **changes)


def against(recipe: Recipe, paper: str) -> Recipe:
    return last_stage(recipe).changed([f"stages.0.discriminator.name={DISCRIMINATORS[paper]}"])


def for_boreholes(recipe: Recipe, least: float, most: float) -> Recipe:
    return recipe.changed([f'holes=[{{name="strips", share=[{least}, {most}]}}]', "augment={flip=true}"])


def borehole_start(study: Study) -> Model | None:
    return study.warm_up("saad", for_boreholes(study.recipe("saad"), 0.18, 0.62), "borehole")


def saad_table_1(study: Study) -> None:
    def table(data: str, recipe: Recipe, start: Model | None) -> None:
        variants = {paper: against(recipe, paper) for paper in DISCRIMINATORS}
        variants["no-discriminator"] = keeping(recipe, "l2", discriminator=None)
        study.compare("saad-table-1", variants, data, "saad", init=start, limit=200)

    recipe = study.recipe("saad")
    table("dtd", recipe, study.warm_up("saad", recipe, "dtd"))
    table("borehole", for_boreholes(recipe, 0.2, 0.4), borehole_start(study))


def saad_coverage(study: Study) -> None:
    """Every run is scored at every coverage. The paper's figure is each run at the coverage that it trained on."""
    recipe = study.recipe("saad")
    variants = {
        f"{paper}-{coverage}": for_boreholes(against(recipe, paper), (98 - coverage) / 100, (102 - coverage) / 100)
        for coverage in ((80, 70, 60, 50, 40) if study.full else (80, 60, 40))
        for paper in (("ce", "glcic", "glpg", "saad") if study.full else ("glpg", "saad"))
    }
    options = {"init": borehole_start(study), "seeds": study.seeds or 1, "protocol": "coverage"}
    study.compare("saad-coverage", variants, "borehole", "saad-40", **options)


def saad_weights(study: Study) -> None:
    """One weight need not suit every discriminator, so each gets several. Only the generator's side is weighted."""
    recipe = study.recipe("saad")
    term = [term.name for term in recipe.stages[-1].losses].index("bce")
    own = recipe.stages[-1].losses[term]
    fixed = f"stages.0.losses.{term}.discriminator_weight={own.discriminator_weight or own.weight}"
    variants = {
        f"{paper}-{weight}": against(recipe, paper).changed([fixed, f"stages.0.losses.{term}.weight={weight}"])
        for paper in ("saad", "patchgan", "glpg")
        for weight in WEIGHTS
    }
    options = {"init": study.warm_up("saad", recipe, "dtd"), "seeds": study.seeds or 2, "scores": ["spot"]}
    study.compare("saad-weights", variants, "dtd", "saad-0.01", limit=100, **options)


def tmgan_table_5(study: Study) -> None:
    """The LBP loss acts on the last stage alone, and earlier stages are frozen, so all variants share those."""
    recipe = study.recipe("tmgan")
    last = last_stage(recipe)
    variants = {
        "tmgan": last,
        "no-lbp": keeping(last, "l1", "lsgan"),
        **{f"lbp-{radius}": last.changed([f"stages.0.losses.2.radius={radius}"]) for radius in (1, 7)},
        "no-region-norm": last.changed(["stages.0.discriminator.norm=plain"]),
    }
    study.compare("tmgan-table-5", variants, "veneer", "tmgan", init=study.warm_up("tmgan", recipe, "veneer"), limit=48)


def tmgan_tables(study: Study) -> None:
    """Different networks can share no warm-up. CE and CAM get the steps of each of TMGAN's four generators."""
    tmgan = study.recipe("tmgan")
    shared = {"holes": tmgan.holes, "augment": tmgan.augment, "validation": tmgan.validation}
    rivals = {
        paper: study.recipe(paper).model_copy(update=shared).changed(steps=tmgan.stages[-1].steps)
        for paper in ("ce", "cam")
    }
    for data, runs in {"veneer": study.seeds_with("tmgan"), "places2": study.seeds or 1}.items():
        start = study.warm_up("tmgan", tmgan, data)
        own = study.train("tmgan-table-5", "tmgan", last_stage(tmgan), data, init=start, seeds=runs)
        study.train("tmgan-tables", "ce", rivals["ce"], data)  # HR refines its fill
        draft = study.out / "tmgan-tables" / data / "runs" / "ce" / "seed-0" / "last"
        iterations = 100 if study.full else min(tmgan.stages[-1].steps, 20)
        hr = study.untrained("hr", {"name": "hr", "draft": str(draft), "iterations": iterations})
        study.compare(
            "tmgan-tables", rivals, data, "ce", seeds=study.seeds or 1, models=(hr, *own, *REFERENCES), limit=16
        )


def tmgan_table_4(study: Study) -> None:
    """Cost does not depend on the weights' values, so the networks stay untrained."""
    papers = {paper: load_recipe(f"{paper}-paper").generator.model_dump() for paper in ("ce", "cam", "tmgan")}
    papers["ce"]["size"] = 256
    models = [study.untrained(name, generator) for name, generator in (papers | {"hr": {"name": "hr"}}).items()]
    options = {"out": study.out / "tmgan-table-4", "overwrite": True, "lpips": False, "limit": study.limit or 3}
    if report := bench(models, "sample", device=study.device, **options):
        header = "name parameters gmacs latency_ms"
        rows = [[model[key] for key in header.split()] for model in report["models"]]
        write_csv(study.out / "results" / "tmgan-table-4.csv", header, rows)
        show([costs(report)])


EXPERIMENTS: dict[str, Callable[[Study], None]] = {
    "saad-table-1": saad_table_1,
    "saad-coverage": saad_coverage,
    "saad-weights": saad_weights,
    "tmgan-tables": tmgan_tables,
    "tmgan-table-4": tmgan_table_4,
    "tmgan-table-5": tmgan_table_5,
}


@click.command(help=__doc__.replace("\n\n", "\n\n\b\n"))
@click.argument("experiment", type=click.Choice(list(EXPERIMENTS)))
@click.option("--data-root", required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path))
@click.option("--full", is_flag=True, help="The papers' networks, batches and steps.")
@click.option("--steps", type=click.IntRange(1), help="Steps of each stage, in place of the recipe's.")
@click.option("--seeds", type=click.IntRange(1), help="Runs of every variant. SAAD's paper has 5.")
@click.option("--limit", type=click.IntRange(1), help="Score at most this many pictures.")
@click.option("--device")
def main(experiment: str, **options: Any) -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("inpaintkit").setLevel(logging.INFO)
    try:
        EXPERIMENTS[experiment](Study(**options))
    except InpaintError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
