"""One open picture: its history, its tiles and the job that is running. The page only mirrors this."""

from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import count
from pathlib import Path
from threading import Lock
from typing import Any, Literal

from inpaintkit import files
from inpaintkit.errors import InpaintError
from inpaintkit.files.reading import format_of
from inpaintkit.fill import Options
from inpaintkit.fill.array import Progress
from inpaintkit.fill.pipeline import claimant
from inpaintkit.interfaces import Request
from inpaintkit.ui.canvas import Canvas, Patch, State
from inpaintkit.ui.job import Job
from inpaintkit.ui.marks import Mark, in_effect
from inpaintkit.ui.messages import explained, noting
from inpaintkit.ui.tiles import SIDE, Tiles

Finish = Callable[["Session"], str]
"""Applies the result of some work, and says what was done."""
Work = Callable[[Canvas, Progress], Finish]


class Session:
    """Hold `lock` to call its methods."""

    def __init__(self, path: Path, channel: str | None = None) -> None:
        """`path` lies in a folder of its own, with its companions."""
        notices: list[str] = []
        with noting(notices, path):
            document = files.read(path, Options(channel=channel).reading)
        raster, *others = document.rasters
        if others:
            raise InpaintError("The page shows one image at a time. Choose one with `channel`.")
        self.canvas, self.tiles = Canvas(path, document, raster.values, State()), Tiles(document)
        # A file with gaps or companions keeps its rules under the brush too, so that every estimate is recorded.
        if raster.missing is not None or self.canvas.companions():
            self.canvas = self.canvas.at(State(domain=claimant(Request(raster))))
        self.history, self.position, self.edition = [self.canvas.state], 0, 0
        self.lock, self.clock, self.outcome = Lock(), count(1), {"number": 0, "text": " ".join(notices), "end": "done"}
        self.job: Job | None = None
        self.basis: State | None = None
        """What the job's result will be applied to."""
        self.written: tuple[Path, tuple[Patch, ...]] | None = None
        self.downloaded: tuple[Patch, ...] = ()

    def record(self, canvas: Canvas) -> None:
        if canvas.state != self.canvas.state:
            self.position += 1
            self.history[self.position :] = [canvas.state]
            self._show(canvas)

    def mark(self, mark: Mark, domain: str | None = None) -> None:
        state = self.canvas.state
        self.record(self.canvas.at(State(state.patches, in_effect([*state.marks, mark]), domain or state.domain)))

    def clear(self) -> None:
        self.record(self.canvas.at(replace(self.canvas.state, marks=())))

    def step(self, by: int) -> None:
        """Undo or redo."""
        if 0 <= self.position + by < len(self.history):
            self._show(self.canvas.at(self.history[self.position + by]))
            self.position += by

    def _show(self, canvas: Canvas) -> None:
        state, basis = canvas.state, self.basis
        if changes := [where for where, _ in self.canvas.differences(state)]:
            self.tiles.redraw(canvas.raster(), changes)
        self.canvas, self.edition = canvas, self.edition + 1
        if basis and (state.patches, state.marks[: len(basis.marks)]) != (basis.patches, basis.marks):
            self.cancel()

    def start(self, label: str, work: Work, *, edits: bool = True) -> None:
        """One job runs at a time. One that `edits` is cancelled if what it started from is taken back."""
        if self.job:
            raise InpaintError(f"{self.job.label} is not finished. Wait, or cancel it.")
        canvas = self.canvas

        def run(job: Job) -> None:
            try:
                with noting(job.notices, canvas.path):
                    finish = work(canvas, job.progress)
                with self.lock:
                    if not job.cancelled:
                        self.basis = None
                        self._end(" ".join([finish(self), *job.notices]))
            except Exception as error:
                with self.lock:
                    if not job.cancelled:
                        self._end(explained(error, canvas.path), "failed")

        self.job, self.basis = Job(label, run), canvas.state if edits else None
        self.job.start()

    def cancel(self) -> None:
        if self.job:
            self.job.cancelled = True
            self._end("Cancelled.", "cancelled")

    def _end(self, text: str, end: Literal["done", "failed", "cancelled"] = "done") -> None:
        self.job, self.basis, self.outcome = None, None, {"number": next(self.clock), "text": text, "end": end}

    def described(self, known: Collection[int] = ()) -> dict[str, Any]:
        """All that the page shows, less the outlines of the marks that it knows."""
        canvas, state, job, raster = self.canvas, self.canvas.state, self.job, self.canvas.original
        return {
            "version": next(self.clock),
            "edition": self.edition,
            "name": canvas.path.name,
            "size": canvas.shape[::-1],
            "type": canvas.values.dtype.name,
            "wrap": raster.wrap,
            "gaps": raster.missing is not None and all(patch.marks is not None for patch in state.patches),
            "suffixes": list(dict.fromkeys([canvas.path.suffix, *format_of(canvas.path).details["suffixes"]])),
            "tiles": {"side": SIDE, "levels": self.tiles.levels, "stamps": self.tiles.stamps.copy()},
            "marks": [{"number": mark.number, "kind": mark.kind} for mark in state.marks],
            "outlines": {mark.number: mark.outline() for mark in state.marks if mark.number not in known},
            "fills": len(state.patches),
            "unsaved": bool(state.patches) and state.patches != self.downloaded,
            "written": self.written and self.written[0].name,
            "undo": self.position > 0,
            "redo": self.position < len(self.history) - 1,
            "job": job and {"label": job.label, "share": job.share, "notices": " ".join(job.notices)},
            "outcome": self.outcome,
        }
