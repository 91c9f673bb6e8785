"""The page's controls, and what each does to the canvas."""

import html
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any

import gradio as gr
import numpy as np

from inpaintkit import registry
from inpaintkit.errors import InpaintError
from inpaintkit.fill import from_pretrained
from inpaintkit.ui.canvas import Canvas

SAVE_AS = [("As opened", ""), ("PNG", ".png"), ("TIFF", ".tif")]
Updates = dict[Any, Any]


def _reporting(action: Callable[..., Updates]) -> Callable[..., Updates]:
    @wraps(action)
    def guarded(*arguments: Any) -> Updates:
        try:
            return action(*arguments)
        except InpaintError as error:
            # gradio shows the message as HTML, and a file's name is part of it.
            raise gr.Error(html.escape(str(error)), print_exception=False) from error

    return guarded


def build(model: str | None, device: str | None, folder: str) -> gr.Blocks:
    """`folder` holds the downloads."""
    first = model or registry.default("model").name
    load = cache(lambda name: from_pretrained(name, device=device))
    load(first)  # a wrong name is an error on the terminal, before any page opens
    endings = list(registry.find("format", "picture").details["suffixes"])

    with gr.Blocks(title="inpaintkit", analytics_enabled=False, fill_width=True) as page:
        state = gr.State()
        with gr.Row(equal_height=True):
            upload = gr.UploadButton("Open a picture", file_types=endings, min_width=100)
            choice = gr.Dropdown(list(dict.fromkeys([first, *registry.names("model")])), label="Model")
            fill = gr.Button("Fill", variant="primary", interactive=False, min_width=100)
            undo = gr.Button("Undo fill", interactive=False, min_width=100)
            ending = gr.Dropdown(SAVE_AS, label="Save as")
            download = gr.DownloadButton("Download", interactive=False, min_width=100)
        status = gr.Textbox("Open a picture, then brush over what should go.", container=False, elem_id="status")
        with gr.Row():
            # The editor measures its width once, so its column must be there before the slider has loaded.
            left, right = gr.Column(), gr.Column()
        with left:
            editor = gr.ImageEditor(
                label="Brush",
                sources=(),
                transforms=(),
                layers=False,
                buttons=[],
                brush=gr.Brush(colors=["#ff00ff"], color_mode="fixed"),
                format="png",
                height="72vh",
                elem_id="editor",
            )
        with right:
            compare = gr.ImageSlider(
                label="Before and after", interactive=False, buttons=[], format="png", height="72vh", elem_id="compare"
            )

        def saved(canvas: Canvas | None, suffix: str) -> Updates:
            try:
                file = str(canvas.save(Path(folder), suffix)) if canvas and canvas.steps else None
            except InpaintError as error:  # the fill itself stands
                file = None
                gr.Warning(html.escape(str(error)))
            return {download: gr.update(value=file, interactive=bool(file))}

        def shown(canvas: Canvas, suffix: str, message: str) -> Updates:
            view = canvas.view()
            return saved(canvas, suffix) | {
                state: canvas,
                status: message,
                editor: view,
                compare: (canvas.before, view),
                fill: gr.update(interactive=True),
                undo: gr.update(interactive=bool(canvas.steps)),
            }

        def on_open(path: str) -> Updates:
            canvas = Canvas(Path(path))
            size = f"{canvas.shape[1]}x{canvas.shape[0]} pixels of {canvas.values.dtype.name}"
            advice = " JPEG is lossy: save as PNG to keep the other pixels exact." * (
                ".jp" in canvas.path.suffix.lower()
            )
            return shown(canvas, "", f"{canvas.path.name}: {size}. Brush over what should go, then press Fill.{advice}")

        def on_fill(canvas: Canvas, drawing: dict[str, Any], name: str, suffix: str) -> Updates:
            strokes = np.any([layer[..., 3] > 0 for layer in drawing["layers"]], axis=0)
            count = canvas.fill(strokes, load(name))
            return shown(canvas, suffix, f"Filled {count:,} pixels with {name}. Choose another model to try it here.")

        def on_model(canvas: Canvas | None, name: str, suffix: str) -> Updates:
            if not canvas or not canvas.steps:
                return {state: canvas}
            canvas.refill(load(name))
            return shown(canvas, suffix, f"Did the last fill again with {name}.")

        def on_undo(canvas: Canvas, suffix: str) -> Updates:
            if canvas.steps:
                canvas.undo()
            return shown(canvas, suffix, "Took back the last fill.")

        def on_clear(canvas: Canvas | None) -> Updates:
            return {editor: canvas.view() if canvas else None}

        outputs = [state, status, editor, compare, fill, undo, download]
        for event, action, inputs in (
            (upload.upload, on_open, [upload]),
            (fill.click, on_fill, [state, editor, choice, ending]),
            (choice.change, on_model, [state, choice, ending]),
            (undo.click, on_undo, [state, ending]),
            (editor.clear, on_clear, [state]),
            (ending.change, saved, [state, ending]),
        ):
            # One queue for all, so that no two actions change a canvas at once.
            event(_reporting(action), inputs, outputs, concurrency_id="canvas", show_progress_on=compare)
    return page
