import signal
import webbrowser
from contextlib import suppress
from time import sleep

import click

from inpaintkit.cli import _options


@click.command("ui", epilog="Example: inpaintkit ui --model telea --port 7870")
@click.option("--model", metavar="MODEL", help="The model that is chosen at first.")
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", help="[default: the first free one from 7860]")
@click.option("--browser/--no-browser", default=True, help="Open the page in a browser. [default: open it]")
@_options.device
def command(model: str | None, port: int | None, browser: bool, device: str | None) -> None:
    """Retouch pictures and logs in the browser. Only this computer can reach the page."""
    from inpaintkit.ui import serving

    with suppress(KeyboardInterrupt), serving(model, port=port, device=device) as address:
        for name in {"SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():  # these too delete the pictures
            signal.signal(signal.Signals[name], signal.default_int_handler)
        click.echo(address)
        click.echo("Press Ctrl-C to stop.", err=True)
        if browser:
            webbrowser.open(address)
        while True:
            sleep(1)
