from pathlib import Path
from typing import Any

import click

from inpaintkit import registry
from inpaintkit.cli import _benchmark, _options
from inpaintkit.cli._options import comma_separated

EXAMPLES = """\b
Examples:
  inpaintkit bench --models tmgan,saad,ce --scores spot
  inpaintkit bench --models weave,runs/oak --datasets dtd,my-boards/ --data-root data --out results/
  inpaintkit bench --export inputs/      then:  inpaintkit bench --models weave --fills their-fills/
"""
FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command("bench", epilog=EXAMPLES)
@click.option("--models", metavar="A,B", callback=comma_separated, help="Names, folders, ONNX files or org/repo.")
@click.option("--datasets", metavar="A,B", callback=comma_separated, help="Names or folders. [default: the embedded]")
@_benchmark.options
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Draw other holes. [default: 0]")
@click.option("--masks", type=click.Path(exists=True), help="Your own masks, in place of the protocol's holes.")
@click.option("--channel", metavar="NAME", help="Which image of a log that holds several.")
@click.option("--nodata", metavar="VALUE", help="The value or colour of gaps, which are not scored.")
@_options.domain
@click.option("--batch-size", type=click.IntRange(1), default=1, metavar="N", help="Fills scored at once, for a GPU.")
@click.option("--out", type=FOLDER, help="Write CSV, JSON, tables and a report here. The same command resumes.")
@click.option("--export", type=FOLDER, help="Only write the masked inputs, for a method run elsewhere.")
@click.option("--fills", type=FOLDER, multiple=True, help="Score a folder of fills of the exported inputs.")
@click.option("--overwrite", is_flag=True, help="Replace the results of another run.")
def command(as_json: bool, export: Path | None, **options: Any) -> None:
    """Score models on the same pictures and holes.

    A model that fails is reported, the rest go on, and the exit status is 1.
    """
    from inpaintkit.bench import bench
    from inpaintkit.bench import export as write_inputs

    if export is None:
        _benchmark.present(bench(**options), as_json)
        return
    if any([options.pop(name) for name in ("models", "fills", "out", "scores")] + [as_json]):
        raise click.UsageError("--export only writes inputs. Score in a second run, with --models or --fills.")
    unused = ("batch_size", "device", *registry.names("metric"))
    manifest = write_inputs(export, **{name: value for name, value in options.items() if name not in unused})
    click.echo(f"{export}: {len(manifest['cases'])} images and their masks")
    _benchmark.exit_on_failures(manifest)
