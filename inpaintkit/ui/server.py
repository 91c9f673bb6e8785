"""The requests that the page makes. A picture's key is its only protection from other users, so none is ever listed."""

import mimetypes
import shutil
from functools import partial
from pathlib import Path, PureWindowsPath
from secrets import token_urlsafe
from typing import Any, BinaryIO, Literal

from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from inpaintkit import files, registry
from inpaintkit.errors import InpaintError
from inpaintkit.fill import Options, from_pretrained
from inpaintkit.fill.model import ModelName
from inpaintkit.interfaces import Wrap
from inpaintkit.ui import work
from inpaintkit.ui.guard import guarded
from inpaintkit.ui.marks import Stroke
from inpaintkit.ui.messages import explained
from inpaintkit.ui.session import Session

LARGEST_UPLOAD, LARGEST_ORDER, MOST_OPEN = 2 * 10**9, 4 * 10**6, 32
PATIENCE = 0.25
"""How many seconds an answer may wait for the job to end, before it reports progress."""
JOBS = {
    "fill": ("Filling", work.fill),
    "gaps": ("Filling the gaps", work.fill_gaps),
    "retry": ("Trying another fill", work.retry),
    "find": ("Finding defects", work.find),
}

mimetypes.add_type("text/javascript", ".js")  # the registry of Windows may say otherwise


class Order(BaseModel):
    action: Literal["look", "wait", "mark", "clear", "undo", "redo", "cancel", "fill", "gaps", "retry", "find", "write"]
    known: set[int] = set()
    stroke: Stroke | None = None
    model: str | None = None
    domain: str | None = None
    finder: str | None = None
    wrap: Wrap | None = None
    suffix: str = Field("", pattern=r"^(\.\w+)?$")


class Server:
    def __init__(self, folder: Path, model: ModelName | None, device: str | None) -> None:
        self.folder, self.device = folder, device
        # A wrong name or device is an error on the terminal, before any page opens.
        self.first = from_pretrained(model, device=device) if model or device else None
        self.chosen = self.first.name if model and self.first else None
        self.sessions: dict[str, Session] = {}
        routes = [
            Route("/choices", self.choices),
            Route("/pictures", self.open, methods=["POST"], max_body_size=LARGEST_UPLOAD),
            Route("/pictures/{key}", self.act, methods=["POST"], max_body_size=LARGEST_ORDER),
            Route("/pictures/{key}", self.close, methods=["DELETE"]),
            Route("/pictures/{key}/download", self.download),
            Route("/pictures/{key}/{which}/{level:int}/{x:int}/{y:int}", self.tile),
            Mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True)),
        ]
        self.app = guarded(Starlette(routes=routes))

    async def choices(self, request: Request) -> Response:
        kinds: list[registry.Kind] = ["model", "finder", "domain"]
        listed = {kind: {entry.name: entry.summary for entry in _listed(kind)} for kind in kinds}
        if self.chosen:
            listed["model"].setdefault(self.chosen, "The model that the page was started with")
        limits = {"suffixes": sorted(files.suffixes()), "largest": LARGEST_UPLOAD}
        return JSONResponse({**listed, **limits, "chosen": self.chosen})

    async def open(self, request: Request) -> Response:
        """A file, then any companions."""
        async with request.form(max_files=32, max_fields=1) as form:
            uploads = [each for each in form.getlist("file") if isinstance(each, UploadFile)]
            if not uploads:
                raise HTTPException(400, "There is no file.")
            folder = self.folder / (key := token_urlsafe(16))
            # Either slash, and a drive, would lead out of the folder.
            paths = [folder / (PureWindowsPath(each.filename or "").name.strip(".") or "picture") for each in uploads]
            streams = {path: each.file for path, each in zip(paths, uploads, strict=True)}
            try:
                session = await run_in_threadpool(self._opened, streams, str(form.get("channel", "")))
            except Exception as error:
                shutil.rmtree(folder, ignore_errors=True)
                return _refusal(error, paths[0])
        if await request.is_disconnected():
            shutil.rmtree(folder)
        else:
            self.sessions[key] = session
        return JSONResponse({"key": key})

    def _opened(self, streams: dict[Path, BinaryIO], channel: str) -> Session:
        if len(self.sessions) >= MOST_OPEN:
            raise InpaintError(f"{MOST_OPEN} pictures are open already. Close some, or restart inpaintkit.")
        first = next(iter(streams))
        first.parent.mkdir()
        for path, stream in streams.items():
            with path.open("wb") as file:
                shutil.copyfileobj(stream, file)
        return Session(first, channel)

    async def act(self, request: Request) -> Response:
        session = self._session(request)
        try:
            order = Order.model_validate_json(await request.body())
        except ValidationError as error:
            raise HTTPException(400, f"The request is not understood: {error.errors()[0]['msg']}.") from error
        try:
            return JSONResponse(await run_in_threadpool(self._obeyed, session, order))
        except Exception as error:
            return _refusal(error, session.canvas.path)

    def _obeyed(self, session: Session, order: Order) -> dict[str, Any]:
        if order.action == "wait" and (job := session.job):
            job.join(PATIENCE)
        with session.lock:
            match order.action:
                case "mark" if order.stroke:
                    session.mark(order.stroke.mark(session.canvas.shape))
                case "undo" | "redo":
                    session.step(-1 if order.action == "undo" else 1)
                case "clear":
                    session.clear()
                case "cancel":
                    session.cancel()
                case "write":
                    session.start("Writing the file", partial(work.write, order.suffix), edits=False)
                case action if action in JOBS:
                    session.start(JOBS[action][0], partial(JOBS[action][1], self._options(order)))
            return session.described(order.known)

    def _options(self, order: Order) -> Options:
        """Only registered names pass, so that no request makes the server load a path."""
        finder = registry.find("finder", order.finder or "").name if order.action == "find" else None
        named = None if finder else order.model
        model = named and (self.first if named == self.chosen else registry.find("model", named).name)
        return Options(model=model or None, device=self.device, domain=order.domain, find=finder, wrap=order.wrap)

    async def tile(self, request: Request) -> Response:
        """Raw RGBA, which on this computer is quicker than any compression."""
        tiles, where = self._session(request).tiles, request.path_params
        place = f"{where['level']}/{where['x']}/{where['y']}"
        if tile := (tiles.original if where["which"] == "original" else tiles.current).get(place):
            return Response(tile.tobytes(), media_type="application/octet-stream")
        raise HTTPException(404)

    async def download(self, request: Request) -> Response:
        if not (session := self._session(request)).written:
            raise HTTPException(404)
        path, session.downloaded = session.written
        return FileResponse(path, media_type="application/octet-stream")

    def close(self, request: Request) -> Response:
        session = self._session(request)
        with session.lock:
            session.cancel()
        self.sessions.pop(request.path_params["key"], None)
        shutil.rmtree(session.canvas.path.parent, ignore_errors=True)
        return JSONResponse({})

    def _session(self, request: Request) -> Session:
        if session := self.sessions.get(request.path_params["key"]):
            return session
        raise HTTPException(404, "That picture has been closed. Open its file again.")


def _listed(kind: registry.Kind) -> list[registry.Entry]:
    return sorted(registry.entries(kind), key=lambda entry: (not entry.details.get("default"), entry.name))


def _refusal(error: Exception, path: Path) -> Response:
    """The page asks for a channel when one is wanted."""
    return Response(explained(error, path), 409 if "`channel`" in str(error) else 400, media_type="text/plain")
