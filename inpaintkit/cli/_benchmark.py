"""What `bench` and `compare` share."""

import json
from collections.abc import Callable
from typing import Any

import click

from inpaintkit import registry
from inpaintkit.cli import _options

OPTIONS = (
    _options.data_root,
    _options.protocol,
    click.option("--limit", type=click.IntRange(1), metavar="N", help="Score at most N pictures of each dataset."),
    click.option("--size", type=click.IntRange(16), metavar="N", help="Score N x N crops. [default: the protocol's]"),
    click.option("--scores", metavar="A,B", callback=_options.comma_separated, help="Add these metrics; see `list`."),
    *(
        click.option(f"--{entry.name}/--no-{entry.name}", default=None, help=f"{entry.summary}.")
        for entry in registry.entries("metric")
        if entry.details.get("switch")
    ),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object in place of the tables."),
    _options.device,
)


def options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def present(report: dict[str, Any] | None, as_json: bool) -> None:
    from inpaintkit.bench.render import show
    from inpaintkit.bench.tables import tables

    if report is None:  # not the main process
        return
    if as_json:
        click.echo(json.dumps(report, indent=2))
    else:
        show(tables(report, brief=True))
    exit_on_failures(report)


def exit_on_failures(report: dict[str, Any]) -> None:
    if report["failures"]:
        raise click.ClickException(f"{len(report['failures'])} failed, as named above. The rest were done.")
