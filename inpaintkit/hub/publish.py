"""Upload a checkpoint to the Hugging Face Hub."""

import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

import tomli_w

from inpaintkit.errors import InpaintError, one_line
from inpaintkit.fill import Model, from_pretrained
from inpaintkit.hub import config as configs
from inpaintkit.hub.locate import REPOSITORY


def push(model: str | Path | Model, repository: str, *, public: bool = False, message: str | None = None) -> str:
    """Upload weights, config, card and recipe in one commit, and return its revision.

    A new repository is private unless `public`; one that exists keeps its setting. Training state never goes up.
    """
    from huggingface_hub import CommitOperationAdd, HfApi, get_token

    if not REPOSITORY.fullmatch(repository):
        raise InpaintError(f"'{repository}' is not a Hub repository. Give it as your-name/model-name.")
    files = _files_of(model)
    try:
        api = HfApi(library_name="inpaintkit")
        api.create_repo(repository, private=not public, exist_ok=True)
        additions = [CommitOperationAdd(name, content) for name, content in files.items()]
        return api.create_commit(repository, additions, commit_message=message or "Upload with inpaintkit").oid
    except Exception as error:  # the client raises its own errors and those of its HTTP library
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403):
            cause = "your token may not write there" if get_token() else "you are not logged in"
            raise InpaintError(f"The Hub refused '{repository}': {cause}. Run: hf auth login") from error
        raise InpaintError(f"Nothing was pushed to '{repository}': {one_line(error)}") from error


def _files_of(model: str | Path | Model) -> dict[str, bytes]:
    loaded = from_pretrained(model, device="cpu")  # so that nothing goes up that would not load
    if isinstance(model, Model):  # its weights may have changed since it was loaded
        with TemporaryDirectory() as folder:
            model.save_pretrained(folder)
            return _files_of(Path(folder))
    if loaded.folder is None:
        raise InpaintError(f"'{model}' has no checkpoint to push. Give a zoo model or a folder that `train` wrote.")
    files = {name: path.read_bytes() for name in configs.FILES if (path := loaded.folder / name).is_file()}
    if configs.RECIPE in files:
        files[configs.RECIPE] = _without_local_paths(files[configs.RECIPE], loaded.folder)
    return files


def _without_local_paths(recipe: bytes, folder: Path) -> bytes:
    """For a recipe that was put beside the weights by hand. One that needs no change keeps its comments."""
    try:
        settings = tomllib.loads(recipe.decode("utf-8-sig"))
    except ValueError as error:
        raise InpaintError(f"{folder / configs.RECIPE} is not valid TOML: {error}") from error
    shared = configs.without_local_paths(settings)
    return recipe if shared == settings else tomli_w.dumps(shared).encode()
