"""`inpaintkit ui`: retouch in the browser. The page is served to this computer alone."""

from __future__ import annotations  # else `inspect` fails on the names that only a type checker imports

import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import TYPE_CHECKING

from inpaintkit.errors import InpaintError, import_extra

if TYPE_CHECKING:
    from inpaintkit.fill.model import ModelName

HOST = "127.0.0.1"
PORTS = range(7860, 7960)


@contextmanager
def serving(model: ModelName | None = None, *, port: int | None = None, device: str | None = None) -> Iterator[str]:
    """Serve the page and yield its address. Leaving the block stops the server and deletes its pictures."""
    uvicorn, *_ = (import_extra(module, "ui") for module in ("uvicorn", "starlette", "python_multipart"))
    from inpaintkit.ui.server import Server

    with _listening(port) as listener, TemporaryDirectory(prefix="inpaintkit-") as folder:
        server = Server(Path(folder).resolve(), model, device)
        runner = uvicorn.Server(uvicorn.Config(server.app, log_config=None, ws="none", timeout_graceful_shutdown=1))
        thread = Thread(target=runner.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://{HOST}:{listener.getsockname()[1]}/"
        finally:
            runner.should_exit = True
            thread.join()
            for session in server.sessions.values():
                session.cancel()


def _listening(port: int | None) -> socket.socket:
    for candidate in PORTS if port is None else [port]:
        with suppress(OSError):
            listener = socket.create_server((HOST, candidate))
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else each small answer waits 40 ms
            return listener
    raise InpaintError(f"Port {port or f'range {PORTS[0]}-{PORTS[-1]}'} is not free. Choose another with `port`.")
