from pathlib import Path

import click


@click.command("export", epilog="Example: inpaintkit export saad -o saad.onnx")
@click.argument("model")
@click.option("-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path), help="A .onnx file.")
@click.option("--overwrite", is_flag=True, help="Replace a file that exists.")
def command(model: str, output: Path, overwrite: bool) -> None:
    """Write a network as an ONNX file.

    The file is kept only if it fills test pictures as the network does. Use it with --model FILE.onnx.
    """
    from inpaintkit_plugins.onnx.export import export

    click.echo(export(model, output, overwrite=overwrite))
