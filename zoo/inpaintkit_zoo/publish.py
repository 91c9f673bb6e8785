"""For maintainers: `python -m inpaintkit_zoo.publish ORGANISATION`."""

import click
import tomli_w

import inpaintkit_zoo as zoo
from inpaintkit import InpaintError, from_pretrained, push
from inpaintkit.interfaces import replacing


def publish(organisation: str) -> dict[str, dict[str, str]]:
    """Push every bundled checkpoint, load each back, and only then point the zoo's entries at those revisions."""
    from huggingface_hub import HfApi

    pins = zoo.read_pins()
    for weights in sorted(zoo.HERE.glob("*/model.safetensors")):
        repository = f"{organisation}/inpaintkit-{weights.parent.name}"
        revision = push(weights.parent, repository, public=True)
        if HfApi().model_info(repository).private:
            raise InpaintError(f"{repository} is private, so users could not load it. Make it public on the Hub.")
        copy = from_pretrained(repository, revision=revision, device="cpu").folder
        if copy is None or (copy / weights.name).read_bytes() != weights.read_bytes():
            raise InpaintError(f"{repository} gave back other weights than {weights}. Run this again.")
        pins[weights.parent.name] = {"repository": repository, "revision": revision}
    with replacing(zoo.HERE / zoo.PINS) as scratch:
        scratch.write_bytes(tomli_w.dumps({"format": zoo.PINS_FORMAT, "models": pins}).encode())
    return pins


@click.command(epilog="Example: python -m inpaintkit_zoo.publish your-organisation")
@click.argument("organisation")
def main(organisation: str) -> None:
    """Publish the zoo to ORGANISATION on the Hugging Face Hub, and point its entries there."""
    try:
        pins = publish(organisation)
    except (InpaintError, OSError) as error:
        raise click.ClickException(str(error)) from error
    for name, pin in pins.items():
        click.echo(f"{name}\t{pin['repository']}\t{pin['revision']}")
    click.echo(f"Commit {zoo.HERE / zoo.PINS}. The bundled weight files are no longer needed.", err=True)


if __name__ == "__main__":
    main()
