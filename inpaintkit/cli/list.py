import json

import click

from inpaintkit import registry


@click.command("list", epilog="Example: inpaintkit list --json")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with a list for each kind.")
def command(as_json: bool) -> None:
    """Show the installed models, recipes and plugins."""
    irregular = {"loss": "losses", "labels": "labels", "holes": "holes"}
    groups = {irregular.get(kind, f"{kind}s"): registry.entries(kind) for kind in registry.KINDS}
    if as_json:
        rows = {
            title: [{"name": entry.name, "summary": entry.summary, "package": entry.package} for entry in entries]
            for title, entries in groups.items()
        }
        click.echo(json.dumps(rows, indent=2))
        return
    formatter = click.HelpFormatter(max_width=120)
    for title, entries in groups.items():
        if entries:
            with formatter.section(title.capitalize()):
                formatter.write_dl([(entry.name, entry.summary) for entry in entries])
    click.echo(formatter.getvalue(), nl=False)
