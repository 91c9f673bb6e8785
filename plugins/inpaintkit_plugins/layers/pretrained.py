"""Networks that others trained, from the Hugging Face Hub. This module loads without torch."""

import logging
from pathlib import Path

from inpaintkit import InpaintError

logger = logging.getLogger("inpaintkit")


def fetch(repository: str, name: str, terms: str) -> Path:
    """A file from the Hub's cache, or else from the Hub, after saying its `terms`: the size and the licence."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(repository, name), str):
        return Path(cached)
    logger.warning("Downloading %s from %s on the Hugging Face Hub, once (%s).", name, repository, terms)
    try:
        return Path(hf_hub_download(repository, name))
    except Exception as error:  # the Hub client raises its HTTP library's errors as well as its own
        raise InpaintError(
            f"{name} ({terms}) did not download from {repository} on the Hugging Face Hub ({type(error).__name__})."
        ) from error
