"""The slow things that the page asks for. Each works on the canvas as it was, while the user brushes on."""

import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from zipfile import ZipFile

from inpaintkit.fill import Options, Pipeline
from inpaintkit.fill.array import Progress
from inpaintkit.ui.canvas import Canvas
from inpaintkit.ui.marks import Mark, in_effect
from inpaintkit.ui.session import Finish, Session


def fill(options: Options, canvas: Canvas, progress: Progress) -> Finish:
    marks = canvas.state.marks
    return _applying(canvas.filled(marks, options, progress), {mark for mark in marks if mark.kind == "hole"})


def fill_gaps(options: Options, canvas: Canvas, progress: Progress) -> Finish:
    return _applying(canvas.filled(None, options, progress), set())


def retry(options: Options, canvas: Canvas, progress: Progress) -> Finish:
    other = canvas.refilled(options, progress)
    same = other.state.patches[-1].after.tobytes() == canvas.state.patches[-1].after.tobytes()
    advice = " It is the same as before: choose another model, or brush where it may not copy from."
    return _applying(other, set(), advice * same)


def _applying(filled: Canvas, used: set[Mark], advice: str = "") -> Finish:
    def finish(session: Session) -> str:
        marks = in_effect(mark for mark in session.canvas.state.marks if mark not in used)
        session.record(filled.at(replace(filled.state, marks=marks)))
        patch = filled.state.patches[-1]
        return f"Filled {len(patch.after):,} pixels with {patch.model}.{advice}"

    return finish


def find(options: Options, canvas: Canvas, progress: Progress) -> Finish:
    pipeline = Pipeline(options)
    mark = Mark.of("hole", pipeline.plan(canvas.raster(), None).plan.hole)

    def finish(session: Session) -> str:
        if not mark.contours:
            return "Found no defects."
        session.mark(mark, pipeline.finder.domain if pipeline.finder else None)
        return "Marked the defects. Correct the marks, then press Fill."

    return finish


def write(suffix: str, canvas: Canvas, progress: Progress) -> Finish:
    """Companions go into one archive with the file, as a browser may rename or block a second download."""
    path, companions = canvas.path, canvas.companions()
    target = Path(mkdtemp(dir=path.parent), path.name).with_name(f"{path.stem}_filled{suffix}")
    canvas.document.write(target, [canvas.values])
    if companions:
        with ZipFile(target.with_suffix(".zip"), "w") as archive:
            archive.write(target, target.name)
            for name, companion in companions.items():
                archive.write(companion, name.replace(path.name, target.name, 1))
        target = target.with_suffix(".zip")

    def finish(session: Session) -> str:
        if session.written:
            shutil.rmtree(session.written[0].parent, ignore_errors=True)
        session.written = target, canvas.state.patches
        return f"Downloaded {target.name}." + " Keep its files together: one marks the estimates." * bool(companions)

    return finish
