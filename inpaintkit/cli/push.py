import click


@click.command("push", epilog="Example: inpaintkit push runs/oak your-name/oak-veneer")
@click.argument("model")
@click.argument("repo")
@click.option("--public", is_flag=True, help="Make a new repository public; it is private otherwise.")
@click.option("--message", metavar="TEXT", help="The commit message.")
def command(model: str, repo: str, public: bool, message: str | None) -> None:
    """Upload a checkpoint to the Hugging Face Hub.

    MODEL is a folder that `train` wrote, or a zoo model. Log in first with `hf auth login`. Prints the new revision.
    """
    from inpaintkit.hub.publish import push

    revision = push(model, repo, public=public, message=message)
    click.echo(f"Pushed. Use it with --model {repo}", err=True)
    click.echo(revision)
