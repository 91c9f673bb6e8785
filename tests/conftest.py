import os
import socket
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from inpaintkit.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

# The Hub client cannot connect if this is over 24 days, and some mirrors ask for more.
if timeout := os.environ.get("HF_HUB_ETAG_TIMEOUT"):
    os.environ["HF_HUB_ETAG_TIMEOUT"] = str(min(int(timeout), 3600))


@pytest.fixture
def data_root():
    """Real images, which are not part of the repository."""
    root = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not root.is_dir():
        pytest.skip("the real images in ../shared/data are absent")
    return root


@pytest.fixture
def cli():
    """Run the command in this process. An exception that would show as a traceback fails the test."""
    return lambda *arguments: CliRunner().invoke(main, [str(part) for part in arguments], catch_exceptions=False)


@pytest.fixture
def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])
