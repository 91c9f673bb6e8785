"""Run an ONNX inpainting graph under onnxruntime, on the CPU.

A graph takes `image` and `mask`, or the two stacked as in MI-GAN (Sargsyan et al. 2023). It does not say which way
round its mask is, nor whether it returns 0..1 or 0..255, so one test picture settles both when it loads. A graph that
we exported describes itself.
"""

import json
import logging
from typing import Any

import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import Fill, Method, Needs, Task, import_extra, one_line
from inpaintkit_plugins.onnx.noise import Draw, noise_for

TYPES = {
    "tensor(float)": "f4",
    "tensor(float16)": "f2",
    "tensor(double)": "f8",
    "tensor(uint8)": "u1",
    "tensor(bool)": "?",
}
NOTES, FORMAT = "inpaintkit", 1
GOOD_ERROR = 0.15
"""On the test picture; leaving its hole black scores 0.6."""

logger = logging.getLogger("inpaintkit.plugins")


class Onnx(Method):
    context, channels = 128, 3

    def __init__(self, path: str) -> None:
        runtime = import_extra("onnxruntime", "onnx")
        settings = runtime.SessionOptions()
        settings.log_severity_level = 4  # its errors reach the user as ours
        settings.enable_mem_reuse = False  # it plans that by sizes which it infers wrongly for an inverse FFT
        self.path = path
        try:
            self.session = runtime.InferenceSession(path, settings, providers=["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise InpaintError(f"{path} is not an ONNX graph that onnxruntime can load: {one_line(error)}") from error
        self.draws: list[Draw] = []
        if notes := self.session.get_modelmeta().custom_metadata_map.get(NOTES):
            self._as_exported(json.loads(notes))
            return
        self.image_input, self.mask_input = self._find_inputs()
        self.size = self._fixed_size()
        self.multiple = 1 if self.size else 64
        # Graphs that take bytes, such as MI-GAN's pipeline, mark what to keep; LaMa marks the hole.
        self.marks_hole = self.mask_input is not None and TYPES[self.image_input.type] != "u1"
        self.white = 1.0
        self._calibrate()

    def fill(self, task: Task) -> Fill:
        image = task.image
        if TYPES[self.image_input.type] == "u1":
            # Such a pipeline blanks the hole itself, and then blends its input back in along the rim.
            from scipy.ndimage import distance_transform_edt

            image = image[*distance_transform_edt(~task.known, return_distances=False, return_indices=True)]
        hole = (~task.known).astype(np.float32)
        filled, uncertainty = self._run(image.transpose(2, 0, 1)[None], hole[None, None], task.seed)
        picture = np.ascontiguousarray(filled[0].transpose(1, 2, 0)) / self.white
        return Fill(picture, None if uncertainty is None else uncertainty[0, 0])

    def _as_exported(self, notes: dict[str, Any]) -> None:
        if notes["format"] > FORMAT:
            raise InpaintError(f"{self.path} was exported by a newer inpaintkit. Upgrade inpaintkit.")
        for need in Needs.__annotations__:
            setattr(self, need, notes["needs"][need])
        self.draws = [Draw(**each) for each in notes["noise"]]
        self.image_input, self.mask_input, *_ = self.session.get_inputs()
        self.marks_hole, self.white = True, 1.0

    def _find_inputs(self) -> tuple[Any, Any]:
        inputs = self.session.get_inputs()
        inputs.sort(key=lambda each: ("mask" in each.name.lower(), each.shape[1:2] == [1]))
        inputs.sort(key=lambda each: each.shape[1:2] != [3])
        if all(len(each.shape) == 4 and each.type in TYPES for each in inputs):
            channels = [each.shape[1] if isinstance(each.shape[1], int) else None for each in inputs]
            if channels == [4]:
                return inputs[0], None
            if len(inputs) == 2 and channels[0] in (1, 3, None) and channels[1] in (1, None):
                self.channels = channels[0] or 3
                return inputs[0], inputs[1]
        found = ", ".join(f"{each.name} {each.shape}" for each in inputs)
        raise InpaintError(f"{self.path} takes {found}. It should take image (1, 3, H, W) and mask (1, 1, H, W).")

    def _fixed_size(self) -> int | None:
        height, width = (side if isinstance(side, int) else None for side in self.image_input.shape[2:])
        if height != width:
            raise InpaintError(f"{self.path} takes only {height} x {width}. Export it square, or with free sides.")
        return height

    def _run(self, image: np.ndarray, hole: np.ndarray, seed: int = 0) -> tuple[np.ndarray, np.ndarray | None]:
        mask = hole if self.marks_hole else 1 - hole
        if self.mask_input is None:
            feed = [(self.image_input, np.concatenate([mask - 0.5, (2 * image - 1) * (1 - hole)], axis=1))]
        else:
            feed = [(self.image_input, image), (self.mask_input, mask)]
        typed = {
            each.name: (np.rint(values * 255) if TYPES[each.type] == "u1" else values).astype(TYPES[each.type])
            for each, values in feed
        }
        try:
            outputs = self.session.run(None, typed | noise_for(self.draws, seed, *image.shape[2:]))
        except Exception as error:
            raise InpaintError(f"{self.path} failed on an input of {image.shape}: {one_line(error)}") from error
        named = dict(zip((each.name for each in self.session.get_outputs()), outputs, strict=True))
        uncertainty = named.pop("uncertainty", None)
        # Of a coarse and a refined picture, the refined one comes last.
        pictures = [output for output in named.values() if np.shape(output) == image.shape]
        if not pictures:
            raise InpaintError(f"{self.path} returns {np.shape(outputs[0])} for {image.shape}. They should be equal.")
        filled = pictures[-1].astype(np.float32)
        return (filled + 1) / 2 if self.mask_input is None else filled, uncertainty

    def _calibrate(self) -> None:
        side = self.size or 256
        truth = np.tile(np.linspace(0.5, 0.7, side, dtype=np.float32), (1, self.channels or 3, side, 1))
        hole = np.zeros((1, 1, side, side), np.float32)
        hole[..., 7 * side // 16 : 9 * side // 16, 7 * side // 16 : 9 * side // 16] = 1
        usual, whites = self.marks_hole, []
        for self.marks_hole in usual, not usual:
            filled, _ = self._run(truth * (1 - hole), hole)
            self.white = 255.0 if np.abs(filled).mean() > 8 else 1.0
            if (np.abs(filled / self.white - truth).mean(1) * hole).sum() / hole.sum() < GOOD_ERROR:
                return
            whites.append(self.white)
        self.marks_hole, self.white = usual, whites[0]
        logger.warning("%s fills a plain test picture badly. Does it take its image in 0..1?", self.path)
