"""`inpaintkit ui`: brush a hole in the browser. The page is served to this computer alone."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from unittest.mock import patch

from inpaintkit.errors import InpaintError, import_extra

HOST = "127.0.0.1"


@contextmanager
def serving(model: str | None = None, *, port: int | None = None, device: str | None = None) -> Iterator[str]:
    """Serve the page and yield its address. Leaving the block stops the server and deletes its pictures."""
    with (
        TemporaryDirectory(prefix="inpaintkit-") as folder,
        # gradio takes these only from the environment. Its own folder is readable by all users, and is never emptied.
        patch.dict(os.environ, GRADIO_ANALYTICS_ENABLED="False", GRADIO_TEMP_DIR=folder),
        _launched(model, port, device, folder) as address,
    ):
        yield address


@contextmanager
def _launched(model: str | None, port: int | None, device: str | None, folder: str) -> Iterator[str]:
    gradio = import_extra("gradio", "ui")
    from starlette.middleware import Middleware
    from starlette.middleware.trustedhost import TrustedHostMiddleware

    from inpaintkit.ui.page import build

    page = build(model, device, folder)
    try:
        _, address, _ = page.launch(
            server_name=HOST,
            server_port=port,
            share=False,
            prevent_thread_lock=True,
            quiet=True,
            ssr_mode=False,
            mcp_server=False,
            enable_monitoring=False,
            run_history=False,
            footer_links=[],
            state_session_capacity=8,
            theme=gradio.themes.Default(font=["system-ui", "sans-serif"], font_mono=["monospace"]),
            # A web page could otherwise reach this server by pointing its own name at the loopback address.
            app_kwargs={"middleware": [Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"])]},
        )
    except OSError as error:
        raise InpaintError(f"Port {port or 'range 7860-7959'} is not free. Choose another with `port`.") from error
    try:
        yield address
    finally:
        page.close(verbose=False)
